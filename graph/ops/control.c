#include "graph/ops/control.h"

const AttributeSpec if_attributes[] = {
    {"then_branch", ATTRIBUTE_GRAPH, .required = true},
    {"else_branch", ATTRIBUTE_GRAPH, .required = true},
    {NULL},
};

bool type_if(Model *model, const Node *node, Status *status) {
    const Graph *then_branch = node_branch(node, true);
    const Graph *else_branch = node_branch(node, false);
    if (then_branch->inputs.count > 0 || else_branch->inputs.count > 0)
        return FAIL(status, STATUS_INVALID, "a branch cannot have inputs");
    if (then_branch->outputs.count != node->outputs.count ||
        else_branch->outputs.count != node->outputs.count)
        return FAIL(status, STATUS_INVALID, "has %zu outputs, and its branches %zu and %zu",
                    node->outputs.count, then_branch->outputs.count, else_branch->outputs.count);
    for (size_t i = 0; i < node->outputs.count; i++) {
        DType first = model_value(model, then_branch->outputs.items[i])->dtype;
        DType second = model_value(model, else_branch->outputs.items[i])->dtype;
        if (first != second)
            return FAIL(status, STATUS_INVALID, "its branches give output %zu the types %s and %s",
                        i, dtype_name(first), dtype_name(second));
        if (node_output(node, i) != NO_VALUE)
            model_value(model, node_output(node, i))->dtype = first;
    }
    return true;
}

bool if_check_condition(const Inference *inference, const Node *node) {
    const Tensor *condition = inference_input(inference, node, 0);
    if (tensor_count(condition) != 1)
        return INFER_FAIL(inference, "the condition must have one element, not the shape %s",
                          shape_text(&condition->shape).text);
    return true;
}

static Fact common_fact(Fact first, const Fact *second) {
    first.known =
        first.known && second->known && shape_equal(&first.tensor.shape, &second->tensor.shape);
    first.tensor.data = NULL;
    return first;
}

bool infer_if(const Inference *inference, const Node *node) {
    if (!if_check_condition(inference, node))
        return false;
    /* A branch may be unable to run at these shapes, so long as it is not the one taken. */
    bool can_run[2];
    const Tensor *condition = inference_input(inference, node, 0);
    bool last = condition->data ? tensor_integer(condition, 0) : true;
    can_run[!last] = infer_graph(inference, node_branch(node, !last)) && !condition->data;
    can_run[last] = infer_graph(inference, node_branch(node, last));
    if (!can_run[false] && !can_run[true])
        return false;
    const ValueId *likely = node_branch(node, can_run[true])->outputs.items;
    const ValueId *other = node_branch(node, !can_run[true])->outputs.items;
    for (size_t i = 0; i < node->outputs.count; i++) {
        Fact fact = inference->facts[likely[i]];
        if (can_run[false] && can_run[true])
            fact = common_fact(fact, &inference->facts[other[i]]);
        if (node_output(node, i) != NO_VALUE)
            inference->facts[node_output(node, i)] = fact;
    }
    return true;
}
