/* Operators that take a part of a tensor, repeat it or pad it. */
#include "reference/ops.h"

void move_strided(Evaluation *evaluation, const Node *node, const StridedForm *form,
                  size_t position) {
    const BallTensor *input = evaluation_input(evaluation, node, 0);
    BallTensor *output = evaluation_new_moved(evaluation, node, position);
    Walk walk = walk_strided(&form->view, form->strides);
    int64_t count = shape_count(&output->shape);
    for (int64_t i = 0; i < count; i++, walk_next(&walk))
        ball_tensor_move(output, i, input, form->start + walk.offset[0]);
}

bool evaluate_strided(Evaluation *evaluation, const Node *node) {
    StridedForm form;
    if (!reference_op(node->op)->strided_form(&evaluation->inference, node, &form))
        return false;
    move_strided(evaluation, node, &form, 0);
    return true;
}

bool evaluate_split(Evaluation *evaluation, const Node *node) {
    int axis = split_axis_of(&evaluation->inference, node);
    StridedForm form = {0};
    shape_strides(inference_shape(&evaluation->inference, node, 0), form.strides);
    for (size_t position = 0; position < node->outputs.count; position++) {
        form.view = evaluation->inference.facts[node_output(node, position)].tensor.shape;
        move_strided(evaluation, node, &form, position);
        form.start += form.view.dims[axis] * form.strides[axis];
    }
    return true;
}

/* The input position that a padded one takes, or -1 for the constant. */
static int64_t padded_source(PadMode mode, int64_t position, int64_t extent) {
    if (position >= 0 && position < extent)
        return position;
    if (mode == PAD_CONSTANT)
        return -1;
    if (mode == PAD_EDGE)
        return position < 0 ? 0 : extent - 1;
    int64_t period = mode == PAD_WRAP ? extent : 2 * (extent - 1);
    int64_t phase = (position % period + period) % period;
    return phase < extent ? phase : period - phase;
}

bool evaluate_pad(Evaluation *evaluation, const Node *node) {
    PadForm form;
    if (!(node->op == OP_TILE ? tile_form : pad_form)(&evaluation->inference, node, &form))
        return false;
    const BallTensor *input = evaluation_input(evaluation, node, 0);
    BallTensor *output = evaluation_new_moved(evaluation, node, 0);
    const BallTensor *given = evaluation_input(evaluation, node, 2);
    Ball value = ball_of_attribute(node_float(node, "value", 0), output->format);
    /* The default is 0, which a type of nothing but exponents lacks. */
    if (output->dtype == DTYPE_FLOAT8_E8M0)
        value = BALL_UNDECIDED;
    BallTensor attribute = ball_tensor_scalar(&value);
    Walk walk = {.shape = output->shape};
    int64_t count = shape_count(&output->shape);
    for (int64_t i = 0; i < count; i++, walk_next(&walk)) {
        int64_t from = 0;
        for (int axis = 0; from >= 0 && axis < output->shape.rank; axis++) {
            int64_t source = padded_source(form.mode, walk.index[axis] - form.before[axis],
                                           input->shape.dims[axis]);
            from = source < 0 ? -1 : from * input->shape.dims[axis] + source;
        }
        if (from < 0)
            ball_tensor_move(output, i, given ? given : &attribute, 0);
        else
            ball_tensor_move(output, i, input, from);
    }
    return true;
}

bool evaluate_trilu(Evaluation *evaluation, const Node *node) {
    const BallTensor *input = evaluation_input(evaluation, node, 0);
    BallTensor *output = evaluation_new_moved(evaluation, node, 0);
    const BallTensor *given = evaluation_input(evaluation, node, 1);
    int64_t diagonal = given ? given->integers[0] : 0;
    bool upper = node_int(node, "upper", 1) != 0;
    const int64_t *matrix = output->shape.dims + output->shape.rank - 2;
    int64_t count = shape_count(&output->shape);
    for (int64_t i = 0; i < count; i++) {
        int64_t own = i % matrix[1] - i / matrix[1] % matrix[0];
        if (given && !ball_is_decided(given->balls[0]))
            ball_tensor_set_undecided(output, i);
        else if (upper ? own >= diagonal : own <= diagonal)
            ball_tensor_move(output, i, input, i);
        else
            ball_tensor_set_exact(output, i, 0);
    }
    return true;
}
