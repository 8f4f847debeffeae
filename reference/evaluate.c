#include "graph/ops/control.h"
#include "reference/ops.h"

static const Evaluator evaluators[OP_COUNT] = {
    [OP_ADD] = evaluate_add,
    [OP_SUB] = evaluate_sub,
    [OP_MUL] = evaluate_mul,
    [OP_DIV] = evaluate_div,
    [OP_SQRT] = evaluate_sqrt,
    [OP_RELU] = evaluate_relu,
    [OP_SIGMOID] = evaluate_sigmoid,
    [OP_TANH] = evaluate_tanh,
    [OP_CLIP] = evaluate_clip,
    [OP_CAST] = evaluate_cast,
    [OP_CONSTANT] = evaluate_constant,
    [OP_IDENTITY] = evaluate_same_elements,
    [OP_MATMUL] = evaluate_matmul,
    [OP_GEMM] = evaluate_matmul,
    [OP_SOFTMAX] = evaluate_softmax,
    [OP_REDUCE_MEAN] = evaluate_reduce_mean,
    [OP_REDUCE_SUM] = evaluate_reduce_sum,
    [OP_GROUP_NORM] = evaluate_norm,
    [OP_INSTANCE_NORM] = evaluate_norm,
    [OP_LAYER_NORM] = evaluate_norm,
    [OP_TRANSPOSE] = evaluate_transpose,
    [OP_RESHAPE] = evaluate_same_elements,
    [OP_CONCAT] = evaluate_concat,
    [OP_SHAPE] = evaluate_constant,
    [OP_RESIZE] = evaluate_resize,
};

/* A ball, and an integer or a magnitude. */
enum { BYTES_AN_ELEMENT = sizeof(Ball) + sizeof(double) };

static bool evaluate_graph(Evaluation *evaluation, const Graph *graph);

static void undo_rounding(BallTensor *value) {
    const Format *format = value->format;
    int64_t count = value->integers ? 0 : shape_count(&value->shape);
    for (Ball *ball = value->balls; count-- > 0; ball++) {
        if (isinf(ball->value))
            *ball = BALL_UNDECIDED;
        else if (ball_is_finite(*ball))
            ball->radius +=
                fabs(ball->value) * (format->storage_error + format->unit) + format->storage_step;
    }
}

const BallTensor *evaluation_value(const Evaluation *evaluation, ValueId id) {
    BallTensor *value = &evaluation->values[id];
    const Fact *fact = &evaluation->inference.facts[id];
    if (!value->balls && fact->known && fact->tensor.data) {
        *value = ball_tensor_exact(evaluation->inference.arena, &fact->tensor,
                                   evaluation->options.precision);
        if (evaluation->options.rounded && evaluation->options.rounded[id])
            undo_rounding(value);
    }
    return value->balls ? value : NULL;
}

const BallTensor *evaluation_input(const Evaluation *evaluation, const Node *node,
                                   size_t position) {
    ValueId id = node_input(node, position);
    return id == NO_VALUE ? NULL : evaluation_value(evaluation, id);
}

const Graph *evaluation_branch(const Evaluation *evaluation, const Node *node) {
    return node_branch(node, evaluation_input(evaluation, node, 0)->integers[0]);
}

BallTensor *evaluation_new_output(Evaluation *evaluation, const Node *node, size_t position) {
    ValueId id = node_output(node, position);
    if (id == NO_VALUE)
        return NULL;
    const Tensor *inferred = &evaluation->inference.facts[id].tensor;
    evaluation->values[id] = ball_tensor_new(
        evaluation->inference.arena, inferred->dtype,
        format_of(inferred->dtype, evaluation->options.precision), &inferred->shape);
    return &evaluation->values[id];
}

void evaluation_chain(Evaluation *evaluation, BallTensor *output, double roundings) {
    if (roundings == 0 || output->integers)
        return;
    output->magnitudes = arena_take(evaluation->inference.arena,
                                    (size_t)shape_count(&output->shape) * sizeof(double));
    output->roundings = roundings;
}

int evaluation_reading(Evaluation *evaluation) {
    int question = evaluation->questions++;
    return evaluation->options
        .readings[question < SEPARATE_QUESTIONS ? question : SEPARATE_QUESTIONS - 1];
}

/* A value that steers the graph must be exact: it has no radius to hide in. */
static bool settle(const Evaluation *evaluation, const Node *node, ValueId id) {
    const Inference *inference = &evaluation->inference;
    if (inference->facts[id].tensor.data)
        return true;
    const BallTensor *value = evaluation_value(evaluation, id);
    for (int64_t i = 0; i < shape_count(&value->shape); i++)
        if (value->balls[i].radius > 0)
            return FAIL(inference->status, STATUS_UNDECIDED,
                        "%s depends on %s, which rounding could change",
                        node_label(inference->model, node).text,
                        model_value(inference->model, id)->name);
    inference->facts[id].tensor = ball_tensor_values(inference->arena, value);
    return true;
}

static bool evaluate_if(Evaluation *evaluation, const Node *node) {
    const Inference *inference = &evaluation->inference;
    if (!if_check_condition(inference, node) || !settle(evaluation, node, node_input(node, 0)))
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

bool reference_evaluate_node(Evaluation *evaluation, const Node *node) {
    const Inference *inference = &evaluation->inference;
    if (node->op == OP_IF)
        return evaluate_if(evaluation, node);
    if (!evaluators[node->op])
        return FAIL(inference->status, STATUS_UNSUPPORTED, "the reference lacks %s",
                    node_op_name(node));
    for (size_t position = 0; position < node->inputs.count; position++) {
        ValueId id = node_input(node, position);
        if (node_input_steers_shape(node, position) && !settle(evaluation, node, id))
            return false;
    }
    if (!infer_shapes(inference, node))
        return false;
    int64_t elements = 0;
    LIST_EACH (output, node->outputs)
        if (*output != NO_VALUE)
            elements += tensor_count(&inference->facts[*output].tensor);
    if (elements == 0) {
        for (size_t position = 0; position < node->outputs.count; position++)
            evaluation_new_output(evaluation, node, position);
        return true;
    }
    if (!arena_admit(inference->arena, (size_t)elements, BYTES_AN_ELEMENT, inference->status) ||
        !evaluators[node->op](evaluation, node))
        return FAIL_IN(inference->status, "%s", node_label(inference->model, node).text);
    return true;
}

static bool evaluate_graph(Evaluation *evaluation, const Graph *graph) {
    LIST_EACH (node, graph->nodes)
        if (!reference_evaluate_node(evaluation, node))
            return false;
    return true;
}

bool reference_evaluate(const Model *model, const TensorList *inputs, ReferenceOptions options,
                        Arena *arena, Evaluation *evaluation, Status *status) {
    *evaluation = (Evaluation){inference_start(model, inputs, arena, status),
                               ARENA_NEW(arena, BallTensor, model->values.count), options};
    int64_t stored = 0;
    for (size_t id = 0; id < model->values.count; id++)
        if (evaluation->inference.facts[id].known)
            stored += tensor_count(&evaluation->inference.facts[id].tensor);
    return arena_admit(arena, (size_t)stored, BYTES_AN_ELEMENT, status) &&
           evaluate_graph(evaluation, &model->graph);
}
