/* MatMulNBits and GatherBlockQuantized. Their weights are read where they lie. */
#include "graph/ops/blocked.h"
#include "reference/dots.h"
#include "reference/ops.h"

/* Level number `index` of a tensor of bytes that hold fields of `bits`, or of whole levels for 0.
 */
static Ball level_at(const BallTensor *levels, int bits, int64_t index) {
    if (bits == 0)
        return ball_tensor_at(levels, index);
    Ball byte = ball_tensor_at(levels, index * bits / 8);
    return (Ball){((unsigned)byte.value >> index * bits % 8) & ((1U << bits) - 1), byte.radius};
}

/* A runtime may scale the level and the zero point apart, in `roundings` steps in all. */
static Ball dequantized(Ball level, Ball zero_point, Ball scale, double roundings,
                        const Format *format) {
    double size = fabs(level.value) + fabs(zero_point.value);
    double steps = level.value - zero_point.value;
    double radius = dequantizing_radius(
        level, zero_point, scale, roundings_error(format, roundings) + 2 * format->storage_error);
    return size * fabs(scale.value) <= format->largest
               ? ball_rounded(steps * scale.value, radius, format)
               : BALL_UNDECIDED;
}

typedef struct {
    NBitsForm form;
    const BallTensor *levels;
    const BallTensor *scales;
    const BallTensor *zero_points;
    const BallTensor *bias;
    const Format *format; /* of its arithmetic */
    BallTensor *output;
    int64_t first_column;
} NBits;

/* The sums of the zero points' products may be taken apart, a block at a time. */
static void dequantize_column(const NBits *work, int64_t column, Ball *weights) {
    const NBitsForm *form = &work->form;
    double roundings = fmin((double)form->block, (double)form->depth) + (double)form->blocks + 3;
    for (int64_t k = 0; k < form->depth; k++) {
        int64_t block = column * form->blocks + k / form->block;
        Ball zero_point =
            !work->zero_points ? (Ball){ldexp(1, form->bits - 1), 0}
            : form->zero_point_bytes == 0
                ? ball_tensor_at(work->zero_points, block)
                : level_at(work->zero_points, form->bits,
                           column * form->zero_point_bytes * 8 / form->bits + k / form->block);
        weights[k] =
            dequantized(level_at(work->levels, form->bits, column * form->blocks * form->block + k),
                        zero_point, ball_tensor_at(work->scales, block), roundings, work->format);
    }
}

static void store_product(const void *context, int64_t row, int64_t column, Sum *sum) {
    const NBits *work = context;
    int64_t element = row * work->form.columns + work->first_column + column;
    sum_round_factors(sum, work->format);
    if (work->format != work->output->format)
        sum_store_terms(sum, work->form.depth, 2, work->format);
    if (work->bias)
        sum_add_bias(sum, work->bias->balls[work->first_column + column], 1, work->format);
    Ball ball = sum_ball(sum, work->form.depth + 1, work->format);
    work->output->balls[element] =
        work->format == work->output->format
            ? ball
            : ball_rounded(ball.value, ball.radius, work->output->format);
    work->output->origin.sizes[FROM_SUM][element] = sum->magnitude;
}

/* A kernel may sum a block's levels before it scales them, which a huge element overflows. */
static BallTensor summable_rows(const NBits *work, const BallTensor *rows, Arena *arena) {
    double most =
        work->format->working_limit / ldexp((double)work->form.block, work->form.bits + 1);
    BallTensor summable = ball_tensor_new(arena, rows->dtype, rows->format, &rows->shape);
    for (int64_t i = 0; i < shape_count(&rows->shape); i++) {
        Ball x = rows->balls[i];
        summable.balls[i] =
            ball_is_finite(x) && fabs(x.value) + x.radius > most ? BALL_UNDECIDED : x;
    }
    return summable;
}

bool evaluate_nbits(Evaluation *evaluation, const Node *node) {
    enum { AS_FLOAT16 = 2, AS_BFLOAT16, AS_INT8, COLUMNS_AT_ONCE = 64 };
    NBits work = {.levels = evaluation_stored(evaluation, node, 1),
                  evaluation_stored(evaluation, node, NBITS_SCALES),
                  evaluation_stored(evaluation, node, NBITS_ZERO_POINTS),
                  evaluation_input(evaluation, node, NBITS_BIAS)};
    const NBitsForm *form = &work.form;
    if (!nbits_form(&evaluation->inference, node, &work.form) ||
        !evaluation_afford(evaluation,
                           (double)(form->rows + 8) * (double)form->columns * (double)form->depth))
        return false;
    int64_t accuracy = node_int(node, "accuracy_level", 0);
    work.output = evaluation_new_output(evaluation, node, 0);
    work.format = work.output->format;
    if (accuracy == AS_FLOAT16 || accuracy == AS_BFLOAT16)
        work.format = format_coarser(
            work.format,
            format_of(accuracy == AS_FLOAT16 ? DTYPE_FLOAT16 : DTYPE_BFLOAT16, PRECISION_FULL));
    evaluation_record_sum(evaluation, work.output, sum_roundings(form->depth));
    BallTensor rows =
        summable_rows(&work, evaluation_input(evaluation, node, 0), evaluation->inference.arena);
    if (accuracy == AS_INT8)
        rows = cut_to_bytes(&rows, form->block, evaluation->inference.arena);
    int64_t at_once = form->columns < COLUMNS_AT_ONCE ? form->columns : COLUMNS_AT_ONCE;
    if (!evaluation_admit(evaluation, (double)(at_once * form->depth)))
        return false;
    BallTensor weights = ball_tensor_new(evaluation->inference.arena, rows.dtype, work.format,
                                         &(Shape){2, {at_once, form->depth}});
    for (; work.first_column < form->columns; work.first_column += at_once) {
        int64_t columns = form->columns - work.first_column < at_once
                              ? form->columns - work.first_column
                              : at_once;
        for (int64_t column = 0; column < columns; column++)
            dequantize_column(&work, work.first_column + column,
                              weights.balls + column * form->depth);
        dots_compute(&(Dots){{&rows, form->rows, 0, form->depth, 1},
                             {&weights, columns, 0, form->depth, 1},
                             form->depth,
                             store_product,
                             &work});
    }
    return true;
}

bool evaluate_table(Evaluation *evaluation, const Node *node) {
    TableForm form;
    if (!table_form(&evaluation->inference, node, &form))
        return false;
    const BallTensor *levels = evaluation_stored(evaluation, node, 0);
    const BallTensor *indices = evaluation_input(evaluation, node, 1);
    const BallTensor *scales = evaluation_stored(evaluation, node, 2);
    const BallTensor *zero_points = evaluation_stored(evaluation, node, 3);
    BallTensor *output = evaluation_new_output(evaluation, node, 0);
    Walk walk = {.shape = {form.rank}};
    for (int axis = 0; axis < form.rank; axis++)
        walk.shape.dims[axis] =
            axis == form.gather_axis ? shape_count(&indices->shape) : form.extents[axis];
    int64_t extent = form.extents[form.gather_axis];
    for (int64_t i = 0, count = shape_count(&walk.shape); i < count; i++, walk_next(&walk)) {
        int64_t index = indices->integers[walk.index[form.gather_axis]];
        /* Newer releases give zeros for an index out of range, and older ones refuse it. */
        if (!ball_is_decided(indices->balls[walk.index[form.gather_axis]]) || index < -extent ||
            index >= extent)
            return INFER_OPEN(&evaluation->inference, "an index may be out of range");
        int64_t level = 0;
        int64_t scale = 0;
        int64_t zero_point = 0;
        for (int axis = 0; axis < form.rank; axis++) {
            int64_t at = axis == form.gather_axis ? (index + extent) % extent : walk.index[axis];
            level = level * form.extents[axis] + at;
            at /= axis == form.block_axis ? form.block : 1;
            scale += at * form.scale_strides[axis];
            zero_point += at * form.zero_point_strides[axis];
        }
        output->balls[i] = dequantized(level_at(levels, form.bits, level),
                                       zero_points ? level_at(zero_points, form.bits, zero_point)
                                                   : (Ball){form.usual_zero_point, 0},
                                       ball_tensor_at(scales, scale), 3, output->format);
    }
    return true;
}
