#include "reference/ops/unfused.h"

#include "graph/check/model_check.h"
#include "reference/ops.h"

/* More than any definition has. */
enum { MOST_VALUES = 96 };

bool evaluate_unfused(Evaluation *evaluation, const Node *node) {
    Arena *arena = evaluation->inference.arena;
    Unfused unfused = {node, evaluation, *evaluation, {NEWEST_OPSET}, arena};
    unfused.inner.inference =
        (Inference){&unfused.model, arena_take(arena, MOST_VALUES * sizeof(Fact)), arena,
                    evaluation->inference.status};
    unfused.inner.values = arena_take(arena, MOST_VALUES * sizeof(BallTensor));
    unfused.inner.options.rounded = NULL;
    reference_op(node->op)->define(&unfused);
    /* What it counted and asked goes on. */
    Evaluation after = unfused.inner;
    after.inference = evaluation->inference;
    after.values = evaluation->values;
    after.options = evaluation->options;
    *evaluation = after;
    return !unfused.failed;
}

static ValueId add_value(Unfused *unfused, Fact fact, BallTensor value) {
    if (unfused->model.values.count == MOST_VALUES)
        unfused->failed = !FAIL(unfused->inner.inference.status, STATUS_UNSUPPORTED,
                                "its definition is too long");
    if (unfused->failed)
        return NO_VALUE;
    ValueId id = model_add_value(&unfused->model, unfused->arena, "within it", fact.tensor.dtype);
    unfused->inner.inference.facts[id] = fact;
    unfused->inner.values[id] = value;
    return id;
}

ValueId unfused_value(Unfused *unfused, const BallTensor *value) {
    return add_value(unfused, (Fact){true, {value->dtype, value->shape}}, *value);
}

ValueId unfused_input(Unfused *unfused, size_t position) {
    const Evaluation *outer = unfused->outer;
    ValueId given = node_input(unfused->fused, position);
    if (given == NO_VALUE)
        return NO_VALUE;
    /* Other weights become balls only if a node needs them so. */
    if (outer->options.rounded && outer->options.rounded[given])
        evaluation_value(outer, given);
    ValueId id = add_value(unfused, outer->inference.facts[given], outer->values[given]);
    if (id != NO_VALUE)
        model_value(&unfused->model, id)->initializer =
            model_value(outer->inference.model, given)->initializer;
    return id;
}

void unfused_output(Unfused *unfused, size_t position, ValueId id) {
    ValueId output = node_output(unfused->fused, position);
    if (unfused->failed || output == NO_VALUE)
        return;
    const Tensor *inferred = &unfused->outer->inference.facts[output].tensor;
    id = unfused_reshape(unfused, unfused_cast(unfused, id, inferred->dtype), inferred->shape);
    if (id != NO_VALUE)
        unfused->outer->values[output] = *evaluation_value(&unfused->inner, id);
}

ValueId unfused_list(Unfused *unfused, const int64_t *integers, int count) {
    return add_value(unfused, (Fact){true, tensor_of_integers(unfused->arena, integers, count)},
                     (BallTensor){0});
}

ValueId unfused_scalar(Unfused *unfused, ValueId like, double value) {
    if (unfused->failed)
        return NO_VALUE;
    DType dtype = model_value(&unfused->model, like)->dtype;
    BallTensor scalar = ball_tensor_new(
        unfused->arena, dtype, format_of(dtype, unfused->inner.options.precision), &(Shape){0});
    scalar.balls[0] = ball_of_attribute(value, scalar.format);
    scalar.origin = origin_of_nothing();
    return unfused_value(unfused, &scalar);
}

ValueId unfused_add_output(Unfused *unfused, Node *node) {
    ValueId id = add_value(unfused, (Fact){0}, (BallTensor){0});
    LIST_PUSH(unfused->arena, node->outputs, id);
    return id;
}

Node unfused_draft(Unfused *unfused, OpKind op, const ValueId *inputs, size_t count) {
    while (count > 0 && inputs[count - 1] == NO_VALUE)
        count--;
    Node node = {
        op, .inputs = {arena_copy(unfused->arena, inputs, count * sizeof *inputs), count, count}};
    unfused_add_output(unfused, &node);
    return node;
}

void unfused_inherit(const Unfused *unfused, Node *node) {
    LIST_EACH (attribute, unfused->fused->attributes)
        if (op_attribute(node->op, attribute->name) && !node_attribute(node, attribute->name))
            LIST_PUSH(unfused->arena, node->attributes, *attribute);
}

ValueId unfused_emit(Unfused *unfused, Node node) {
    unfused->failed = unfused->failed ||
                      !node_check(&unfused->model, &node, unfused->inner.inference.status) ||
                      !reference_evaluate_node(&unfused->inner, &node);
    return unfused->failed ? NO_VALUE : node.outputs.items[0];
}

ValueId unfused_emit_inheriting(Unfused *unfused, Node node) {
    unfused_inherit(unfused, &node);
    return unfused_emit(unfused, node);
}

ValueId unfused_emit_with(Unfused *unfused, Node node, const char *name, int64_t value) {
    node_set_int(&node, unfused->arena, name, value);
    return unfused_emit(unfused, node);
}

ValueId unfused_cast(Unfused *unfused, ValueId id, DType dtype) {
    if (id == NO_VALUE || model_value(&unfused->model, id)->dtype == dtype)
        return id;
    return unfused_emit_with(unfused, UNFUSED_DRAFT(unfused, op_first_with(TRAIT_CONVERTS), id),
                             "to", dtype);
}

ValueId unfused_reshape(Unfused *unfused, ValueId id, Shape shape) {
    if (id == NO_VALUE || shape_equal(&unfused->inner.inference.facts[id].tensor.shape, &shape))
        return id;
    BallTensor reshaped = *evaluation_value(&unfused->inner, id);
    reshaped.shape = shape;
    return unfused_value(unfused, &reshaped);
}

ValueId unfused_transpose(Unfused *unfused, ValueId id, const int64_t *permutation, int rank) {
    if (id == NO_VALUE)
        return id;
    Node node = UNFUSED_DRAFT(unfused, OP_TRANSPOSE, id);
    node_set_ints(&node, unfused->arena, "perm", permutation, rank);
    return unfused_emit(unfused, node);
}

ValueId unfused_slice(Unfused *unfused, ValueId id, int axis, int64_t first, int64_t length) {
    if (id == NO_VALUE)
        return id;
    return APPLY(unfused, OP_SLICE, id, unfused_list(unfused, &first, 1),
                 unfused_list(unfused, &(int64_t){first + length}, 1),
                 unfused_list(unfused, &(int64_t){axis}, 1));
}

ValueId unfused_add(Unfused *unfused, ValueId id, ValueId optional) {
    return optional == NO_VALUE ? id : APPLY(unfused, OP_ADD, id, optional);
}
