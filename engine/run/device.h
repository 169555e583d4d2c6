/* The Vulkan device, and memory on it. */
#ifndef GR_RUN_DEVICE_H
#define GR_RUN_DEVICE_H

#include "base/report.h"

#include <volk.h>

/* One buffer in an allocation of its own. */
struct memory {
    VkBuffer buffer;
    VkDeviceMemory allocation;
    uint64_t bytes;
    uint64_t allocated_bytes; /* 0 outside the device's own heaps */
    uint64_t address;
    void *mapped;
};

struct device {
    gr_log log;
    VkInstance instance;
    VkPhysicalDevice physical;
    VkDevice handle;
    struct VolkDeviceTable vk;
    uint32_t family;
    VkQueue queue;
    VkCommandPool commands;

    VkPhysicalDeviceProperties properties;
    VkPhysicalDeviceMemoryProperties heaps;
    uint64_t max_allocation;
    uint32_t subgroup;
    bool pins_subgroup;
    bool float_atomics;
    uint32_t timestamp_bits;

    uint64_t bytes, peak_bytes;
    struct memory staging;
    VkCommandBuffer transfer;
};

/* `choice` is an index or part of a name; NULL takes the best. Close also after a failure. */
gr_status gr_device_open(struct device *device, const char *choice, bool allow_float_atomics);
void gr_device_close(struct device *device);
/* True for VK_SUCCESS; otherwise reports what failed. */
bool gr_vk_ok(const struct device *device, VkResult result, const char *doing);

/* ---- memory.c: each reports its own failure. Transfers need an idle queue, and wait. ---- */

bool gr_allocate(struct device *device, struct memory *memory, uint64_t bytes, bool for_host,
                 const char *purpose);
void gr_release(struct device *device, struct memory *memory);
bool gr_fill(struct device *device, const struct memory *memory, uint64_t bytes, uint32_t word);
/* Moves the contents into a new allocation of `bytes`; what is new is zero. */
bool gr_resize(struct device *device, struct memory *memory, uint64_t bytes, const char *purpose);
bool gr_upload(struct device *device, const struct memory *memory, uint64_t offset,
               const void *data, uint64_t bytes);
bool gr_download(struct device *device, const struct memory *memory, uint64_t offset, void *data,
                 uint64_t bytes);

#endif
