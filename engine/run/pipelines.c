/* Specializes each kernel for its op and the device. */
#include "kernel/ports.h"
#include "run/runner.h"
#include "run/spirv.h"

#include <string.h>

enum { PUSH_CONSTANT_BYTES = 64, DEVICE_CONSTANTS = 4 };

struct specialization {
    VkSpecializationMapEntry *entries;
    uint32_t *values;
    uint32_t count;
};

static void add_constant(struct specialization *constants, uint32_t id, uint32_t value)
{
    uint32_t index = constants->count++;
    constants->entries[index] = (VkSpecializationMapEntry){id, index * 4, 4};
    constants->values[index] = value;
}

static uint32_t constant_bits(const struct binding *binding)
{
    double value = binding->values[0]->constant;
    if (binding->field->scalar != SCALAR_FLOAT)
        return (uint32_t)(int64_t)value;
    float real = (float)value;
    uint32_t bits = 0;
    memcpy(&bits, &real, sizeof bits);
    return bits;
}

static struct specialization specialize(struct runner *runner, struct list bindings)
{
    size_t room = bindings.count + DEVICE_CONSTANTS;
    struct specialization constants = {
        .entries = gr_alloc(runner->arena, room, sizeof(VkSpecializationMapEntry)),
        .values = gr_alloc(runner->arena, room, sizeof(uint32_t))};
    add_constant(&constants, CONSTANT_SUBGROUP, runner->device.subgroup);
    add_constant(&constants, CONSTANT_GROUPS_PER_AXIS, runner->max_groups);
    add_constant(&constants, CONSTANT_FLOAT_ATOMICS, runner->device.float_atomics);
    add_constant(&constants, CONSTANT_DEBUG, runner->graph->debug);
    EACH (const struct binding, binding, bindings) {
        const struct field *field = binding->field;
        if (field->kind == FIELD_CONSTANT)
            add_constant(&constants, field->slot, constant_bits(binding));
        else if (field->optional && field->connected_id != NO_CONSTANT)
            add_constant(&constants, field->connected_id, binding->buffer != NULL);
    }
    return constants;
}

/* Drivers do not check this, and may crash instead. */
static bool check_group_size(const struct device *device, const struct node_type *kernel)
{
    const VkPhysicalDeviceLimits *limits = &device->properties.limits;
    double threads = 1;
    bool fits = true;
    for (uint32_t axis = 0; axis < 3; axis++) {
        threads *= MAX(kernel->group_size[axis], 1);
        fits &= kernel->group_size[axis] <= limits->maxComputeWorkGroupSize[axis];
    }
    if (fits && threads <= limits->maxComputeWorkGroupInvocations)
        return true;
    gr_say(device->log, GR_ERROR, "too-large", NOWHERE,
           "the workgroups of '%s' are larger than this device's %u x %u x %u, and %u in all",
           kernel->path, limits->maxComputeWorkGroupSize[0], limits->maxComputeWorkGroupSize[1],
           limits->maxComputeWorkGroupSize[2], limits->maxComputeWorkGroupInvocations);
    return false;
}

static bool create_pipeline(struct runner *runner, const struct node_type *kernel,
                            struct specialization constants, VkPipeline *pipeline)
{
    struct device *device = &runner->device;
    const char *doing = gr_format(runner->arena, "compiling '%s' for the device", kernel->path);
    if (!check_group_size(device, kernel))
        return false;
    size_t length = kernel->spirv->size / 4;
    uint32_t *code = gr_alloc(runner->arena, length + 2, sizeof(uint32_t));
    memcpy(code, kernel->spirv->text, length * 4);
    length = gr_adapt_spirv(code, length, device->float_atomics);
    VkShaderModuleCreateInfo module_info = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                            .codeSize = length * 4,
                                            .pCode = code};
    VkShaderModule module = VK_NULL_HANDLE;
    if (!gr_vk_ok(device,
                  device->vk.vkCreateShaderModule(device->handle, &module_info, NULL, &module),
                  doing))
        return false;

    VkSpecializationInfo specialization = {constants.count, constants.entries,
                                           constants.count * sizeof(uint32_t), constants.values};
    VkPipelineShaderStageRequiredSubgroupSizeCreateInfo width = {
        VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO, NULL,
        device->subgroup};
    bool whole_subgroups = kernel->group_size[0] % device->subgroup == 0;
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .pNext = device->pins_subgroup ? &width : NULL,
                  .flags = whole_subgroups
                               ? VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT
                               : 0,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .module = module,
                  .pName = "main",
                  .pSpecializationInfo = &specialization},
        .layout = runner->layout};
    VkResult result = device->vk.vkCreateComputePipelines(device->handle, VK_NULL_HANDLE, 1, &info,
                                                          NULL, pipeline);
    device->vk.vkDestroyShaderModule(device->handle, module, NULL);
    return gr_vk_ok(device, result, doing);
}

/* Every kernel has one uniform block, at its own offset in the frame. */
static bool create_layout(struct runner *runner)
{
    struct device *device = &runner->device;
    const struct VolkDeviceTable *vk = &device->vk;
    const VkDescriptorType type = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC;
    VkDescriptorSetLayoutBinding binding = {0, type, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL};
    VkDescriptorSetLayoutCreateInfo set_layout = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .bindingCount = 1,
        .pBindings = &binding};
    VkPushConstantRange range = {VK_SHADER_STAGE_COMPUTE_BIT, 0, PUSH_CONSTANT_BYTES};
    VkPipelineLayoutCreateInfo layout = {
        VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, NULL, 0, 1, &runner->set_layout, 1, &range};
    VkDescriptorPoolSize size = {type, 1};
    VkDescriptorPoolCreateInfo pool = {
        VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, NULL, 0, 1, 1, &size};
    VkResult result =
        vk->vkCreateDescriptorSetLayout(device->handle, &set_layout, NULL, &runner->set_layout);
    if (result == VK_SUCCESS)
        result = vk->vkCreatePipelineLayout(device->handle, &layout, NULL, &runner->layout);
    if (result == VK_SUCCESS)
        result = vk->vkCreateDescriptorPool(device->handle, &pool, NULL, &runner->descriptors);
    VkDescriptorSetAllocateInfo set = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, NULL,
                                       runner->descriptors, 1, &runner->set_layout};
    if (result == VK_SUCCESS)
        result = vk->vkAllocateDescriptorSets(device->handle, &set, &runner->set);
    if (!gr_vk_ok(device, result, "making the pipeline layout"))
        return false;
    VkDescriptorBufferInfo frame = {runner->device_frame.buffer, 0, MAX_BLOCK_BYTES};
    VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                  .dstSet = runner->set,
                                  .descriptorCount = 1,
                                  .descriptorType = type,
                                  .pBufferInfo = &frame};
    vk->vkUpdateDescriptorSets(device->handle, 1, &write, 0, NULL);
    return true;
}

bool gr_create_pipelines(struct runner *runner)
{
    struct gr_graph *graph = runner->graph;
    struct specialization plain = specialize(runner, (struct list){0});
    if (!create_layout(runner) ||
        !create_pipeline(runner, gr_engine_kernel(&graph->context, "begin"), plain,
                         &runner->begin_pipeline) ||
        !create_pipeline(runner, gr_engine_kernel(&graph->context, "latch"), plain,
                         &runner->latch_pipeline))
        return false;
    struct specialization *constants = gr_alloc(runner->arena, graph->ops.count, sizeof *constants);
    EACH (const struct op, op, graph->ops) {
        if (op->kind != OP_DISPATCH)
            continue;
        struct op_state *state = &runner->ops[op_index];
        constants[op_index] = specialize(runner, op->bindings);
        for (uint32_t i = 0; i < op_index && !state->pipeline; i++)
            if (((const struct op *)graph->ops.items[i])->kind == OP_DISPATCH &&
                ((const struct op *)graph->ops.items[i])->type->spirv == op->type->spirv &&
                memcmp(constants[i].values, constants[op_index].values,
                       constants[i].count * sizeof(uint32_t)) == 0)
                state->pipeline = runner->ops[i].pipeline;
        state->owns_pipeline = !state->pipeline;
        if (state->owns_pipeline &&
            !create_pipeline(runner, op->type, constants[op_index], &state->pipeline))
            return false;
    }
    return true;
}

void gr_destroy_pipelines(struct runner *runner)
{
    const struct VolkDeviceTable *vk = &runner->device.vk;
    VkDevice handle = runner->device.handle;
    for (uint32_t i = 0; runner->ops && i < runner->graph->ops.count; i++)
        if (runner->ops[i].owns_pipeline)
            vk->vkDestroyPipeline(handle, runner->ops[i].pipeline, NULL);
    vk->vkDestroyPipeline(handle, runner->begin_pipeline, NULL);
    vk->vkDestroyPipeline(handle, runner->latch_pipeline, NULL);
    vk->vkDestroyDescriptorPool(handle, runner->descriptors, NULL);
    vk->vkDestroyPipelineLayout(handle, runner->layout, NULL);
    vk->vkDestroyDescriptorSetLayout(handle, runner->set_layout, NULL);
}
