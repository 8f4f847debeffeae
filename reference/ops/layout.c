/* Operators that move elements. They pass origins on, as runtimes rewrite across them. */
#include "graph/ops/layout.h"

#include "reference/ops.h"

/* Inference has the contents already. */
bool evaluate_constant(Evaluation *evaluation, const Node *node) {
    ValueId id = node_output(node, 0);
    evaluation->values[id] =
        ball_tensor_exact(evaluation->inference.arena, &evaluation->inference.facts[id].tensor,
                          evaluation->options.precision);
    evaluation->values[id].origin.steps[FROM_CONSTANTS] = 1;
    return true;
}

bool evaluate_same_elements(Evaluation *evaluation, const Node *node) {
    ValueId id = node_output(node, 0);
    evaluation->values[id] = *evaluation_input(evaluation, node, 0);
    evaluation->values[id].shape = evaluation->inference.facts[id].tensor.shape;
    return true;
}

bool evaluate_transpose(Evaluation *evaluation, const Node *node) {
    int permutation[MAX_RANK];
    if (!transpose_permutation(&evaluation->inference, node, permutation))
        return false;
    StridedForm form = {evaluation->inference.facts[node_output(node, 0)].tensor.shape};
    permuted_strides(inference_shape(&evaluation->inference, node, 0), permutation, form.strides);
    move_strided(evaluation, node, &form, 0);
    return true;
}

bool evaluate_concat(Evaluation *evaluation, const Node *node) {
    BallTensor *output = evaluation_new_moved(evaluation, node, 0);
    int axis = concat_axis(node, output->shape.rank);
    int64_t rows = shape_span(&output->shape, 0, axis);
    int64_t row_length = shape_span(&output->shape, axis, output->shape.rank);
    int64_t start = 0;
    for (size_t position = 0; position < node->inputs.count; position++) {
        const BallTensor *part = evaluation_input(evaluation, node, position);
        int64_t length = shape_span(&part->shape, axis, part->shape.rank);
        for (int64_t row = 0; row < rows; row++)
            for (int64_t i = 0; i < length; i++)
                ball_tensor_move(output, row * row_length + start + i, part, row * length + i);
        start += length;
    }
    return true;
}
