#include "kernels/ops/control.h"

#include "graph/ops/control.h"
#include "graph/ops/map.h"

/* A value that outlives the subgraph that made it, as one user of its buffer. */
typedef struct {
    Fact fact;
    Buffer *buffer;
} Held;

typedef LIST(Held) HeldList;

static Held hold(Call *call, ValueId id) {
    call_array(call, id);
    Held held = {call->inference.facts[id], call->buffers[id]};
    if (held.buffer)
        held.buffer->users++;
    return held;
}

/* Passes a held value on to `id`, or lets go of it for NO_VALUE. */
static void hand_over(Call *call, Held held, ValueId id) {
    if (id != NO_VALUE) {
        call->inference.facts[id] = held.fact;
        call->buffers[id] = held.buffer;
    } else if (held.buffer) {
        held.buffer->users--;
    }
}

static void release_graph(Call *call, const Graph *graph) {
    LIST_EACH (id, graph->inputs)
        call_release(call, *id);
    LIST_EACH (node, graph->nodes)
        LIST_EACH (id, node->outputs)
            if (*id != NO_VALUE)
                call_release(call, *id);
}

/* Reads a condition or a count. `number` is left alone for NO_VALUE. */
static bool read_scalar(Call *call, const Node *node, ValueId id, int64_t *number) {
    if (id == NO_VALUE)
        return true;
    const Tensor *tensor = call_tensor(call, id);
    if (tensor_count(tensor) != 1)
        return FAIL(call->inference.status, STATUS_REJECTED, "%s needs one element, not %s",
                    node_op_name(node), tensor_type_text(tensor).text);
    if (!call_download(call, id))
        return false;
    *number = tensor_integer(tensor, 0);
    return true;
}

bool run_if(Call *call, const Step *step, PlanRunner *run_plan) {
    const Node *node = step->chain.nodes[0];
    int64_t condition = 0;
    if (!read_scalar(call, node, node_input(node, 0), &condition))
        return false;
    bool taken = condition != 0;
    if (INJECTED(call->faults, FAULT_IF_STALE_BRANCH) && call->run >= 2)
        taken = call->last_branch[node_input(node, 0)];
    call->last_branch[node_input(node, 0)] = taken;
    if (!run_plan(call, &step->branches[taken]))
        return false;

    const Graph *branch = node_branch(node, taken);
    for (size_t i = 0; i < node->outputs.count; i++)
        hand_over(call, hold(call, branch->outputs.items[i]), node_output(node, i));
    release_graph(call, branch);
    return !call->failed;
}

static void set_scalar(Call *call, ValueId id, int64_t number) {
    Tensor tensor = tensor_new(call->inference.arena, model_value(call->inference.model, id)->dtype,
                               &(Shape){0});
    tensor_set_integer(&tensor, 0, number);
    call->inference.facts[id] = (Fact){true, tensor};
}

/* With no iteration, a scanned value's shape comes from inference, or is a scalar's. */
static Shape unscanned_shape(Call *call, const Node *node, size_t position) {
    Status ignored;
    Inference inference = call->inference;
    inference.status = &ignored;
    inference.facts =
        arena_copy(inference.arena, inference.facts, inference.model->values.count * sizeof(Fact));
    const Fact *fact = &inference.facts[node_body(node)->outputs.items[position + 1]];
    return infer_loop(&inference, node) && fact->known ? fact->tensor.shape : (Shape){0};
}

static bool stack_scans(Call *call, const Node *node, size_t position, const HeldList *scans) {
    Shape each = scans->count > 0 ? scans->items[0].fact.tensor.shape
                                  : unscanned_shape(call, node, position);
    Shape shape = {1, {(int64_t)scans->count}};
    if (!inference_append(&call->inference, &shape, each.dims, each.rank) ||
        !inference_set_shape(&call->inference, node, position, &shape))
        return false;
    int64_t count = shape_count(&each);
    CopyParams params = {.output = {call_output(call, node, position), layout_dense(count)},
                         .count = count};
    LIST_EACH (scan, *scans) {
        if (!shape_equal(&scan->fact.tensor.shape, &each))
            return FAIL(call->inference.status, STATUS_REJECTED,
                        "a scanned value of a Loop changes its shape");
        params.input =
            (Operand){array_of(scan->buffer, scan->fact.tensor.dtype), layout_dense(count)};
        if (!call_each(call, KERNEL_copy_strided, params.output.array.address ? count : 0, &params))
            return false;
        params.output_start += count;
        hand_over(call, *scan, NO_VALUE);
    }
    return true;
}

bool run_loop(Call *call, const Step *step, PlanRunner *run_plan) {
    const Node *node = step->chain.nodes[0];
    const Graph *body = node_body(node);
    Arena *arena = call->inference.arena;
    int64_t most_trips = INT64_MAX;
    int64_t condition = 1;
    if (!read_scalar(call, node, node_input(node, 0), &most_trips) ||
        !read_scalar(call, node, node_input(node, 1), &condition))
        return false;

    size_t carried_count = loop_carried_count(node);
    Held *carried = ARENA_NEW(arena, Held, carried_count);
    HeldList *scans = ARENA_NEW(arena, HeldList, node->outputs.count);
    for (size_t i = 0; i < carried_count; i++)
        carried[i] = hold(call, node_input(node, LOOP_OWN_INPUTS + i));

    /* Without a condition of its own, a Loop ignores its body's. */
    for (int64_t trip = 0; trip < most_trips && (condition || node_input(node, 1) == NO_VALUE);
         trip++) {
        set_scalar(call, body->inputs.items[0], trip);
        set_scalar(call, body->inputs.items[1], condition);
        for (size_t i = 0; i < carried_count; i++)
            hand_over(call, carried[i], body->inputs.items[LOOP_OWN_INPUTS + i]);
        if (!run_plan(call, &step->branches[true]) ||
            !read_scalar(call, node, body->outputs.items[0], &condition))
            return false;
        for (size_t i = 0; i < node->outputs.count; i++) {
            Held result = hold(call, body->outputs.items[i + 1]);
            if (i < carried_count)
                carried[i] = result;
            else
                LIST_PUSH(arena, scans[i], result);
        }
        release_graph(call, body);
    }

    for (size_t i = 0; i < node->outputs.count; i++) {
        if (i < carried_count)
            hand_over(call, carried[i], node_output(node, i));
        else if (!stack_scans(call, node, i, &scans[i]))
            return false;
    }
    return !call->failed;
}

/* The slice is held as the node's own result would be, under the id of the body's input. */
static bool feed_slice(Call *call, const Node *node, size_t position, int64_t step) {
    ValueId id = node_body(node)->inputs.items[position];
    Fact *fact = &call->inference.facts[id];
    *fact = (Fact){true, {call_input_dtype(call, node, position)}};
    Stretch stretch = map_slice(&call->inference, node, position, step, &fact->tensor.shape);
    Array slice = call_output(call, &(Node){.outputs = {&id, 1}}, 0);
    return copy_stretch(call, call_input(call, node, position), slice, &stretch);
}

static bool collect(Call *call, const Node *node, size_t position, const HeldList *results) {
    Shape *shapes = ARENA_NEW(call->inference.arena, Shape, results->count);
    for (size_t step = 0; step < results->count; step++)
        shapes[step] = results->items[step].fact.tensor.shape;
    SequenceForm form;
    if (!map_output_form(&call->inference, node, position, shapes, (int64_t)results->count,
                         &form) ||
        !inference_set_shape(&call->inference, node, position, &form.output))
        return false;
    Array output = call_output(call, node, position);
    LIST_EACH (stretch, form.stretches) {
        const Held *result = &results->items[stretch->position];
        if (output.address &&
            !copy_stretch(call, array_of(result->buffer, result->fact.tensor.dtype), output,
                          stretch))
            return false;
        hand_over(call, *result, NO_VALUE);
    }
    return true;
}

bool run_map(Call *call, const Step *step, PlanRunner *run_plan) {
    const Node *node = step->chain.nodes[0];
    const Graph *body = node_body(node);
    Arena *arena = call->inference.arena;
    MapForm form;
    if (!map_form(&call->inference, node, &form))
        return false;
    Held *carried = ARENA_NEW(arena, Held, form.carried);
    HeldList *results = ARENA_NEW(arena, HeldList, node->outputs.count);
    for (size_t i = 0; i < form.carried; i++)
        carried[i] = hold(call, node_input(node, i));
    for (int64_t trip = 0; trip < form.steps; trip++) {
        for (size_t i = 0; i < node->inputs.count; i++) {
            if (i < form.carried)
                hand_over(call, carried[i], body->inputs.items[i]);
            else if (!feed_slice(call, node, i, trip))
                return false;
        }
        if (!run_plan(call, &step->branches[true]))
            return false;
        for (size_t i = 0; i < node->outputs.count; i++) {
            Held result = hold(call, body->outputs.items[i]);
            if (i < form.carried)
                carried[i] = result;
            else
                LIST_PUSH(arena, results[i], result);
        }
        release_graph(call, body);
    }
    for (size_t i = 0; i < node->outputs.count; i++) {
        if (i < form.carried)
            hand_over(call, carried[i], node_output(node, i));
        else if (!collect(call, node, i, &results[i]))
            return false;
    }
    return !call->failed;
}
