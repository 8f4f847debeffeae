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

/* An empty optional can get past the types, since a Loop may carry it as what it would hold. */
static bool containers_fit(const Inference *inference, const Node *node) {
    for (size_t position = 0; position < node->inputs.count; position++) {
        const Tensor *input = inference_input(inference, node, position);
        unsigned flags = op_operand(node->op, position)->flags;
        if (input && !(flags & OPERAND_ANY_CONTAINER) &&
            (shape_is_absent(&input->shape) || !input->shape.parts != !(flags & OPERAND_SEQUENCE)))
            return INFER_FAIL(inference, "its input %s cannot be %s",
                              op_operand(node->op, position)->name, tensor_type_text(input).text);
    }
    return true;
}

bool infer_shapes(const Inference *inference, const Node *node) {
    LIST_EACH (output, node->outputs)
        if (*output != NO_VALUE)
            inference->facts[*output].known = false;
    if (operands_known(inference, node) &&
        !(containers_fit(inference, node) && op_schema(node->op)->infer(inference, node)))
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

void inference_note_refusable(const Inference *inference) {
    if (inference->refusable)
        ++*inference->refusable;
}

bool infer_graph(const Inference *inference, const Graph *graph) {
    LIST_EACH (node, graph->nodes) {
        if (!infer_shapes(inference, node)) {
            if (inference->status->code != STATUS_UNDECIDED)
                return false;
            inference_note_refusable(inference);
        }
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
            for (size_t k = 0; k < node->outputs.count && k < attribute->graph->outputs.count; k++)
                if (node->outputs.items[k] != NO_VALUE && marks[node->outputs.items[k]])
                    marks[attribute->graph->outputs.items[k]] = true;
            mark_shape_values(attribute->graph, marks);
        }
        if (node->op == OP_UNKNOWN)
            continue;
        bool passes_on = op_schema(node->op)->fold && marks[node->outputs.items[0]];
        for (size_t position = 0; position < node->inputs.count; position++) {
            ValueId id = node->inputs.items[position];
            unsigned flags = op_operand(node->op, position)->flags;
            if (id != NO_VALUE &&
                (passes_on || (flags & OPERAND_SHAPE && !(flags & OPERAND_SELECTS))))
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

const Shape *inference_shape(const Inference *inference, const Node *node, size_t position) {
    return &inference->facts[node->inputs.items[position]].tensor.shape;
}

const Tensor *inference_operand(const Inference *inference, const Node *node, size_t position) {
    const Tensor *input = inference_input(inference, node, position);
    return input ? input : node_tensor(node, op_operand(node->op, position)->name);
}

bool inference_expect_shape(const Inference *inference, const Node *node, size_t position,
                            Shape expected) {
    const Tensor *input = inference_input(inference, node, position);
    return !input || shape_equal(&input->shape, &expected) ||
           INFER_FAIL(inference, "%s must have the shape %s, not %s",
                      op_operand(node->op, position)->name, shape_text(&expected).text,
                      shape_text(&input->shape).text);
}

bool inference_expect_scalar(const Inference *inference, const Node *node, size_t position) {
    const Tensor *input = inference_input(inference, node, position);
    return !input || (tensor_count(input) == 1 && input->shape.rank <= 1) ||
           INFER_FAIL(inference, "%s must be a scalar, not %s",
                      op_operand(node->op, position)->name, shape_text(&input->shape).text);
}

bool inference_expect_rank(const Inference *inference, const Node *node, size_t position, int least,
                           int most) {
    if (node_input(node, position) == NO_VALUE)
        return true;
    int rank = inference_shape(inference, node, position)->rank;
    return (rank >= least && rank <= most) ||
           INFER_FAIL(inference, "%s has rank %d, and must have %s %d",
                      op_operand(node->op, position)->name, rank,
                      rank < least ? "at least" : "at most", rank < least ? least : most);
}

bool inference_append(const Inference *inference, Shape *shape, const int64_t *extents,
                      int64_t count) {
    if (shape->rank + count > MAX_RANK)
        return INFER_FAIL(inference, "rank %" PRId64 " is past the limit of %d",
                          shape->rank + count, MAX_RANK);
    for (int64_t i = 0; i < count; i++)
        shape->dims[shape->rank++] = extents[i];
    return true;
}

bool inference_mark_axes(const Inference *inference, const Tensor *axes, int rank,
                         bool marks[MAX_RANK]) {
    int listed[MAX_RANK] = {0};
    if (!inference_axes(inference, axes, rank, listed))
        return false;
    for (int64_t i = 0; i < tensor_count(axes); i++)
        marks[listed[i]] = true;
    return true;
}

bool inference_insert_axis(const Inference *inference, Shape *shape, int axis, int64_t extent) {
    Shape old = *shape;
    shape->rank = axis;
    return inference_append(inference, shape, &extent, 1) &&
           inference_append(inference, shape, old.dims + axis, old.rank - axis);
}

static bool lies_within(const Inference *inference, const char *name, int64_t value, int64_t least,
                        int64_t most) {
    return (value >= least && value <= most) ||
           INFER_FAIL(inference, "%s is %" PRId64 ", and must be from %" PRId64 " to %" PRId64,
                      name, value, least, most);
}

bool inference_read_integer(const Inference *inference, const Node *node, size_t position,
                            int64_t least, int64_t most, int64_t *value) {
    const Tensor *given = inference_input(inference, node, position);
    if (!inference_expect_scalar(inference, node, position))
        return false;
    *value = given ? tensor_integer(given, 0) : *value;
    return lies_within(inference, op_operand(node->op, position)->name, *value, least, most);
}

bool inference_read_attribute(const Inference *inference, const Node *node, const char *name,
                              int64_t least, int64_t most, int64_t *value) {
    *value = node_int(node, name, *value);
    return lies_within(inference, name, *value, least, most);
}
