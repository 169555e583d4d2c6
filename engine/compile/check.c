/* Checks what depends on order and clock: shapes, ranges, and that every read finds data. */
#include "compile/passes.h"

#include "registry/ports.h"

#include <float.h>

static const char *moment(gr_graph *graph, const struct op *op, const struct expr *condition,
                          gr_clock clock)
{
    if (!(condition->varies & VARIES_BY_CLOCK) || op->timing.phase != PHASE_STEP)
        return "";
    return gr_text_format(graph->arena, " at step %u", clock.step);
}

static const char *shape_text(gr_graph *graph, struct expr *const *shape, uint32_t rank,
                              gr_clock clock)
{
    const char *text = "";
    for (uint32_t axis = 0; axis < rank; axis++) {
        struct list snapshots = {0};
        gr_expr_collect_subjects(graph->arena, shape[axis], EXPR_SNAPSHOT, &snapshots);
        const char *size =
            snapshots.count
                ? gr_text_format(graph->arena, "by %s",
                                 ((struct scalar_snapshot *)snapshots.items[0])->source->name)
                : gr_text_format(graph->arena, "%.10g", gr_expr_evaluate(shape[axis], clock, NULL));
        text = gr_text_format(graph->arena, "%s%s%s", text, axis ? ", " : "", size);
    }
    return text;
}

static void check_shape(gr_graph *graph, const struct op *op, const struct binding *binding)
{
    struct expr_pool *pool = &graph->exprs;
    const struct buffer *buffer = binding->buffer;
    gr_clock clock = gr_phase_first_clock(graph, op->timing.phase);
    bool differs = binding->may_have_more ? buffer->rank < binding->expected_rank
                                          : buffer->rank != binding->expected_rank;
    for (uint32_t axis = 0; !differs && axis < binding->expected_rank; axis++) {
        if (binding->shape[axis] == binding->expected[axis])
            continue;
        struct expr *unequal = gr_expr_unary(
            pool, EXPR_NOT,
            gr_expr_binary(pool, EXPR_EQUAL, binding->shape[axis], binding->expected[axis]));
        /* What host nodes will ask for is not known ahead. */
        uint32_t unknown = op->timing.phase == PHASE_ASKED ? ~0U : VARIES_ON_GPU;
        differs =
            unequal->varies & unknown || gr_timing_find_clock(graph, op->timing, unequal, &clock);
    }
    if (differs)
        gr_diag_error(&graph->context, "wrong-shape", binding->location,
                      "port '%s' of '%s' needs the shape [%s], but '%s' has [%s]",
                      binding->field->name, op->name,
                      shape_text(graph, binding->expected, binding->expected_rank, clock),
                      buffer->name, shape_text(graph, binding->shape, buffer->rank, clock));
}

static bool shape_varies(const struct buffer *buffer, uint32_t how)
{
    for (uint32_t axis = 0; axis < buffer->rank; axis++)
        if (buffer->shape[axis]->varies & how)
            return true;
    return false;
}

/* Whether a loop sees the buffer in the shape in which it was made outside of any, in that step. */
static bool keeps_shape(gr_graph *graph, const struct buffer *buffer, struct timing reader)
{
    struct timing maker = buffer->maker->timing;
    if (maker.loop || maker.phase != reader.phase || maker.phase == PHASE_ASKED ||
        shape_varies(buffer, VARIES_ON_GPU))
        return false;
    for (uint32_t axis = 0; axis < buffer->rank; axis++) {
        const struct expr *size = buffer->shape[axis];
        gr_clock made = gr_phase_first_clock(graph, reader.phase);
        uint32_t end = reader.phase == PHASE_STEP ? graph->steps : made.step + 1;
        for (; gr_expr_varies_in_loop(size) && made.step < end; made.step++) {
            uint32_t iterations = gr_loop_iterations(reader.loop, made);
            for (gr_clock read = made; read.iteration < iterations; read.iteration++)
                if (gr_expr_evaluate(size, read, NULL) != gr_expr_evaluate(size, made, NULL))
                    return false;
        }
    }
    return true;
}

/* From outside its loop, an op is seen as its last iteration leaves it. */
static bool runs_at_end_of(struct timing timing, gr_clock clock)
{
    uint32_t iterations = gr_loop_iterations(timing.loop, clock);
    clock.iteration = iterations - 1;
    return iterations && gr_expr_evaluate(timing.when, clock, NULL) != 0;
}

/* Looks for a moment at which `reader` runs and `maker` has not. */
static bool find_gap(gr_graph *graph, struct timing maker, struct timing reader, gr_clock *clock)
{
    *clock = gr_phase_first_clock(graph, maker.phase);
    uint32_t end = maker.phase == PHASE_STEP ? graph->steps : clock->step + 1;
    if (maker.phase != reader.phase) {
        /* A later phase reads what the maker's last step left. */
        clock->step = MAX(end, 1) - 1;
        return end == 0 || !runs_at_end_of(maker, *clock);
    }
    if (maker.phase == PHASE_ASKED)
        return !gr_expr_implies(reader.when, maker.when);
    if (maker.loop == reader.loop || !gr_expr_varies_in_loop(maker.when))
        return !gr_expr_implies(reader.when, maker.when) &&
               gr_timing_find_clock(graph, reader,
                                    gr_expr_unary(&graph->exprs, EXPR_NOT, maker.when), clock);
    for (; clock->step < end; clock->step++)
        if (!runs_at_end_of(maker, *clock) && gr_timing_runs_in_step(reader, *clock))
            return true;
    return false;
}

static void check_available(gr_graph *graph, const struct op *op, const struct binding *binding)
{
    struct context *context = &graph->context;
    const struct buffer *buffer = binding->buffer;
    const struct op *maker = buffer->maker;
    if (buffer->items && buffer->items->items.count == 0)
        gr_diag_error(context, "no-items", binding->location,
                      "'%s' is read here, but has nothing to give", buffer->name);
    if (!maker || maker == op)
        return;
    gr_clock clock;
    if (find_gap(graph, maker->timing, op->timing, &clock))
        gr_diag_error(context, "producer-off", binding->location,
                      "'%s' is needed here%s, when '%s' does not run; give both the same 'when'",
                      buffer->name, moment(graph, maker, maker->timing.when, clock), maker->name);
    else if (shape_varies(buffer, VARIES_BY_CLOCK) &&
             (maker->timing.phase != op->timing.phase || maker->timing.loop != op->timing.loop) &&
             !keeps_shape(graph, buffer, op->timing))
        gr_diag_error(context, "wrong-shape", binding->location,
                      "the shape of '%s' varies, so it cannot be read from another phase or loop",
                      buffer->name);
}

static void check_number(gr_graph *graph, const struct op *op, const struct binding *binding,
                         struct expr *value)
{
    static const struct interval limits[] = {
        [SCALAR_NONE] = {-DBL_MAX, DBL_MAX},   [SCALAR_DOUBLE] = {-DBL_MAX, DBL_MAX},
        [SCALAR_FLOAT] = {-FLT_MAX, FLT_MAX},  [SCALAR_UINT] = {0, UINT32_MAX},
        [SCALAR_INT] = {INT32_MIN, INT32_MAX}, [SCALAR_BOOL] = {0, 1}};
    struct expr_pool *pool = &graph->exprs;
    const struct field *field = binding->field;
    if (field->kind == FIELD_CONSTANT && value->varies) {
        gr_diag_error(&graph->context, "not-constant", binding->location,
                      "'%s' of '%s' must stay the same through the run", field->name, op->name);
        return;
    }
    if (value->varies & VARIES_ON_GPU) {
        if (field->scalar == SCALAR_DOUBLE)
            gr_diag_error(
                &graph->context, "wrong-type", binding->location,
                "'%s' of '%s' is a double, but numbers from the GPU have 32 bits; make it a "
                "port",
                field->name, op->name);
        return;
    }
    struct expr *least =
        binding->least ? binding->least : gr_expr_constant(pool, limits[field->scalar].least);
    struct expr *greatest = binding->greatest
                                ? binding->greatest
                                : gr_expr_constant(pool, limits[field->scalar].greatest);
    bool whole = field->scalar >= SCALAR_UINT;
    struct expr *outside =
        gr_expr_binary(pool, EXPR_OR, gr_expr_binary(pool, EXPR_LESS, value, least),
                       gr_expr_binary(pool, EXPR_LESS, greatest, value));
    /* A NaN differs from itself, so this catches it too. */
    struct expr *exact = gr_expr_binary(
        pool, EXPR_EQUAL, value,
        whole && !gr_expr_is_whole(value) ? gr_expr_unary(pool, EXPR_FLOOR, value) : value);
    struct expr *wrong =
        gr_expr_binary(pool, EXPR_OR, outside, gr_expr_unary(pool, EXPR_NOT, exact));
    gr_clock clock;
    if (!gr_timing_find_clock(graph, op->timing, wrong, &clock))
        return;
    const char *expected =
        field->scalar == SCALAR_BOOL ? "true or false"
        : !whole && !binding->least
            ? "a finite number"
            : gr_text_format(graph->arena, "a %snumber from %.10g to %.10g", whole ? "whole " : "",
                             least->constant, greatest->constant);
    gr_diag_error(&graph->context, "out-of-range", binding->location,
                  "'%s' of '%s' must be %s, but is %.10g%s", field->name, op->name, expected,
                  gr_expr_evaluate(value, clock, NULL), moment(graph, op, value, clock));
}

static void check_binding(gr_graph *graph, const struct op *op, const struct binding *binding)
{
    for (size_t i = 0; i < COUNT_OF(binding->values) && binding->values[i]; i++)
        check_number(graph, op, binding, binding->values[i]);
    const struct buffer *buffer = binding->buffer;
    if (!buffer)
        return;
    if (binding->expected_rank)
        check_shape(graph, op, binding);
    if (binding->field->access != ACCESS_WRITE)
        check_available(graph, op, binding);
    if (buffer->storage == STORAGE_STATE && !buffer->table && shape_varies(buffer, ~0U))
        gr_diag_error(
            &graph->context, "wrong-shape", buffer->location,
            "'%s' lasts through the run, so its shape must be constant; or make it a Column",
            buffer->name);
    if (op->kind == OP_DISPATCH && buffer->items && buffer->type.size % 4)
        gr_diag_error(&graph->context, "wrong-type", binding->location,
                      "'%s' is for host nodes only", buffer->name);
}

/* How many values the snapshot kernel holds at once while it evaluates an expression. */
static uint32_t stack_depth(const struct expr *expr)
{
    uint32_t depth = 1;
    for (uint32_t i = 0; expr->varies & VARIES_ON_GPU && i < gr_operator_arity(expr->op); i++) {
        uint32_t inner = i + stack_depth(expr->operands[i]);
        depth = MAX(depth, inner);
    }
    return depth;
}

void gr_pass_check(gr_graph *graph)
{
    EACH (struct op, op, graph->ops) {
        EACH (const struct binding, binding, op->bindings)
            check_binding(graph, op, binding);
        struct list places = gr_op_expressions(graph, op);
        EACH (struct expr *, expr, places)
            if ((op->kind == OP_DISPATCH || gr_op_exits_early(op)) &&
                stack_depth(*expr) >= SNAPSHOT_STACK)
                gr_diag_error(
                    &graph->context, "limit", op->location,
                    "an expression of '%s' on numbers from the GPU nests more than %d deep",
                    op->name, SNAPSHOT_STACK - 1);
    }
}
