#include "graph/infer.h"

#include <inttypes.h>

#include "graph/ops.h"

Inference inference_start(const Model *model, const TensorList *inputs, Arena *arena,
                          Status *status) {
    Fact *facts = ARENA_NEW(arena, Fact, model->values.count);
    for (size_t id = 0; id < model->values.count; id++)
        if (model->values.items[id].initializer)
            facts[id] = (Fact){true, *model->values.items[id].initializer};
    for (size_t i = 0; i < inputs->count; i++)
        facts[model->graph.inputs.items[i]] = (Fact){true, inputs->items[i]};
    return (Inference){model, facts, arena, status, NULL};
}

static bool operands_known(const Inference *inference, const Node *node) {
    for (size_t position = 0; position < node->inputs.count; position++) {
        ValueId id = node->inputs.items[position];
        if (id == NO_VALUE)
            continue;
        const Fact *fact = &inference->facts[id];
        if (!fact->known || (node_input_steers_shape(node, position) && !fact->tensor.data))
            return false;
    }
    return true;
}

bool infer_shapes(const Inference *inference, const Node *node) {
    LIST_EACH (output, node->outputs)
        if (*output != NO_VALUE)
            inference->facts[*output].known = false;
    if (operands_known(inference, node) && !op_schema(node->op)->infer(inference, node))
        return FAIL_IN(inference->status, "%s", node_label(inference->model, node).text);
    return true;
}

void infer_contents(const Inference *inference, const Node *node) {
    const OpSchema *schema = op_schema(node->op);
    if (!schema->fold)
        return;
    const Fact *output = &inference->facts[node->outputs.items[0]];
    if (!output->known || tensor_count(&output->tensor) > MAX_FOLDED_ELEMENTS)
        return;
    LIST_EACH (input, node->inputs)
        if (*input != NO_VALUE && !inference->facts[*input].tensor.data)
            return;
    schema->fold(inference, node);
}

bool infer_graph(const Inference *inference, const Graph *graph) {
    LIST_EACH (node, graph->nodes) {
        if (!infer_shapes(inference, node) && inference->status->code != STATUS_UNDECIDED)
            return false;
        infer_contents(inference, node);
        if (inference->nodes_done)
            ++*inference->nodes_done;
    }
    return true;
}

static void mark_shape_values(const Graph *graph, bool *marks) {
    for (size_t i = graph->nodes.count; i-- > 0;) {
        const Node *node = &graph->nodes.items[i];
        LIST_EACH (attribute, node->attributes) {
            if (!attribute->graph)
                continue;
            for (size_t k = 0; k < node->outputs.count; k++)
                if (node->outputs.items[k] != NO_VALUE && marks[node->outputs.items[k]])
                    marks[attribute->graph->outputs.items[k]] = true;
            mark_shape_values(attribute->graph, marks);
        }
        bool passes_on = op_schema(node->op)->fold && marks[node->outputs.items[0]];
        for (size_t position = 0; position < node->inputs.count; position++) {
            ValueId id = node->inputs.items[position];
            if (id != NO_VALUE && (passes_on || node_input_steers_shape(node, position)))
                marks[id] = true;
        }
    }
}

bool *model_shape_values(const Model *model, Arena *arena) {
    bool *marks = ARENA_NEW(arena, bool, model->values.count);
    mark_shape_values(&model->graph, marks);
    return marks;
}

const Tensor *inference_input(const Inference *inference, const Node *node, size_t position) {
    ValueId id = node_input(node, position);
    return id == NO_VALUE ? NULL : &inference->facts[id].tensor;
}

bool inference_set_shape(const Inference *inference, const Node *node, size_t position,
                         const Shape *shape) {
    ValueId id = node_output(node, position);
    if (id == NO_VALUE)
        return true;
    if (!shape_check(shape, inference->status))
        return false;
    inference->facts[id] = (Fact){true, {model_value(inference->model, id)->dtype, *shape, NULL}};
    return true;
}

Tensor *inference_new_contents(const Inference *inference, const Node *node) {
    Tensor *output = &inference->facts[node->outputs.items[0]].tensor;
    output->data = arena_zeroed(inference->arena, tensor_bytes(output));
    return output;
}

bool inference_axis(const Inference *inference, int64_t axis, int rank, int *result) {
    if (axis < -rank || axis >= rank)
        return INFER_FAIL(inference, "axis %" PRId64 " is out of range for rank %d", axis, rank);
    *result = (int)(axis < 0 ? axis + rank : axis);
    return true;
}

bool inference_axes(const Inference *inference, const Tensor *axes, int rank,
                    int result[MAX_RANK]) {
    bool seen[MAX_RANK] = {false};
    for (int64_t i = 0; i < tensor_count(axes); i++) {
        int axis;
        if (!inference_axis(inference, tensor_integer(axes, i), rank, &axis))
            return false;
        if (seen[axis])
            return INFER_FAIL(inference, "axis %d is named twice", axis);
        seen[axis] = true;
        result[i] = axis;
    }
    return true;
}
