/* MatMul and Gemm. */
#include "graph/ops/matmul.h"

#include "reference/dots.h"
#include "reference/ops.h"

/* One matrix of a batch, while its sums are stored. */
typedef struct {
    const MatMulForm *form;
    const BallTensor *bias; /* or NULL */
    const int64_t *bias_strides;
    BallTensor *output;
    const Dots *dots;
    int64_t start;
} Result;

static void store_dot(const void *context, int64_t row, int64_t column, Sum *sum) {
    const Result *result = context;
    const MatMulForm *form = result->form;
    const Format *format = result->output->format;
    sum_round_factors(sum, format);
    sum_scale_stored(sum, form->alpha, format);
    if (result->bias)
        sum_add_bias(
            sum,
            result->bias->balls[row * result->bias_strides[0] + column * result->bias_strides[1]],
            form->beta, format);
    sum_store(sum, form->depth + (result->bias != NULL), result->output,
              result->start + row * form->columns + column);
}

static IntegerSum integer_dot(const Dots *dots, int64_t row, int64_t column) {
    const BallTensor *right = dots->columns.tensor;
    IntegerSum sum = {0};
    for (int64_t k = 0; k < dots->terms; k++) {
        int64_t at = factor_offset(&dots->columns, column, k);
        sum.undecided |= !ball_is_decided(right->balls[at]);
        integer_sum_add(&sum, dots->rows.tensor, factor_offset(&dots->rows, row, k),
                        ball_tensor_integer(right, at));
    }
    return sum;
}

/* Below 2^53 the sum in double is exact, and far quicker. */
static void store_integer_dot(const void *context, int64_t row, int64_t column, Sum *real) {
    const Result *result = context;
    const MatMulForm *form = result->form;
    IntegerSum sum = real->magnitude < 0x1p53 && real->carried == 0
                         ? (IntegerSum){(int64_t)real->value, (int64_t)real->magnitude}
                         : integer_dot(result->dots, row, column);
    integer_sum_scale(&sum, form->alpha);
    if (result->bias) {
        IntegerSum beta = {.value = 1, .magnitude = 1};
        integer_sum_scale(&beta, form->beta);
        sum.undecided |= beta.undecided;
        integer_sum_add(&sum, result->bias,
                        row * result->bias_strides[0] + column * result->bias_strides[1],
                        (int64_t)beta.value);
    }
    integer_sum_store(&sum, result->output, result->start + row * form->columns + column);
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
    int64_t bias_strides[MAX_RANK] = {0};
    if (bias)
        shape_broadcast_strides(&bias->shape, &form.output, bias_strides);
    Result result = {&form, bias, bias_strides, output};
    Dots dots = {
        .rows = {left, form.rows, .line_step = form.left_transposed ? 1 : form.depth,
                 .term_step = form.left_transposed ? form.rows : 1},
        .columns = {right, form.columns, .line_step = form.right_transposed ? form.depth : 1,
                    .term_step = form.right_transposed ? 1 : form.columns},
        .terms = form.depth,
        .store = output->integers ? store_integer_dot : store_dot,
        .context = &result,
    };
    result.dots = &dots;
    Walk batch = walk_broadcast(&form.batch, &form.left_batch, &form.right_batch);
    int64_t area = form.rows * form.columns;
    for (; result.start < shape_count(&output->shape); result.start += area, walk_next(&batch)) {
        dots.rows.start = batch.offset[0] * form.rows * form.depth;
        dots.columns.start = batch.offset[1] * form.depth * form.columns;
        dots_compute(&dots);
    }
    evaluation_widen_dots(evaluation, left, right, output);
    return true;
}

bool evaluate_matmul(Evaluation *evaluation, const Node *node) {
    return multiply_matrices(evaluation, node, evaluation_weights(evaluation, node, 0),
                             evaluation_weights(evaluation, node, 1),
                             evaluation_input(evaluation, node, 2));
}
