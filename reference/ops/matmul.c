/* Matrix products. */
#include "graph/ops/matmul.h"

#include "reference/dots.h"
#include "reference/ops.h"

/* One matrix of a batch, while its sums are stored. */
typedef struct {
    const MatMulForm *form;
    const BallTensor *bias; /* or NULL */
    BallTensor *output;
    const Dots *dots;
    int64_t start;
    int64_t bias_strides[MAX_RANK];
    bool is_quantized;
} Result;

static int64_t bias_place(const Result *result, int64_t row, int64_t column) {
    const Shape *shape = &result->form->output;
    int64_t element = result->start + row * result->form->columns + column;
    int64_t place = 0;
    for (int axis = shape->rank; axis-- > 0; element /= shape->dims[axis])
        place += element % shape->dims[axis] * result->bias_strides[axis];
    return place;
}

/* What a product of quantized blocks may add to a sum. Each row is rounded to 127 levels of its
 * block's largest element. Weights are within half of their block's largest, and are summed as
 * unsigned levels from an offset of that size, with scales and block sums in float16. */
static double block_error(const Dots *dots, int64_t row, int64_t column) {
    const int64_t block = 256;
    const double largest_summable = dtype_info(DTYPE_FLOAT16)->largest / 32;
    double error = 0;
    for (int64_t first = 0; first < dots->terms; first += block) {
        int64_t count = dots->terms - first < block ? dots->terms - first : block;
        double largest[2] = {0, 0};
        double total[2] = {0, 0};
        for (int64_t k = first; k < first + count; k++) {
            Ball factors[2] = {
                ball_tensor_at(dots->rows.tensor, factor_offset(&dots->rows, row, k)),
                ball_tensor_at(dots->columns.tensor, factor_offset(&dots->columns, column, k))};
            for (int i = 0; i < 2; i++) {
                double size = ball_is_finite(factors[i])
                                  ? fabs(factors[i].value) + factors[i].radius
                                  : INFINITY;
                largest[i] = greater(largest[i], size);
                total[i] += size;
            }
        }
        if (largest[0] > largest_summable || isinf(largest[1]))
            return INFINITY;
        error += (largest[0] / 253 + 0x1p-17) * (total[1] + 1.5 * largest[1] * (double)count) +
                 total[0] * (largest[1] * 0x1p-7 + 0x1p-18);
    }
    return error;
}

static void store_dot(const void *context, int64_t row, int64_t column, Sum *sum) {
    const Result *result = context;
    const MatMulForm *form = result->form;
    const Format *format = result->output->format;
    if (result->is_quantized)
        sum->carried += block_error(result->dots, row, column);
    sum_round_factors(sum, format);
    sum_scale_stored(sum, form->alpha, format);
    if (result->bias)
        sum_add_bias(sum, result->bias->balls[bias_place(result, row, column)], form->beta, format);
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
        integer_sum_add(&sum, result->bias, bias_place(result, row, column), (int64_t)beta.value);
    }
    integer_sum_store(&sum, result->output, result->start + row * form->columns + column);
}

BallTensor cut_to_bytes(const BallTensor *rows, int64_t block, Arena *arena) {
    const double half_a_level = 1.0 / 253; /* of 127, and the roundings that find it */
    BallTensor cut = ball_tensor_new(arena, rows->dtype, rows->format, &rows->shape);
    int64_t depth = rows->shape.dims[rows->shape.rank - 1];
    for (int64_t first = 0, end; first < shape_count(&rows->shape); first = end) {
        end = first + (depth - first % depth < block ? depth - first % depth : block);
        double largest = 0;
        for (int64_t i = first; i < end; i++) {
            cut.balls[i] = ball_tensor_at(rows, i);
            largest = ball_is_finite(cut.balls[i])
                          ? greater(largest, fabs(cut.balls[i].value) + cut.balls[i].radius)
                          : INFINITY;
        }
        /* The scale of a tiny block has no reciprocal. */
        double error = largest * (largest < 256 * rows->format->least_normal
                                      ? 2
                                      : half_a_level + 2 * rows->format->storage_error);
        for (int64_t i = first; i < end; i++)
            cut.balls[i] = isinf(largest) ? BALL_UNDECIDED
                                          : (Ball){cut.balls[i].value, cut.balls[i].radius + error};
    }
    return cut;
}

/* Only some such products are fused, so the exact one is tried first. */
static bool is_cut(Evaluation *evaluation, const MatMulForm *form, const BallTensor *right) {
    return precision_kind(evaluation->options.precision) == PRECISION_INT8_ACTIVATIONS &&
           origin_has(&right->origin, FROM_DEQUANTIZER) &&
           origin_has(&right->origin, FROM_CONSTANTS) && right->shape.rank == 2 &&
           !form->left_transposed &&
           evaluation_reading(evaluation, QUESTION_CUT_ACTIVATIONS, 2) == 1;
}

/* A kernel for bytes sums unsigned levels, and takes the zero point's share off afterwards. */
static BallTensor as_offset_levels(const BallTensor *weights, int64_t depth, Arena *arena) {
    const double levels_and_zero_point = 2 * 255;
    double error = roundings_error(weights->format, sum_roundings(depth) + 3) *
                   levels_and_zero_point * weights->origin.steps[FROM_DEQUANTIZER];
    BallTensor offset = ball_tensor_new(arena, weights->dtype, weights->format, &weights->shape);
    for (int64_t i = 0; i < shape_count(&weights->shape); i++) {
        offset.balls[i] = ball_tensor_at(weights, i);
        if (ball_is_finite(offset.balls[i]))
            offset.balls[i].radius += error;
    }
    return offset;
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
    BallTensor rows = *left;
    BallTensor columns = *right;
    if (is_cut(evaluation, &form, right)) {
        rows = cut_to_bytes(left, form.depth, evaluation->inference.arena);
        columns = as_offset_levels(right, form.depth, evaluation->inference.arena);
    }
    Result result = {&form, bias, output,
                     .is_quantized = evaluation->options.precision & ALLOWS_Q8_BLOCKS};
    if (bias)
        shape_broadcast_strides(&bias->shape, &form.output, result.bias_strides);
    Dots dots = {
        .rows = {&rows, form.rows, .line_step = form.left_transposed ? 1 : form.depth,
                 .term_step = form.left_transposed ? form.rows : 1},
        .columns = {&columns, form.columns, .line_step = form.right_transposed ? form.depth : 1,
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

bool evaluate_grouped_matmul(Evaluation *evaluation, const Node *node) {
    const BallTensor *input = evaluation_input(evaluation, node, 0);
    const BallTensor *weights = evaluation_weights(evaluation, node, 1);
    const BallTensor *picks = evaluation_input(evaluation, node, 2);
    const BallTensor *bias = evaluation_input(evaluation, node, 3);
    BallTensor *output = evaluation_new_output(evaluation, node, 0);
    bool transposed = node_int(node, "transB", 0) != 0;
    MatMulForm form = {.rows = 1,
                       .depth = input->shape.dims[1],
                       .columns = output->shape.dims[2],
                       .alpha = 1,
                       .beta = 1,
                       .output = output->shape};
    if (!evaluation_afford(evaluation, (double)shape_count(&form.output) * (double)form.depth))
        return false;
    evaluation_record_sum(evaluation, output, sum_roundings(form.depth));
    for (int64_t pick = 0; pick < shape_count(&picks->shape); pick++) {
        int64_t group;
        if (!read_position(evaluation, picks, pick, weights->shape.dims[0], &group))
            return false;
        BallTensor own_bias = {.balls = bias ? bias->balls + group * form.columns : NULL};
        Result result = {&form,
                         bias ? &own_bias : NULL,
                         output,
                         .start = pick * form.columns,
                         .bias_strides = {0, 0, 1},
                         .is_quantized = evaluation->options.precision & ALLOWS_Q8_BLOCKS};
        Dots dots = {{input, 1, pick / picks->shape.dims[1] * form.depth, form.depth, 1},
                     {weights, form.columns, group * form.depth * form.columns,
                      transposed ? form.depth : 1, transposed ? 1 : form.columns},
                     form.depth,
                     store_dot,
                     &result};
        result.dots = &dots;
        dots_compute(&dots);
    }
    evaluation_widen_dots(evaluation, input, weights, output);
    return true;
}
