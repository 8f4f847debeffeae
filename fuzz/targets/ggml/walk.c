#include "fuzz/targets/ggml/walk.h"

#include "fuzz/targets/ggml/device.h"
#include "fuzz/targets/ggml/ops/ops.h"
#include "graph/ops.h"

size_t walk_most_tensors(const Model *model, Arena *arena) {
    const size_t a_node = 256;
    const size_t an_operand = 32;
    size_t count = a_node + model->graph.outputs.count;
    NodeSites sites = graph_all_nodes(&model->graph, arena);
    LIST_EACH (site, sites)
        count += a_node + an_operand * (site->node->inputs.count + site->node->outputs.count);
    return count;
}

static bool take_branch(Lowering *lowering, const Node *node) {
    const Inference *inference = &lowering->inference;
    const Graph *taken = node_branch(node, tensor_integer(inference_input(inference, node, 0), 0));
    if (!walk_graph(lowering, taken))
        return false;
    for (size_t i = 0; i < node->outputs.count; i++) {
        if (node_output(node, i) == NO_VALUE)
            continue;
        inference->facts[node_output(node, i)] = inference->facts[taken->outputs.items[i]];
        lowering->operands[node_output(node, i)] = lowering->operands[taken->outputs.items[i]];
    }
    return true;
}

/* Returns whether an output is left to be computed. */
static bool settle_on_host(const Inference *inference, const Node *node) {
    ValueId first = node_output(node, 0);
    if (first != NO_VALUE && !dtype_is_float(inference->facts[first].tensor.dtype))
        infer_contents(inference, node);
    bool is_left = false;
    LIST_EACH (id, node->outputs) {
        Tensor *output = *id == NO_VALUE ? NULL : &inference->facts[*id].tensor;
        if (output && tensor_count(output) == 0)
            output->data = arena_take(inference->arena, 0);
        is_left |= output && !output->data;
    }
    return is_left;
}

/* Returns why the node cannot be lowered, or NULL. */
static const char *obstacle(const Lowering *lowering, const LoweredOp *op) {
    const char *wrong_type = "ggml computes only in float32, float16 and bfloat16";
    const Model *model = lowering->inference.model;
    const Node *node = lowering->node;
    if (!lowered_op_exists(lowering->ggml, op))
        return "ggml has no such operator";
    for (size_t i = 0; i < node->outputs.count; i++) {
        if (node_output(node, i) == NO_VALUE ? i == 0 : i > op->more_outputs)
            return "ggml does not give these outputs";
        if (node_output(node, i) != NO_VALUE &&
            !dtype_in(model_value(model, node_output(node, i))->dtype, GGML_DTYPES))
            return wrong_type;
    }
    if (!dtype_in(node_input_dtype(model, node, 0), GGML_DTYPES))
        return wrong_type;
    for (size_t i = 0; i < node->inputs.count; i++) {
        const Tensor *input = inference_input(&lowering->inference, node, i);
        if (!input || !dtype_is_float(input->dtype) || node_input_steers_shape(node, i))
            continue;
        if (!dtype_in(input->dtype, GGML_DTYPES))
            return wrong_type;
        if (tensor_count(input) == 0 && !(op->may_be_empty >> (i < 31 ? i : 31) & 1))
            return "ggml has no empty operands";
    }
    return NULL;
}

/* The first tensor after `marker` that the back end does not support, or NULL. */
static Operand *find_unsupported(const Lowering *lowering, Operand *marker) {
    const GgmlFunctions *ggml = lowering->ggml;
    do
        marker = ggml->get_next_tensor(lowering->context, marker);
    while (marker && ggml->backend_supports_op(lowering->backend, marker));
    return marker;
}

static bool lower(Lowering *lowering, const LoweredOp *op) {
    Operand *unsupported = NULL;
    for (lowering->care = CARE_NONE; lowering->care <= CARE_PLAINEST; lowering->care++) {
        Operand *marker = GGML(new_tensor_4d, TYPE_F32, 1, 1, 1, 1);
        Operand *result = op->lower(lowering, op);
        if (!result)
            return false;
        if (result->ne[0] * result->ne[1] * result->ne[2] * result->ne[3] !=
            shape_count(output_shape(lowering, 0)))
            return refuse(lowering, "ggml sizes the result in another way");
        set_output(lowering, 0, result);
        unsupported = find_unsupported(lowering, marker);
        if (!unsupported)
            return true;
    }
    return refuse(
        lowering,
        phrase("the back end does not support this %s", lowering->ggml->op_desc(unsupported)).text);
}

static bool holds_container(const Model *model, const ValueIds *ids) {
    LIST_EACH (id, *ids)
        if (*id != NO_VALUE && model_value(model, *id)->container)
            return true;
    return false;
}

static bool walk_node(Lowering *lowering, const Node *node) {
    const Inference *inference = &lowering->inference;
    lowering->node = node;
    if (op_has(node->op, TRAIT_BRANCHES))
        return take_branch(lowering, node);
    if (op_has(node->op, TRAITS_CONTROL | TRAIT_SHAPED_BY_DATA) ||
        holds_container(inference->model, &node->inputs) ||
        holds_container(inference->model, &node->outputs))
        return refuse(lowering, "ggml has no such operator");
    for (size_t i = 0; i < node->inputs.count; i++)
        if (node_input_steers_shape(node, i) && !host_input(lowering, i))
            return false;
    if (!infer_shapes(inference, node))
        return false;
    if (op_has(node->op, TRAIT_PASSES_ON) && node_output(node, 0) != NO_VALUE) {
        inference->facts[node_output(node, 0)] = inference->facts[node_input(node, 0)];
        lowering->operands[node_output(node, 0)] = lowering->operands[node_input(node, 0)];
        return true;
    }
    if (!settle_on_host(inference, node))
        return true;
    const LoweredOp *op = &lowered_ops[node->op];
    const char *why_not = obstacle(lowering, op);
    return why_not ? refuse(lowering, why_not) != NULL : lower(lowering, op);
}

bool walk_graph(Lowering *lowering, const Graph *graph) {
    LIST_EACH (node, graph->nodes)
        if (!walk_node(lowering, node))
            return false;
    return true;
}
