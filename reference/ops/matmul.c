/* MatMul and Gemm. */
#include "graph/ops/matmul.h"

#include "reference/ops.h"
#include "reference/sum.h"

/* A row of the left operand or a column of the right one. */
typedef struct {
    const BallTensor *tensor;
    int64_t start;
    int64_t step;
} Line;

/* What makes one output element. `bias.tensor` may be NULL. */
typedef struct {
    Line row;
    Line column;
    Line bias;
} Dot;

static void real_dot(const MatMulForm *form, const Dot *dot, BallTensor *output, int64_t element) {
    const Ball *row = dot->row.tensor->balls;
    const Ball *column = dot->column.tensor->balls;
    Sum sum = {0};
    for (int64_t k = 0; k < form->depth; k++)
        sum_add(&sum, row[dot->row.start + k * dot->row.step],
                column[dot->column.start + k * dot->column.step]);
    sum_round_factors(&sum, output->format);
    sum_scale_stored(&sum, form->alpha, output->format);
    if (dot->bias.tensor)
        sum_add_bias(&sum, dot->bias.tensor->balls[dot->bias.start], form->beta, output->format);
    sum_store(&sum, form->depth + (dot->bias.tensor != NULL), output, element);
}

static void integer_dot(const MatMulForm *form, const Dot *dot, BallTensor *output,
                        int64_t element) {
    IntegerSum sum = {0};
    for (int64_t k = 0; k < form->depth; k++) {
        int64_t at = dot->column.start + k * dot->column.step;
        sum.undecided |= !ball_is_decided(dot->column.tensor->balls[at]);
        integer_sum_add(&sum, dot->row.tensor, dot->row.start + k * dot->row.step,
                        ball_tensor_integer(dot->column.tensor, at));
    }
    integer_sum_scale(&sum, form->alpha);
    if (dot->bias.tensor) {
        IntegerSum beta = {.value = 1, .magnitude = 1};
        integer_sum_scale(&beta, form->beta);
        sum.undecided |= beta.undecided;
        integer_sum_add(&sum, dot->bias.tensor, dot->bias.start, (int64_t)beta.value);
    }
    integer_sum_store(&sum, output, element);
}

bool multiply_matrices(Evaluation *evaluation, const Node *node, const BallTensor *left,
                       const BallTensor *right, const BallTensor *bias) {
    MatMulForm form;
    if (!matmul_form(&evaluation->inference, node, &form))
        return false;
    if (!evaluation_afford(evaluation, (double)shape_count(&form.output) * (double)form.depth))
        return false;
    BallTensor *output = evaluation_new_output(evaluation, node, 0);
    evaluation_record_sum(evaluation, output, sum_roundings(form.depth));
    Dot dot = {
        .row = {left, .step = form.left_transposed ? form.rows : 1},
        .column = {right, .step = form.right_transposed ? 1 : form.columns},
        .bias = {bias},
    };
    Walk batch = walk_broadcast(&form.batch, &form.left_batch, &form.right_batch);
    int64_t bias_strides[MAX_RANK] = {0};
    if (dot.bias.tensor)
        shape_broadcast_strides(&dot.bias.tensor->shape, &form.output, bias_strides);
    int64_t count = shape_count(&output->shape);
    for (int64_t element = 0; element < count; walk_next(&batch)) {
        for (int64_t i = 0; i < form.rows; i++) {
            for (int64_t j = 0; j < form.columns; j++) {
                dot.row.start = batch.offset[0] * form.rows * form.depth +
                                i * (form.left_transposed ? 1 : form.depth);
                dot.column.start = batch.offset[1] * form.depth * form.columns +
                                   j * (form.right_transposed ? form.depth : 1);
                dot.bias.start = i * bias_strides[0] + j * bias_strides[1];
                (output->integers ? integer_dot : real_dot)(&form, &dot, output, element++);
            }
        }
    }
    evaluation_widen_dots(evaluation, left, right, output);
    return true;
}

bool evaluate_matmul(Evaluation *evaluation, const Node *node) {
    return multiply_matrices(evaluation, node, evaluation_input(evaluation, node, 0),
                             evaluation_input(evaluation, node, 1),
                             evaluation_input(evaluation, node, 2));
}
