/* Makes every buffer that is only added to start from zero. */
#include "compile/graph.h"

/* When, and in which loop, all the users of a buffer run. */
static struct timing timing_of_users(struct gr_graph *graph, const struct op *first,
                                     const struct buffer *buffer)
{
    struct timing timing = first->timing;
    EACH (struct op, op, graph->ops) {
        struct list sources = {0};
        bool uses = false;
        EACH (const struct binding, binding, op->bindings)
            uses |= binding->buffer == buffer;
        if (!uses && op->position > first->position && !buffer->primal)
            sources = gr_op_value_sources(graph, op);
        if (!uses && !gr_contains(&sources, buffer))
            continue;
        if (op->timing.loop != timing.loop)
            timing.loop = NULL;
        if (op->timing.phase == timing.phase)
            timing.when = gr_binary(&graph->exprs, EXPR_OR, timing.when, op->timing.when);
    }
    return timing;
}

static bool can_overwrite(const struct op *op, const struct binding *binding, struct timing users)
{
    EACH (const struct binding, other, op->bindings)
        if (other != binding && other->buffer == binding->buffer)
            return false;
    return binding->field->access == ACCESS_ADD_ALL && !op->choice &&
           op->timing.loop == users.loop && gr_implies(users.when, op->timing.when);
}

void gr_insert_clears(struct gr_graph *graph)
{
    struct arena *arena = &graph->context.arena;
    struct list *clears = gr_alloc(arena, graph->ops.count, sizeof(struct list));
    uint32_t loop_start = 0;
    const struct loop *loop = NULL;
    EACH (struct op, op, graph->ops) {
        if (op->timing.loop != loop)
            loop_start = op->position;
        loop = op->timing.loop;
        EACH (struct binding, binding, op->bindings) {
            struct buffer *buffer = binding->buffer;
            if (!buffer || buffer->maker || buffer->storage != STORAGE_TRANSIENT)
                continue;
            struct timing users = timing_of_users(graph, op, buffer);
            binding->overwrite = can_overwrite(op, binding, users);
            buffer->maker = op;
            if (binding->overwrite)
                continue;
            /* A sum over a loop is cleared once, ahead of it, in every step that has a user. */
            if (loop != users.loop) {
                struct list varying = {0};
                gr_collect_subjects(arena, users.when, EXPR_ITERATION, &varying);
                gr_collect_subjects(arena, users.when, EXPR_GIVEN, &varying);
                if (varying.count)
                    users.when = gr_constant(&graph->exprs, 1);
            }
            buffer->maker = gr_clear_op(graph, buffer, gr_dim(graph, buffer, 0), users);
            buffer->maker->live = true;
            gr_push(arena, &clears[loop != users.loop ? loop_start : op->position], buffer->maker);
        }
    }
    struct list ops = {0};
    EACH (struct op, op, graph->ops) {
        EACH (struct op, clear, clears[op_index])
            gr_push(arena, &ops, clear);
        gr_push(arena, &ops, op);
    }
    graph->ops = ops;
    gr_number_ops(graph);
}
