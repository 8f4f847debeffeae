/* If, Loop, Scan and SequenceMap. They set their outputs' shapes themselves. */
#include "graph/ops/control.h"

#include "graph/ops/map.h"
#include "reference/ops.h"

/* Of all Loops in a run together, so that one with no end is not waited for. */
enum { MOST_ITERATIONS = 100000 };

const Graph *evaluation_branch(const Evaluation *evaluation, const Node *node) {
    return node_branch(node, evaluation_input(evaluation, node, 0)->integers[0]);
}

bool evaluate_if(Evaluation *evaluation, const Node *node) {
    const Inference *inference = &evaluation->inference;
    if (!if_check_condition(inference, node) ||
        !evaluation_settle(evaluation, node, node_input(node, 0)))
        return false;
    const Graph *taken = evaluation_branch(evaluation, node);
    if (evaluation->options.untaken_branches)
        evaluate_graph(evaluation, node_branch(node, taken != node_branch(node, true)));
    if (!evaluate_graph(evaluation, taken))
        return false;
    for (size_t i = 0; i < node->outputs.count; i++) {
        if (node_output(node, i) == NO_VALUE)
            continue;
        evaluation->values[node_output(node, i)] =
            *evaluation_value(evaluation, taken->outputs.items[i]);
        inference->facts[node_output(node, i)] = inference->facts[taken->outputs.items[i]];
    }
    return true;
}

static void bind(Evaluation *evaluation, ValueId id, const BallTensor *value) {
    if (id == NO_VALUE)
        return;
    evaluation->values[id] = *value;
    evaluation->inference.facts[id] = (Fact){true, {value->dtype, value->shape}};
}

static void bind_scalar(Evaluation *evaluation, ValueId id, int64_t number) {
    const Value *value = model_value(evaluation->inference.model, id);
    Shape shape = {value->declared && value->declared->shape.rank == 1, {1}};
    BallTensor scalar = ball_tensor_new(evaluation->inference.arena, value->dtype,
                                        format_of(value->dtype, PRECISION_FULL), &shape);
    ball_tensor_set_exact(&scalar, 0, number);
    bind(evaluation, id, &scalar);
}

void evaluation_enter_body(Evaluation *evaluation, const Graph *body, int64_t iteration,
                           const BallTensor *carried) {
    bind_scalar(evaluation, body->inputs.items[0], iteration);
    bind_scalar(evaluation, body->inputs.items[1], true);
    for (size_t i = LOOP_OWN_INPUTS; i < body->inputs.count; i++)
        bind(evaluation, body->inputs.items[i], &carried[i - LOOP_OWN_INPUTS]);
}

static bool read_control(const Evaluation *evaluation, const Node *node, ValueId id,
                         int64_t *number) {
    if (id == NO_VALUE)
        return true;
    if (shape_count(&evaluation_value(evaluation, id)->shape) != 1)
        return FAIL(evaluation->inference.status, STATUS_INVALID,
                    "the condition must have one element");
    *number = evaluation_value(evaluation, id)->integers[0];
    return evaluation_settle(evaluation, node, id);
}

typedef LIST(BallTensor) Slices;

static bool stack(Evaluation *evaluation, ValueId id, const Slices *slices) {
    const Inference *inference = &evaluation->inference;
    if (slices->count == 0)
        return INFER_OPEN(inference,
                          "the specification leaves open the shape that no iteration scans");
    const BallTensor *first = &slices->items[0];
    Shape shape = {1, {(int64_t)slices->count}};
    int64_t length = shape_count(&first->shape);
    if (!inference_append(inference, &shape, first->shape.dims, first->shape.rank) ||
        !shape_check(&shape, inference->status) ||
        !evaluation_admit(evaluation, (double)shape_count(&shape)))
        return false;
    BallTensor stacked = ball_tensor_new(inference->arena, first->dtype, first->format, &shape);
    stacked.origin = origin_of_nothing();
    int64_t written = 0;
    LIST_EACH (slice, *slices) {
        if (!shape_equal(&slice->shape, &first->shape))
            return INFER_FAIL(inference, "a scanned value changes its shape");
        ball_tensor_join(&stacked, slice, inference->arena);
        for (int64_t i = 0; i < length; i++)
            ball_tensor_move(&stacked, written++, slice, i);
    }
    bind(evaluation, id, &stacked);
    return true;
}

static bool count_iteration(Evaluation *evaluation, const Node *node) {
    if (++evaluation->iterations > MOST_ITERATIONS)
        return FAIL(evaluation->inference.status, STATUS_UNSUPPORTED,
                    "more than %d iterations are not implemented", MOST_ITERATIONS);
    return evaluation_admit(evaluation, (double)node->outputs.count);
}

static bool iterate(Evaluation *evaluation, const Node *node, BallTensor *carried,
                    Slices *scanned) {
    const Graph *body = node_body(node);
    int64_t trips = INT64_MAX;
    int64_t goes_on = true;
    if (!read_control(evaluation, node, node_input(node, 0), &trips) ||
        !read_control(evaluation, node, node_input(node, 1), &goes_on))
        return false;
    for (int64_t iteration = 0; iteration < trips && goes_on; iteration++) {
        evaluation_enter_body(evaluation, body, iteration, carried);
        if (!count_iteration(evaluation, node) || !evaluate_graph(evaluation, body) ||
            !read_control(evaluation, node, body->outputs.items[0], &goes_on))
            return false;
        if (!goes_on && node_input(node, 1) == NO_VALUE && iteration + 1 < trips)
            return INFER_OPEN(&evaluation->inference, "the text ignores the body's condition where "
                                                      "the Loop has none, and runtimes do not");
        for (size_t i = 0; i < node->outputs.count; i++) {
            const BallTensor *result = evaluation_value(evaluation, body->outputs.items[i + 1]);
            if (i < loop_carried_count(node))
                carried[i] = *result;
            else
                LIST_PUSH(evaluation->inference.arena, scanned[i], *result);
        }
    }
    return true;
}

bool evaluate_loop(Evaluation *evaluation, const Node *node) {
    BallTensor *carried = ARENA_NEW(evaluation->inference.arena, BallTensor, node->outputs.count);
    Slices *scanned = ARENA_NEW(evaluation->inference.arena, Slices, node->outputs.count);
    for (size_t i = 0; i < loop_carried_count(node); i++)
        carried[i] = *evaluation_input(evaluation, node, LOOP_OWN_INPUTS + i);
    bool done = loop_check_operands(&evaluation->inference, node) &&
                iterate(evaluation, node, carried, scanned);
    for (size_t i = 0; done && i < node->outputs.count; i++) {
        if (i < loop_carried_count(node))
            bind(evaluation, node_output(node, i), &carried[i]);
        else
            done = stack(evaluation, node_output(node, i), &scanned[i]);
    }
    return done || FAIL_IN(evaluation->inference.status, "%s",
                           node_label(evaluation->inference.model, node).text);
}

static BallTensor new_moved(const Evaluation *evaluation, DType dtype, const Shape *shape) {
    BallTensor tensor = ball_tensor_new(evaluation->inference.arena, dtype,
                                        format_of(dtype, evaluation->options.precision), shape);
    tensor.origin = origin_of_nothing();
    return tensor;
}

void evaluation_enter_step(Evaluation *evaluation, const Node *node, const Graph *body,
                           size_t first, int64_t step) {
    for (size_t position = first; position < node->inputs.count; position++) {
        const BallTensor *whole = evaluation_input(evaluation, node, position);
        Shape shape;
        Stretch stretch = map_slice(&evaluation->inference, node, position, step, &shape);
        BallTensor slice = new_moved(evaluation, whole->dtype, &shape);
        ball_tensor_join(&slice, whole, evaluation->inference.arena);
        move_stretch(&slice, whole, &stretch);
        bind(evaluation, body->inputs.items[position], &slice);
    }
}

static bool collect(Evaluation *evaluation, const Node *node, size_t position,
                    const Slices *results) {
    const Inference *inference = &evaluation->inference;
    ValueId id = node_output(node, position);
    Shape *shapes = ARENA_NEW(inference->arena, Shape, results->count);
    for (size_t step = 0; step < results->count; step++)
        shapes[step] = results->items[step].shape;
    SequenceForm form;
    if (!map_output_form(inference, node, position, shapes, (int64_t)results->count, &form) ||
        !evaluation_admit(evaluation, (double)shape_count(&form.output)))
        return false;
    BallTensor whole =
        new_moved(evaluation, model_value(inference->model, id)->dtype, &form.output);
    LIST_EACH (result, *results)
        ball_tensor_join(&whole, result, inference->arena);
    LIST_EACH (stretch, form.stretches)
        move_stretch(&whole, &results->items[stretch->position], stretch);
    bind(evaluation, id, &whole);
    return true;
}

static bool run_steps(Evaluation *evaluation, const Node *node, const MapForm *form) {
    Arena *arena = evaluation->inference.arena;
    const Graph *body = node_body(node);
    BallTensor *carried = ARENA_NEW(arena, BallTensor, form->carried);
    Slices *results = ARENA_NEW(arena, Slices, node->outputs.count);
    for (size_t i = 0; i < form->carried; i++)
        carried[i] = *evaluation_input(evaluation, node, i);
    for (int64_t step = 0; step < form->steps; step++) {
        for (size_t i = 0; i < form->carried; i++)
            bind(evaluation, body->inputs.items[i], &carried[i]);
        evaluation_enter_step(evaluation, node, body, form->carried, step);
        if (!count_iteration(evaluation, node) || !evaluate_graph(evaluation, body))
            return false;
        for (size_t i = 0; i < node->outputs.count; i++) {
            const BallTensor *result = evaluation_value(evaluation, body->outputs.items[i]);
            if (i < form->carried)
                carried[i] = *result;
            else
                LIST_PUSH(arena, results[i], *result);
        }
    }
    for (size_t i = 0; i < node->outputs.count; i++) {
        if (i < form->carried)
            bind(evaluation, node_output(node, i), &carried[i]);
        else if (node_output(node, i) != NO_VALUE && !collect(evaluation, node, i, &results[i]))
            return false;
    }
    return true;
}

bool evaluate_map(Evaluation *evaluation, const Node *node) {
    MapForm form;
    return (map_form(&evaluation->inference, node, &form) && run_steps(evaluation, node, &form)) ||
           FAIL_IN(evaluation->inference.status, "%s",
                   node_label(evaluation->inference.model, node).text);
}
