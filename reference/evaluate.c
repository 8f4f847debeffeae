#include "reference/ops.h"
#include "reference/rewrites/record.h"

/* A ball, and an integer or a size. */
enum { BYTES_AN_ELEMENT = sizeof(Ball) + sizeof(double) };

/* The operations that one node may take, for each byte of the arena's limit. */
enum { WORK_A_BYTE = 16 };

static void undo_rounding(BallTensor *value) {
    const Format *format = value->format;
    int64_t count = value->integers ? 0 : shape_count(&value->shape);
    for (Ball *ball = value->balls; count-- > 0; ball++) {
        if (isinf(ball->value))
            *ball = ball->value < 0 ? ball_far_below(-format->largest) : BALL_UNDECIDED;
        else if (ball_is_finite(*ball))
            ball->radius +=
                fabs(ball->value) * (format->storage_error + format->unit) + format->storage_step;
    }
}

/* A mask of -inf still hides what it masks. */
static void open_specials(const Evaluation *evaluation, BallTensor *value) {
    if (!(evaluation->options.precision & ALLOWS_FINITE_MATH) || !value->balls || value->integers ||
        value->shape.parts)
        return;
    for (int64_t i = shape_count(&value->shape); i-- > 0;)
        if (!isfinite(value->balls[i].value))
            value->balls[i] = value->balls[i].value < 0 ? ball_far_below(-value->format->largest)
                                                        : BALL_UNDECIDED;
}

const BallTensor *evaluation_value(const Evaluation *evaluation, ValueId id) {
    BallTensor *value = &evaluation->values[id];
    const Fact *fact = &evaluation->inference.facts[id];
    if (!value->balls && fact->known && fact->tensor.data) {
        *value = ball_tensor_exact(evaluation->inference.arena, &fact->tensor,
                                   evaluation->options.precision);
        value->origin.steps[FROM_CONSTANTS] =
            model_value(evaluation->inference.model, id)->initializer != NULL;
        if (evaluation->options.rounded && evaluation->options.rounded[id])
            undo_rounding(value);
        open_specials(evaluation, value);
    }
    return value->balls ? value : NULL;
}

static bool is_constant(const Evaluation *evaluation, ValueId id) {
    return model_value(evaluation->inference.model, id)->initializer ||
           origin_has(&evaluation->values[id].origin, FROM_CONSTANTS);
}

const BallTensor *evaluation_weights(const Evaluation *evaluation, const Node *node,
                                     size_t position) {
    return dtype_is_float(node_input_dtype(evaluation->inference.model, node, position))
               ? evaluation_stored(evaluation, node, position)
               : evaluation_input(evaluation, node, position);
}

const BallTensor *evaluation_stored(const Evaluation *evaluation, const Node *node,
                                    size_t position) {
    ValueId id = node_input(node, position);
    if (id == NO_VALUE)
        return NULL;
    const Tensor *tensor = &evaluation->inference.facts[id].tensor;
    if (evaluation->values[id].balls || !tensor->data ||
        (evaluation->options.rounded && evaluation->options.rounded[id]))
        return evaluation_value(evaluation, id);
    BallTensor weights = {
        tensor->dtype, format_of(tensor->dtype, evaluation->options.precision), tensor->shape,
        .origin.steps[FROM_CONSTANTS] = is_constant(evaluation, id), .stored = tensor};
    return arena_copy(evaluation->inference.arena, &weights, sizeof weights);
}

const BallTensor *evaluation_input(const Evaluation *evaluation, const Node *node,
                                   size_t position) {
    ValueId id = node_input(node, position);
    return id == NO_VALUE ? NULL : evaluation_value(evaluation, id);
}

bool evaluation_admit(const Evaluation *evaluation, double elements) {
    /* A caller that limits the work need not limit the arena too. */
    double most = evaluation->options.most_work;
    if (most > 0 && elements * BYTES_AN_ELEMENT > most)
        return FAIL(evaluation->inference.status, STATUS_UNSUPPORTED, "needs too many elements");
    return arena_admit(evaluation->inference.arena, (size_t)fmin(elements, 0x1p56),
                       BYTES_AN_ELEMENT, evaluation->inference.status);
}

bool evaluation_afford(Evaluation *evaluation, double operations) {
    /* A Loop would else multiply the limit. */
    if (evaluation->iterations > 0)
        operations = evaluation->work_in_loops += operations;
    double most = evaluation->options.most_work > 0
                      ? evaluation->options.most_work
                      : WORK_A_BYTE * (double)evaluation->inference.arena->limit;
    return most == 0 || operations <= most ||
           FAIL(evaluation->inference.status, STATUS_UNSUPPORTED,
                "its %.3g operations are more than the reference takes on with this --memory",
                operations);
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

bool evaluation_shape_output(Evaluation *evaluation, const Node *node, size_t position, Shape shape,
                             BallTensor **output) {
    if (!inference_set_shape(&evaluation->inference, node, position, &shape) ||
        !evaluation_admit(evaluation, (double)shape_count(&shape)))
        return false;
    *output = evaluation_new_output(evaluation, node, position);
    return true;
}

BallTensor *evaluation_new_moved(Evaluation *evaluation, const Node *node, size_t position) {
    BallTensor *output = evaluation_new_output(evaluation, node, position);
    output->origin = origin_of_nothing();
    for (size_t operand = 0; operand < node->inputs.count; operand++)
        if (op_operand_has(node->op, operand, OPERAND_MOVED | OPERAND_MAY_MOVE) &&
            node_input(node, operand) != NO_VALUE)
            ball_tensor_join(output, evaluation_weights(evaluation, node, operand),
                             evaluation->inference.arena);
    return output;
}

void evaluation_record_sum(Evaluation *evaluation, BallTensor *output, double roundings) {
    if (!output->integers)
        origin_add(&output->origin, FROM_SUM, roundings, shape_count(&output->shape),
                   evaluation->inference.arena);
}

Operation evaluation_operation(const Evaluation *evaluation, OperationKind kind,
                               const BallTensor *left, const BallTensor *right,
                               const BallTensor *output) {
    Operation operation = {kind, output->format, {left}, {right}};
    if (!output->integers)
        operation_match(&operation, evaluation->options.rules_left_out);
    return operation;
}

void evaluation_widen_dots(const Evaluation *evaluation, const BallTensor *left,
                           const BallTensor *right, BallTensor *output) {
    Operation operation = evaluation_operation(evaluation, OPERATION_DOT, left, right, output);
    int64_t count = operation.rules ? shape_count(&output->shape) : 0;
    for (int64_t i = 0; i < count; i++)
        output->balls[i] = operation_widen(&operation, output->balls[i]);
}

int evaluation_reading(Evaluation *evaluation, Question question, int count) {
    int answer = evaluation->answers < SEPARATE_ANSWERS ? evaluation->answers : SEPARATE_ANSWERS;
    while (answer < evaluation->answers && evaluation->questions[answer] != question)
        answer++;
    evaluation->answers += answer == evaluation->answers;
    evaluation->questions[answer] = (uint8_t)question;
    evaluation->reading_counts[answer] = (uint8_t)count;
    int reading = evaluation->options.readings[answer];
    return reading < count ? reading : count - 1;
}

static bool hangs_on_rounding(const Inference *inference, const Node *node, ValueId id) {
    return FAIL(inference->status, STATUS_UNDECIDED,
                "%s depends on %s, which rounding could change",
                node_label(inference->model, node).text, model_value(inference->model, id)->name);
}

bool evaluation_settle(const Evaluation *evaluation, const Node *node, ValueId id) {
    const Inference *inference = &evaluation->inference;
    if (inference->facts[id].tensor.data)
        return true;
    const BallTensor *value = evaluation_value(evaluation, id);
    for (int64_t i = 0; i < shape_count(&value->shape); i++)
        if (value->balls[i].radius > 0)
            return hangs_on_rounding(inference, node, id);
    inference->facts[id].tensor = ball_tensor_values(inference->arena, value);
    return true;
}

/* A selector need not be exact, so inference is lent a tensor of which elements are not 0. */
static bool infer_selection(const Evaluation *evaluation, const Node *node, ValueId id) {
    const Inference *inference = &evaluation->inference;
    const BallTensor *value = evaluation_value(evaluation, id);
    Tensor selected = tensor_new(inference->arena, DTYPE_BOOL, &value->shape);
    for (int64_t i = tensor_count(&selected); i-- > 0;) {
        if (ball_sign_is_open(value->balls[i]))
            return hangs_on_rounding(inference, node, id);
        tensor_set_integer(&selected, i, value->balls[i].value != 0);
    }
    Tensor own = inference->facts[id].tensor;
    inference->facts[id].tensor = selected;
    bool inferred = infer_shapes(inference, node);
    inference->facts[id].tensor = own;
    return inferred;
}

static bool infer_outputs(const Evaluation *evaluation, const Node *node) {
    for (size_t position = 0; position < node->inputs.count; position++) {
        if (!node_input_steers_shape(node, position))
            continue;
        if (op_operand(node->op, position)->flags & OPERAND_SELECTS)
            return infer_selection(evaluation, node, node_input(node, position));
        if (!evaluation_settle(evaluation, node, node_input(node, position)))
            return false;
    }
    return infer_shapes(&evaluation->inference, node);
}

/* As a Min of one operand does, whose sizes are then shared too. */
static bool shares_elements(const Evaluation *evaluation, const Node *node) {
    return evaluation->values[node_output(node, 0)].balls ==
           evaluation_input(evaluation, node, 0)->balls;
}

static void record_clamps(const Evaluation *evaluation, const Node *node) {
    LIST_EACH (input, node->inputs)
        if (*input != NO_VALUE)
            record_clamp(evaluation_value(evaluation, *input),
                         &evaluation->values[node_output(node, 0)], evaluation->inference.arena);
}

/* An optimizer folds a node that reads only constants, and may then compute with its results. */
static void record_folding(const Evaluation *evaluation, const Node *node) {
    LIST_EACH (input, node->inputs)
        if (*input != NO_VALUE && !is_constant(evaluation, *input))
            return;
    LIST_EACH (output, node->outputs)
        if (*output != NO_VALUE)
            evaluation->values[*output].origin.steps[FROM_CONSTANTS] = 1;
}

/* The elements of the stored operands that a node will turn into balls. */
static double count_unconverted(const Evaluation *evaluation, const Node *node) {
    double count = 0;
    for (size_t position = 0; position < node->inputs.count; position++) {
        ValueId id = node_input(node, position);
        if (id == NO_VALUE || evaluation->values[id].balls)
            continue;
        const Tensor *tensor = &evaluation->inference.facts[id].tensor;
        const ReferenceOp *row = reference_op(node->op);
        if (position >= COUNT_OF(row->reads_weights) || !row->reads_weights[position] ||
            (row->locate && !dtype_is_float(tensor->dtype)))
            count += (double)tensor_count(tensor);
    }
    return count;
}

bool reference_evaluate_node(Evaluation *evaluation, const Node *node) {
    const Inference *inference = &evaluation->inference;
    const ReferenceOp *row = reference_op(node->op);
    if (row->sets_shapes)
        return row->evaluate(evaluation, node);
    if (!infer_outputs(evaluation, node))
        return false;
    if (op_has(node->op, TRAIT_SHAPED_BY_DATA))
        return row->evaluate(evaluation, node) ||
               FAIL_IN(inference->status, "%s", node_label(inference->model, node).text);
    int64_t elements = 0;
    LIST_EACH (output, node->outputs)
        if (*output != NO_VALUE)
            elements += tensor_count(&inference->facts[*output].tensor);
    /* Indices must be in range even where they select nothing. */
    if (elements == 0 && !row->locate) {
        for (size_t position = 0; position < node->outputs.count; position++)
            evaluation_new_output(evaluation, node, position);
        return true;
    }
    if (!evaluation_admit(evaluation, (double)elements + count_unconverted(evaluation, node)) ||
        !row->evaluate(evaluation, node))
        return FAIL_IN(inference->status, "%s", node_label(inference->model, node).text);
    LIST_EACH (output, node->outputs)
        if (*output != NO_VALUE)
            open_specials(evaluation, &evaluation->values[*output]);
    if (row->clamps && !shares_elements(evaluation, node))
        record_clamps(evaluation, node);
    if (op_operand_has(node->op, 0, OPERAND_MOVED | OPERAND_MAY_MOVE) ||
        op_operand_has(node->op, 1, OPERAND_MOVED))
        record_padding(&evaluation->values[node_output(node, 0)]);
    record_folding(evaluation, node);
    return true;
}

bool evaluate_graph(Evaluation *evaluation, const Graph *graph) {
    LIST_EACH (node, graph->nodes)
        if (!reference_evaluate_node(evaluation, node))
            return false;
    return true;
}

Evaluation evaluation_start(const Model *model, const TensorList *inputs, ReferenceOptions options,
                            Arena *arena, Status *status) {
    return (Evaluation){inference_start(model, inputs, arena, status),
                        ARENA_NEW(arena, BallTensor, model->values.count), options};
}

bool reference_evaluate(const Model *model, const TensorList *inputs, ReferenceOptions options,
                        Arena *arena, Evaluation *evaluation, Status *status) {
    *evaluation = evaluation_start(model, inputs, options, arena, status);
    return evaluate_graph(evaluation, &model->graph);
}
