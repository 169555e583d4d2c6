/* Records a section's command buffers: one for each pattern of active ops and each slot. */
#include "run/runner.h"

#include <string.h>

enum { BEGIN_GROUP_WORDS = 256 * 4 };

struct recording {
    bool *active;
    VkCommandBuffer commands[SLOTS];
};

/* The push constants of begin.slang and latch.slang. */
struct pass_addresses {
    uint64_t frame, control, slot_status, slot_frame;
    uint32_t frame_words, argument_words, latch_count, program;
};

/* What must be able to see the writes before a barrier. */
enum visibility { TO_SHADERS, TO_ARGUMENTS, TO_EVERYONE };

struct recorder {
    struct runner *runner;
    const struct VolkDeviceTable *vk;
    VkCommandBuffer commands;
    struct pass_addresses addresses;
    uint32_t first_query;
    const struct pipeline *bound;
};

static void barrier(const struct recorder *recorder, enum visibility visibility)
{
    VkMemoryBarrier memory = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_SHADER_WRITE_BIT,
                              VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT};
    VkPipelineStageFlags before = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
    VkPipelineStageFlags after = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
    if (visibility == TO_ARGUMENTS) {
        after |= VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT;
        memory.dstAccessMask |= VK_ACCESS_INDIRECT_COMMAND_READ_BIT | VK_ACCESS_UNIFORM_READ_BIT;
    } else if (visibility == TO_EVERYONE) {
        before |= VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT;
        after |= VK_PIPELINE_STAGE_TRANSFER_BIT | VK_PIPELINE_STAGE_HOST_BIT;
        memory.dstAccessMask |=
            VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT | VK_ACCESS_HOST_READ_BIT;
    }
    recorder->vk->vkCmdPipelineBarrier(recorder->commands, before, after, 0, 1, &memory, 0, NULL, 0,
                                       NULL);
}

static void bind(struct recorder *recorder, const struct pipeline *pipeline)
{
    if (pipeline != recorder->bound)
        recorder->vk->vkCmdBindPipeline(recorder->commands, VK_PIPELINE_BIND_POINT_COMPUTE,
                                        pipeline->handle);
    recorder->bound = pipeline;
}

/* The engine's two kernels are dispatched directly: they must run even after an overflow. */
static void dispatch_directly(struct recorder *recorder, const struct pipeline *pipeline,
                              uint32_t groups)
{
    bind(recorder, pipeline);
    recorder->vk->vkCmdPushConstants(recorder->commands, recorder->runner->layout,
                                     VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof recorder->addresses,
                                     &recorder->addresses);
    recorder->vk->vkCmdDispatch(recorder->commands, groups, 1, 1);
}

/* Written once all earlier commands have finished. */
static void timestamp(const struct recorder *recorder, uint32_t query)
{
    if (recorder->runner->queries)
        recorder->vk->vkCmdWriteTimestamp(recorder->commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT,
                                          recorder->runner->queries, recorder->first_query + query);
}

static void record_op(struct recorder *recorder, const struct op *op)
{
    struct runner *runner = recorder->runner;
    const struct op_state *state = &runner->ops[op->position];
    if (state->query)
        timestamp(recorder, state->query);
    if (op->kind == OP_LATCH) {
        recorder->addresses.program = state->block;
        dispatch_directly(recorder, runner->latch_pipeline, 1);
    } else {
        uint32_t block_offset = state->block * 4;
        bind(recorder, state->pipeline);
        recorder->vk->vkCmdBindDescriptorSets(recorder->commands, VK_PIPELINE_BIND_POINT_COMPUTE,
                                              runner->layout, 0, 1, &runner->set, 1, &block_offset);
        recorder->vk->vkCmdDispatchIndirect(recorder->commands, runner->device_frame.buffer,
                                            (VkDeviceSize)state->arguments * 4);
    }
    if (state->query)
        timestamp(recorder, state->query + 1);
}

static struct recorder recorder_for(struct runner *runner, const struct section *section,
                                    uint32_t slot, VkCommandBuffer commands)
{
    const struct frame *frame = &runner->frames[section->index];
    uint64_t status = runner->ring.address + (uint64_t)slot * runner->slot_words * 4;
    return (struct recorder){runner, &runner->device.vk, commands,
                             .addresses = {runner->device_frame.address, runner->control.address,
                                           status, status + (uint64_t)runner->status_words * 4,
                                           frame->size, frame->argument_words,
                                           .latch_count = runner->graph->latches.count},
                             .first_query = slot * runner->slot_queries};
}

static const VkCommandBufferBeginInfo BEGIN = {.sType =
                                                   VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};

static void begin_pass(struct recorder *recorder, const struct section *section)
{
    const struct runner *runner = recorder->runner;
    const struct frame *frame = &runner->frames[section->index];
    if (frame->queries)
        recorder->vk->vkCmdResetQueryPool(recorder->commands, runner->queries,
                                          recorder->first_query, frame->queries);
    timestamp(recorder, 0);
    dispatch_directly(recorder, runner->begin_pipeline, frame->size / BEGIN_GROUP_WORDS + 1);
}

static VkResult record(struct runner *runner, const struct section *section, const bool *active,
                       uint32_t slot, VkCommandBuffer commands)
{
    struct recorder recorder = recorder_for(runner, section, slot, commands);
    VkResult result = recorder.vk->vkBeginCommandBuffer(commands, &BEGIN);
    if (result != VK_SUCCESS)
        return result;
    begin_pass(&recorder, section);

    uint32_t batch = UINT32_MAX;
    enum visibility pending = TO_ARGUMENTS;
    EACH (const struct op, op, section->ops) {
        if (!active[op_index] || op->kind == OP_HOST)
            continue;
        /* A profile runs ops one by one, so that each is timed alone. */
        if (op->batch != batch || runner->params.profile) {
            barrier(&recorder, pending);
            pending = TO_SHADERS;
        }
        batch = op->batch;
        record_op(&recorder, op);
        if (op->kind == OP_LATCH)
            pending = TO_ARGUMENTS;
    }
    barrier(&recorder, TO_EVERYONE);
    timestamp(&recorder, 1);
    return recorder.vk->vkEndCommandBuffer(commands);
}

VkCommandBuffer gr_commands_for(struct runner *runner, const struct pass *pass, uint32_t slot)
{
    const struct section *section = runner->graph->sections.items[pass->cursor.section];
    struct frame *frame = &runner->frames[section->index];
    size_t pattern_bytes = section->ops.count * sizeof(bool);
    EACH (const struct recording, known, frame->recordings)
        if (memcmp(known->active, pass->active, pattern_bytes) == 0)
            return known->commands[slot];

    struct device *device = &runner->device;
    struct recording *recording = NEW(runner->arena, struct recording);
    recording->active =
        memcpy(gr_alloc(runner->arena, pattern_bytes, 1), pass->active, pattern_bytes);
    VkCommandBufferAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                        .commandPool = device->commands,
                                        .commandBufferCount = SLOTS};
    VkResult result =
        device->vk.vkAllocateCommandBuffers(device->handle, &info, recording->commands);
    for (uint32_t i = 0; i < SLOTS && result == VK_SUCCESS; i++)
        result = record(runner, section, pass->active, i, recording->commands[i]);
    gr_push(runner->arena, &frame->recordings, recording);
    runner->stats.recordings++;
    gr_note_delay(runner, DELAY_RECORDING, NULL);
    return gr_vk_ok(device, result, "recording commands") ? recording->commands[slot]
                                                          : VK_NULL_HANDLE;
}

VkCommandBuffer gr_commands_for_op(struct runner *runner, const struct section *section,
                                   const struct op *op)
{
    struct device *device = &runner->device;
    VkCommandBufferAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                        .commandPool = device->commands,
                                        .commandBufferCount = 1};
    VkResult result = runner->single ? VK_SUCCESS
                                     : device->vk.vkAllocateCommandBuffers(device->handle, &info,
                                                                           &runner->single);
    if (result == VK_SUCCESS)
        result = device->vk.vkBeginCommandBuffer(runner->single, &BEGIN);
    if (result == VK_SUCCESS) {
        struct recorder recorder = recorder_for(runner, section, 0, runner->single);
        barrier(&recorder, TO_ARGUMENTS);
        if (op)
            record_op(&recorder, op);
        else
            begin_pass(&recorder, section);
        barrier(&recorder, TO_EVERYONE);
        result = device->vk.vkEndCommandBuffer(runner->single);
    }
    return gr_vk_ok(device, result, "recording commands") ? runner->single : VK_NULL_HANDLE;
}
