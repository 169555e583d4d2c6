/* GPU timestamps, for choosing variants and for `graphrun profile`. */
#include "run/runner.h"

#include <string.h>

bool gr_prepare_timing(struct runner *runner)
{
    struct gr_graph *graph = runner->graph;
    struct device *device = &runner->device;
    runner->samplers = gr_alloc(runner->arena, graph->choices.count, sizeof(struct sampler));
    EACH (const struct choice, choice, graph->choices) {
        struct sampler *sampler = &runner->samplers[choice->index];
        /* Without timestamps there is nothing to choose by, so the first variant runs. */
        sampler->count = device->timestamp_bits ? choice->options.count : 1;
        sampler->arms = gr_alloc(runner->arena, sampler->count, sizeof(struct arm));
    }
    EACH (const struct op, op, graph->ops) {
        struct frame *frame = &runner->frames[op->section->index];
        if (device->timestamp_bits && op->kind != OP_HOST &&
            (op->choice || runner->params.profile)) {
            runner->ops[op->position].query = frame->queries + 1;
            frame->queries += 2;
            runner->slot_queries = MAX(runner->slot_queries, frame->queries);
        }
    }
    VkQueryPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                  .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                  .queryCount = runner->slot_queries * SLOTS};
    return !runner->slot_queries ||
           gr_vk_ok(device,
                    device->vk.vkCreateQueryPool(device->handle, &info, NULL, &runner->queries),
                    "making timestamps");
}

bool gr_read_timestamps(struct runner *runner, const struct pass *pass, uint32_t slot)
{
    struct device *device = &runner->device;
    const struct section *section = runner->graph->sections.items[pass->cursor.section];
    EACH (const struct op, op, section->ops) {
        struct op_state *state = &runner->ops[op->position];
        if (!pass->active[op_index] || !state->query)
            continue;
        uint64_t ticks[2] = {0};
        VkResult result = device->vk.vkGetQueryPoolResults(
            device->handle, runner->queries, slot * runner->slot_queries + state->query - 1, 2,
            sizeof ticks, ticks, sizeof ticks[0],
            VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
        if (!gr_vk_ok(device, result, "reading timestamps"))
            return false;
        uint64_t elapsed = (ticks[1] - ticks[0]) & (UINT64_MAX >> (64 - device->timestamp_bits));
        double seconds = (double)elapsed * device->properties.limits.timestampPeriod * 1e-9;
        state->seconds += seconds;
        state->runs++;
        if (op->choice)
            gr_sampler_observe(&runner->samplers[op->choice->index], op->option, seconds,
                               gr_evaluate(op->work, pass->cursor.clock,
                                           gr_slot_words(runner, slot) + STATUS_LATCHES));
    }
    return true;
}

/* The graph's own node that an op belongs to. The engine's clears and latches form two more. */
static size_t node_name_length(const struct op *op)
{
    return strcspn(op->name, "/: ");
}

static bool same_node(const struct op *a, const struct op *b)
{
    return a->timing.phase == b->timing.phase && node_name_length(a) == node_name_length(b) &&
           memcmp(a->name, b->name, node_name_length(a)) == 0;
}

static void print_node(struct runner *runner, const struct op *first, double total, FILE *out)
{
    double seconds = 0;
    EACH (const struct op, op, runner->graph->ops) {
        if (same_node(op, first) && op->position < first->position)
            return;
        seconds += same_node(op, first) ? runner->ops[op->position].seconds : 0;
    }
    if (seconds == 0)
        return;
    fprintf(out, "%-62.*s %9.3f %5.1f%%\n", (int)node_name_length(first), first->name, seconds,
            100 * seconds / total);
    /* Single ops are listed where they matter. */
    EACH (const struct op, op, runner->graph->ops) {
        const struct op_state *state = &runner->ops[op->position];
        if (same_node(op, first) &&
            (state->seconds >= 0.002 * total || (op->choice && state->runs)))
            fprintf(out, "  %-60s %9.3f %5.1f%% %8llu %9.1f\n", op->name, state->seconds,
                    100 * state->seconds / total, (unsigned long long)state->runs,
                    1e6 * state->seconds / (double)state->runs);
    }
}

void gr_print_profile(struct runner *runner, FILE *out)
{
    double total = 0;
    EACH (const struct op, op, runner->graph->ops)
        total += op->timing.phase == PHASE_STEP ? runner->ops[op->position].seconds : 0;
    fprintf(out, "%-62s %9s %6s %8s %9s\n", "GPU time in the steps", "seconds", "share", "runs",
            "us a run");
    EACH (const struct op, op, runner->graph->ops)
        if (op->timing.phase == PHASE_STEP)
            print_node(runner, op, total, out);
    fprintf(out, "%-62s %9.3f of %.3f on the clock\n", "all", total, runner->stats.step_seconds);
}
