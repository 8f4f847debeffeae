#include "graph/ops/control.h"

const AttributeSpec if_attributes[] = {
    {"then_branch", ATTRIBUTE_GRAPH, .required = true},
    {"else_branch", ATTRIBUTE_GRAPH, .required = true},
    {NULL},
};

bool type_passed_on(Model *model, const Node *node, size_t position, ValueId source,
                    Status *status) {
    const Value *value = model_value(model, source);
    node_set_output_dtype(model, node, position, value->dtype);
    node_set_output_container(model, node, position, value->container);
    return dtype_in(value->dtype, op_dtypes(node->op, model->opset)) ||
           FAIL(status, STATUS_INVALID, "cannot give the type %s at opset %d",
                dtype_name(value->dtype), model->opset);
}

bool values_have_one_type(const Value *first, const Value *second) {
    return first->dtype == second->dtype &&
           !((first->container ^ second->container) & CONTAINER_SEQUENCE);
}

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
        const Value *first = model_value(model, then_branch->outputs.items[i]);
        const Value *second = model_value(model, else_branch->outputs.items[i]);
        if (!values_have_one_type(first, second))
            return FAIL(status, STATUS_INVALID, "its branches give output %zu the types %s and %s",
                        i, dtype_name(first->dtype), dtype_name(second->dtype));
        const Graph *wider = second->container > first->container ? else_branch : then_branch;
        if (!type_passed_on(model, node, i, wider->outputs.items[i], status))
            return false;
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

/* ONNX's checker refuses these whichever is taken. Before opset 11, the shapes must be equal. */
static bool branches_clash(const Inference *inference, const Node *node) {
    for (size_t i = 0; i < node->outputs.count; i++) {
        const Fact *first = &inference->facts[node_branch(node, true)->outputs.items[i]];
        const Fact *second = &inference->facts[node_branch(node, false)->outputs.items[i]];
        if (first->known && second->known &&
            (inference->model->opset < 11
                 ? !shape_equal(&first->tensor.shape, &second->tensor.shape)
                 : first->tensor.shape.rank != second->tensor.shape.rank))
            return true;
    }
    return false;
}

bool infer_if(const Inference *inference, const Node *node) {
    if (!if_check_condition(inference, node))
        return false;
    /* A branch may be unable to run at these shapes, so long as it is not the one taken. */
    bool can_run[2];
    const Tensor *condition = inference_input(inference, node, 0);
    bool last = condition->data ? tensor_integer(condition, 0) : true;
    can_run[!last] = infer_graph(inference, node_branch(node, !last));
    can_run[last] = infer_graph(inference, node_branch(node, last));
    if (!can_run[false] || !can_run[true] || branches_clash(inference, node))
        inference_note_refusable(inference);
    can_run[!last] &= !condition->data;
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

const AttributeSpec loop_attributes[] = {{"body", ATTRIBUTE_GRAPH, .required = true}, {NULL}};

Value loop_body_input(const Model *model, const Node *node, size_t position) {
    if (position < LOOP_OWN_INPUTS)
        return (Value){.dtype = position == 0 ? DTYPE_INT64 : DTYPE_BOOL};
    return (Value){.dtype = node_input_dtype(model, node, position),
                   .container = node_input_container(model, node, position)};
}

bool type_loop(Model *model, const Node *node, Status *status) {
    const Graph *body = node_body(node);
    size_t inputs = node->inputs.count > LOOP_OWN_INPUTS ? node->inputs.count : LOOP_OWN_INPUTS;
    if (body->inputs.count != inputs || body->outputs.count != node->outputs.count + 1 ||
        body->outputs.count + 1 < inputs)
        return FAIL(status, STATUS_INVALID,
                    "has %zu inputs and %zu outputs, and its body %zu and %zu", inputs,
                    node->outputs.count, body->inputs.count, body->outputs.count);
    for (size_t i = 0; i < inputs; i++) {
        Value given = loop_body_input(model, node, i);
        if (!values_have_one_type(model_value(model, body->inputs.items[i]), &given) ||
            (i > 0 &&
             !values_have_one_type(model_value(model, body->outputs.items[i - 1]), &given)))
            return FAIL(status, STATUS_INVALID, "its body must keep input %zu in the type %s", i,
                        dtype_name(given.dtype));
    }
    for (size_t i = 0; i < node->outputs.count; i++) {
        if (i >= loop_carried_count(node) &&
            model_value(model, body->outputs.items[i + 1])->container)
            return FAIL(status, STATUS_INVALID, "can scan only tensors");
        if (!type_passed_on(model, node, i, body->outputs.items[i + 1], status))
            return false;
    }
    return true;
}

bool loop_check_operands(const Inference *inference, const Node *node) {
    return inference_expect_scalar(inference, node, 0) &&
           inference_expect_scalar(inference, node, 1);
}

/* Returns whether the body gave every carried value the shape that it got. */
static bool carries_shapes(const Inference *inference, const Graph *body) {
    for (size_t i = LOOP_OWN_INPUTS; i < body->inputs.count; i++)
        if (!common_fact(inference->facts[body->inputs.items[i]],
                         &inference->facts[body->outputs.items[i - 1]])
                 .known)
            return false;
    return true;
}

void forget_body(const Inference *inference, const Graph *body, size_t first_input) {
    for (size_t i = first_input; i < body->inputs.count; i++)
        inference->facts[body->inputs.items[i]].known = false;
    NodeSites sites = graph_all_nodes(body, inference->arena);
    LIST_EACH (site, sites)
        LIST_EACH (id, site->node->outputs)
            if (*id != NO_VALUE)
                inference->facts[*id] = (Fact){0};
}

bool infer_loop(const Inference *inference, const Node *node) {
    if (!loop_check_operands(inference, node))
        return false;
    /* Before opset 11, ONNX's checker wants a value to be carried. */
    if (inference->model->opset < 11 && loop_carried_count(node) == 0)
        inference_note_refusable(inference);
    const Graph *body = node_body(node);
    const Tensor *count = inference_input(inference, node, 0);
    const Tensor *condition = inference_input(inference, node, 1);
    for (size_t i = 0; i < body->inputs.count; i++) {
        Fact fact = {true, {model_value(inference->model, body->inputs.items[i])->dtype}};
        if (i >= LOOP_OWN_INPUTS)
            fact.tensor.shape = *inference_shape(inference, node, i);
        inference->facts[body->inputs.items[i]] = fact;
    }
    int64_t trips = count && count->data ? tensor_integer(count, 0) : -1;
    bool never_runs = (count && count->data && trips <= 0) ||
                      (condition && condition->data && !tensor_integer(condition, 0));
    bool can_run = infer_graph(inference, body);
    if (!can_run)
        inference_note_refusable(inference);
    if (!can_run || !carries_shapes(inference, body)) {
        forget_body(inference, body, LOOP_OWN_INPUTS);
        return can_run || never_runs;
    }
    for (size_t i = 0; i < node->outputs.count; i++) {
        const Fact *each = &inference->facts[body->outputs.items[i + 1]];
        bool scans = i >= loop_carried_count(node);
        if (!each->known || (scans && (condition || trips <= 0)))
            continue;
        Shape shape = {scans, {trips}, each->tensor.shape.parts};
        if (!inference_append(inference, &shape, each->tensor.shape.dims,
                              each->tensor.shape.rank) ||
            !inference_set_shape(inference, node, i, &shape))
            return false;
    }
    return true;
}
