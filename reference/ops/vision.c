/* MaxRoiPool, MaxUnpool, Col2Im and AffineGrid. */
#include "graph/ops/window.h"
#include "reference/ops.h"
#include "reference/sum.h"

/* The pixels from `first` to before `end`. */
typedef struct {
    int64_t first;
    int64_t end;
} Span;

static int64_t within(double position, int64_t extent) {
    return (int64_t)fmin(fmax(position, 0), (double)extent);
}

/* The pixels that a bin surely has, or with `slack` those that it may have: an edge that is a whole
 * number may be computed on either side of it. */
static Span bin_span(double start, double last, int64_t bin, int64_t bins, int64_t extent,
                     bool slack) {
    double length = fmax(last - start + 1, 1);
    double size = length / (double)bins;
    double reach = slack && (float)size != size ? 0x1p-21 * length : 0;
    return (Span){
        within(start + floor((double)bin * length / (double)bins - (bin > 0 ? reach : 0)), extent),
        within(start + ceil((double)(bin + 1) * length / (double)bins + reach), extent)};
}

static Ball largest_pixel(const BallTensor *input, int64_t plane, Span rows, Span columns) {
    Ball largest = {0, 0};
    BallTensor best = {input->dtype, input->format, .balls = &largest};
    for (int64_t y = rows.first; y < rows.end; y++) {
        for (int64_t x = columns.first; x < columns.end; x++) {
            int64_t pixel = (plane * input->shape.dims[2] + y) * input->shape.dims[3] + x;
            largest = y == rows.first && x == columns.first ? input->balls[pixel] : largest;
            keep_extreme(&best, 0, input, pixel, GREATEST);
        }
    }
    /* Runtimes start from the lowest finite value. */
    return largest.value == -INFINITY ? BALL_UNDECIDED : largest;
}

/* The text names no rounding, so this is Caffe's, which the operator was taken from. */
bool evaluate_roi_pool(Evaluation *evaluation, const Node *node) {
    const BallTensor *input = evaluation_input(evaluation, node, 0);
    BallTensor *output = evaluation_new_output(evaluation, node, 0);
    Ball scale = ball_of_attribute(node_float(node, "spatial_scale", 1), output->format);
    const int64_t *dims = output->shape.dims;
    if (!evaluation_afford(evaluation, 8 * (double)(dims[0] * dims[1]) *
                                           ((double)shape_span(&input->shape, 2, 4) +
                                            (double)(dims[2] * dims[3]))))
        return false;
    Walk walk = {.shape = output->shape};
    for (int64_t i = 0, count = shape_count(&output->shape); i < count; i++, walk_next(&walk)) {
        const Ball *region = evaluation_input(evaluation, node, 1)->balls + 5 * walk.index[0];
        if (!(region[0].value >= 0 && region[0].value < (double)input->shape.dims[0]))
            return INFER_FAIL(&evaluation->inference, "%g is not one of the images",
                              region[0].value);
        double corners[4];
        bool is_settled = region[0].radius == 0 && region[0].value == trunc(region[0].value);
        for (int k = 0; k < 4; k++) {
            Ball corner = ball_multiply(region[k + 1], scale, output->format);
            corners[k] = round(corner.value);
            is_settled &=
                fabs(corner.value - corners[k]) + corner.radius < 0.5 && fabs(corners[k]) < 0x1p22;
        }
        Ball ends[2] = {BALL_UNDECIDED, BALL_UNDECIDED};
        for (int slack = 0; is_settled && slack < 2; slack++)
            ends[slack] = largest_pixel(input, (int64_t)region[0].value * dims[1] + walk.index[1],
                                        bin_span(corners[1], corners[3], walk.index[2], dims[2],
                                                 input->shape.dims[2], slack),
                                        bin_span(corners[0], corners[2], walk.index[3], dims[3],
                                                 input->shape.dims[3], slack));
        bool is_unchanged = ends[0].value == ends[1].value;
        output->balls[i] =
            is_unchanged || ends[0].value != 0 ? ball_union(ends[0], ends[1]) : BALL_UNDECIDED;
    }
    return true;
}

/* Overlapping windows name one place twice, with one value. */
bool evaluate_max_unpool(Evaluation *evaluation, const Node *node) {
    const BallTensor *input = evaluation_input(evaluation, node, 0);
    BallTensor *output = evaluation_new_moved(evaluation, node, 0);
    int64_t count = shape_count(&output->shape);
    BallTensor zero = ball_tensor_scalar(&(Ball){0, 0});
    bool *is_taken = ARENA_NEW(evaluation->inference.arena, bool, count);
    for (int64_t i = 0; i < count; i++)
        ball_tensor_move(output, i, &zero, 0);
    for (int64_t i = shape_count(&input->shape); i-- > 0;) {
        int64_t place;
        if (!read_position(evaluation, evaluation_input(evaluation, node, 1), i, count, &place))
            return false;
        Ball earlier = output->balls[place];
        ball_tensor_move(output, place, input, i);
        if (is_taken[place])
            output->balls[place] = ball_union(earlier, input->balls[i]);
        is_taken[place] = true;
    }
    return true;
}

/* The block whose tap lands on an output position; -1 if there is none. */
static int64_t block_reaching(const WindowForm *form, const int64_t *position, const int64_t *tap) {
    int64_t block = 0;
    for (int axis = 0; axis < form->spatial_rank; axis++) {
        const WindowAxis *along = &form->axes[axis];
        int64_t start = position[axis] + along->pad_before - tap[axis] * along->dilation;
        if (start < 0 || start % along->stride != 0 || start / along->stride >= along->input)
            return -1;
        block = block * along->input + start / along->stride;
    }
    return block;
}

bool evaluate_col2im(Evaluation *evaluation, const Node *node) {
    WindowForm form;
    if (!col2im_form(&evaluation->inference, node, &form))
        return false;
    const BallTensor *input = evaluation_input(evaluation, node, 0);
    BallTensor *output = evaluation_new_output(evaluation, node, 0);
    Walk taps = {.shape = {form.spatial_rank}};
    for (int axis = 0; axis < form.spatial_rank; axis++)
        taps.shape.dims[axis] = form.axes[axis].kernel;
    int64_t tap_count = shape_count(&taps.shape);
    int64_t count = shape_count(&output->shape);
    if (!evaluation_afford(evaluation, 8 * (double)count * (double)tap_count))
        return false;
    Walk walk = {.shape = output->shape};
    for (int64_t i = 0; i < count; i++, walk_next(&walk)) {
        Sum sum = {0};
        IntegerSum whole = {0};
        int64_t terms = 0;
        for (int64_t tap = 0; tap < tap_count; tap++, walk_next(&taps)) {
            int64_t block = block_reaching(&form, walk.index + 2, taps.index);
            int64_t from = ((walk.index[0] * form.channels + walk.index[1]) * tap_count + tap) *
                               input->shape.dims[2] +
                           block;
            terms += block >= 0;
            if (block >= 0 && input->integers)
                integer_sum_add(&whole, input, from, 1);
            else if (block >= 0)
                sum_add(&sum, input->balls[from], (Ball){1, 0});
        }
        sum_store_terms(&sum, 1, fmax((double)terms - 1, 0), output->format);
        if (output->integers)
            integer_sum_store(&whole, output, i);
        else
            sum_store(&sum, terms, output, i);
    }
    return true;
}

/* A runtime may reach it by adding a step again and again, in float32 whatever the type. Alone
 * between aligned corners, it is at either or midway. */
static Ball base_coordinate(int64_t position, int64_t extent, bool aligns_corners,
                            const Format *format) {
    if (aligns_corners && extent == 1)
        return (Ball){0, 1};
    double error = (double)(position + 6) * format_within(format, DTYPE_FLOAT32)->unit +
                   2 * format->storage_error;
    return (Ball){(double)(2 * position + !aligns_corners) / (double)(extent - aligns_corners) - 1,
                  2 * error};
}

bool evaluate_affine_grid(Evaluation *evaluation, const Node *node) {
    const BallTensor *theta = evaluation_input(evaluation, node, 0);
    BallTensor *output = evaluation_new_output(evaluation, node, 0);
    bool aligns_corners = node_int(node, "align_corners", 0) != 0;
    int axes = output->shape.rank - 2;
    Walk walk = {.shape = output->shape};
    for (int64_t i = 0, count = shape_count(&output->shape); i < count; i++, walk_next(&walk)) {
        const Ball *row = theta->balls + (walk.index[0] * axes + walk.index[axes + 1]) * (axes + 1);
        Sum sum = {0};
        for (int k = 0; k < axes; k++)
            sum_add(&sum, row[k],
                    base_coordinate(walk.index[axes - k], output->shape.dims[axes - k],
                                    aligns_corners, output->format));
        sum_add(&sum, row[axes], (Ball){1, 0});
        sum_round_factors(&sum, output->format);
        sum_store_terms(&sum, axes + 1, 1, output->format);
        sum_store(&sum, axes + 1, output, i);
    }
    return true;
}
