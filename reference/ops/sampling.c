/* Operators that read an image between its pixels: RoiAlign and DeformConv. A pixel's weight is a
 * tent around the coordinate, whose slope is 1, so the coordinate's radius is the weight's too. */
#include "graph/ops/vision.h"
#include "graph/ops/window.h"
#include "reference/ops.h"
#include "reference/sum.h"

typedef struct {
    const Ball *pixels;
    Shape extents;
    bool repeats_edge; /* else it is 0 outside */
} Plane;

/* The weighted pixels around a point: their sum, and the largest of them. */
typedef struct {
    Sum sum;
    Ball largest;
    double least_unsure; /* of those that rounding may take from the four; one such stays */
    double most_unsure;
    int64_t terms;
} Sample;

static Ball larger_of(Ball first, Ball second) {
    if (!ball_is_finite(first) || !ball_is_finite(second))
        return BALL_UNDECIDED;
    return ball_between(fmax(first.value - first.radius, second.value - second.radius),
                        fmax(first.value, second.value),
                        fmax(first.value + first.radius, second.value + second.radius));
}

static void add_pixels(const Plane *plane, const Ball *point, int axis, int64_t offset, Ball weight,
                       bool is_sure, Sample *sample) {
    if (axis == plane->extents.rank) {
        Sum term = {0};
        sum_add(&term, weight, plane->pixels[offset]);
        sum_add(&sample->sum, weight, plane->pixels[offset]);
        Ball weighted = term.special != 0 ? BALL_UNDECIDED : (Ball){term.value, term.carried};
        sample->largest = sample->terms++ > 0 ? larger_of(sample->largest, weighted) : weighted;
        if (!is_sure) {
            sample->least_unsure = fmin(sample->least_unsure, weighted.value - weighted.radius);
            sample->most_unsure = fmax(sample->most_unsure, weighted.value + weighted.radius);
        }
        return;
    }
    Ball at = point[axis];
    int64_t extent = plane->extents.dims[axis];
    int64_t last = (int64_t)fmax(
        fmin(floor(at.value + at.radius) + 1, (double)extent - !plane->repeats_edge), -1);
    for (int64_t pixel = (int64_t)fmin(fmax(floor(at.value - at.radius), 0), (double)extent);
         pixel <= last; pixel++) {
        double tent = fmax(1 - fabs(at.value - (double)pixel), 0);
        add_pixels(plane, point, axis + 1, offset * extent + pixel - (pixel == extent),
                   (Ball){weight.value * tent,
                          weight.radius * (tent + at.radius) + weight.value * at.radius},
                   is_sure && fabs(at.value - (double)pixel) + at.radius < 1, sample);
    }
}

static Sample sample_plane(const Plane *plane, const Ball *point) {
    Sample sample = {.least_unsure = INFINITY, .most_unsure = -INFINITY};
    for (int axis = 0; axis < plane->extents.rank; axis++)
        if (!ball_is_finite(point[axis]) || point[axis].radius > 1)
            return (Sample){.sum.carried = INFINITY, .largest = BALL_UNDECIDED};
    add_pixels(plane, point, 0, 0, (Ball){1, 0}, true, &sample);
    return sample;
}

static Ball interpolated(Sample *sample, int rank, const Format *format) {
    sum_store_terms(&sample->sum, sample->terms, 2, format);
    Ball value = sum_ball(&sample->sum, sample->terms + 3 * (int64_t)rank, format);
    return ball_is_finite(value) ? value : BALL_UNDECIDED;
}

/* One axis of a region. */
typedef struct {
    Ball start;
    Ball bin;
    double points; /* in a bin; NaN if rounding could change that */
    double error;  /* of a point's own arithmetic */
} RegionAxis;

static RegionAxis region_axis(const Inference *inference, const Node *node, const Ball *ends,
                              int64_t bins, const Format *format) {
    bool is_centered = roi_is_centered(inference, node);
    Ball scale = ball_of_attribute(node_float(node, "spatial_scale", 1), format);
    Ball shift = {is_centered ? 0.5 : 0, 0};
    Ball start = ball_subtract(ball_multiply(ends[0], scale, format), shift, format);
    Ball length = ball_subtract(ball_subtract(ball_multiply(ends[2], scale, format), shift, format),
                                start, format);
    if (!is_centered && length.value < 1)
        length = (Ball){1, fmax(length.value + length.radius - 1, 0)};
    double points = (double)node_int(node, "sampling_ratio", 0);
    if (points == 0)
        points = ceil((length.value - length.radius) / (double)bins) ==
                         ceil((length.value + length.radius) / (double)bins)
                     ? ceil(length.value / (double)bins)
                     : NAN;
    return (RegionAxis){start,
                        {length.value / (double)bins, length.radius / (double)bins},
                        points >= 1 ? points : NAN,
                        (roundings_error(format, 8) + 2 * format->storage_error) *
                            (fabs(start.value) + fabs(length.value) + 1)};
}

/* A point up to a pixel outside the image reads its edge, and one further out is 0. */
static Ball sample_region(const Plane *plane, Ball *point, bool takes_largest_term,
                          const Format *format) {
    bool may_be_outside = false;
    for (int axis = 0; axis < 2; axis++) {
        Ball *at = &point[axis];
        double extent = (double)plane->extents.dims[axis];
        if (at->value + at->radius < -1 || at->value - at->radius > extent)
            return (Ball){0, 0};
        may_be_outside |= at->value - at->radius < -1 || at->value + at->radius > extent;
        at->value = fmin(fmax(at->value, 0), extent - 1);
    }
    Sample sample = sample_plane(plane, point);
    Ball value = interpolated(&sample, 2, format);
    /* A largest term above all the unsure ones is itself sure. */
    double unsure =
        sample.largest.value <= sample.most_unsure ? sample.largest.value - sample.least_unsure : 0;
    if (takes_largest_term)
        value = ball_rounded(sample.largest.value,
                             fmax(sample.largest.radius, unsure) +
                                 (roundings_error(format, 6) + 2 * format->storage_error) *
                                     sample.sum.magnitude,
                             format);
    return may_be_outside ? ball_union(value, (Ball){0, 0}) : value;
}

typedef enum { POOL_LARGEST_TERM, POOL_LARGEST_SAMPLE, POOL_MEAN } Pooling;

static Ball pool_bin(const Plane *plane, const RegionAxis axes[2], const int64_t *bin,
                     Pooling pooling, const Format *format) {
    if (isnan(axes[0].points * axes[1].points))
        return BALL_UNDECIDED;
    int64_t across = (int64_t)axes[1].points;
    int64_t count = (int64_t)axes[0].points * across;
    Sum sum = {0};
    Ball largest = {0};
    for (int64_t i = 0; i < count; i++) {
        Ball point[2];
        for (int axis = 0; axis < 2; axis++) {
            const RegionAxis *along = &axes[axis];
            double bins = (double)bin[axis] +
                          ((double)(axis == 0 ? i / across : i % across) + 0.5) / along->points;
            point[axis] = (Ball){along->start.value + bins * along->bin.value,
                                 along->start.radius + bins * along->bin.radius + along->error};
        }
        Ball value = sample_region(plane, point, pooling == POOL_LARGEST_TERM, format);
        sum_add(&sum, value, (Ball){1, 0});
        largest = i > 0 ? larger_of(largest, value) : value;
    }
    sum_scale(&sum, 1 / (double)count, format);
    return pooling == POOL_MEAN ? sum_ball(&sum, 4 * count, format) : largest;
}

bool evaluate_roi_align(Evaluation *evaluation, const Node *node) {
    const BallTensor *input = evaluation_input(evaluation, node, 0);
    const BallTensor *regions = evaluation_input(evaluation, node, 1);
    BallTensor *output = evaluation_new_output(evaluation, node, 0);
    const int64_t *dims = output->shape.dims;
    /* ONNX's own reference takes the largest weighted pixel, and others the largest sample. */
    Pooling pooling = node_choice(node, "mode") == 0
                          ? POOL_MEAN
                          : (Pooling)evaluation_reading(evaluation, QUESTION_REGION_MAXIMUM, 2);
    Plane plane = {.extents = {2, {input->shape.dims[2], input->shape.dims[3]}},
                   .repeats_edge = true};
    double work = 0;
    for (int64_t region = 0, element = 0; region < dims[0]; region++) {
        const Ball *corners = regions->balls + 4 * region;
        if (!isfinite(corners[0].value + corners[1].value + corners[2].value + corners[3].value))
            return INFER_OPEN(&evaluation->inference,
                              "the specification leaves open a region that is not finite");
        const RegionAxis axes[] = {
            region_axis(&evaluation->inference, node, corners + 1, dims[2], output->format),
            region_axis(&evaluation->inference, node, corners, dims[3], output->format)};
        int64_t sample;
        work += 64 * (double)shape_span(&output->shape, 1, 4) *
                fmax(axes[0].points * axes[1].points, 1);
        if (!read_position(evaluation, evaluation_input(evaluation, node, 2), region,
                           input->shape.dims[0], &sample) ||
            !evaluation_afford(evaluation, work))
            return false;
        Walk bins = {.shape = shape_without_axis(&output->shape, 0)};
        for (int64_t left = shape_count(&bins.shape); left > 0; left--, walk_next(&bins)) {
            plane.pixels =
                input->balls + (sample * dims[1] + bins.index[0]) * shape_count(&plane.extents);
            output->balls[element++] =
                pool_bin(&plane, axes, bins.index + 1, pooling, output->format);
        }
    }
    return true;
}

typedef struct {
    WindowForm form;
    const BallTensor *input;
    const BallTensor *offsets;
    const BallTensor *mask;
    const Format *format;
    int64_t offset_groups;
    int64_t taps;
    int64_t area; /* of the output */
} Deformation;

/* What each tap of each channel reads at one position of one sample. */
static void read_deformed(const Deformation *work, int64_t sample, int64_t position, Ball *patch) {
    const WindowForm *form = &work->form;
    const Format *format = work->format;
    int rank = form->spatial_rank;
    Plane plane = {
        .extents = shape_without_axis((Shape[]){shape_without_axis(&work->input->shape, 0)}, 0)};
    for (int64_t i = 0; i < form->channels * work->taps; i++) {
        int64_t channel = i / work->taps;
        int64_t row =
            (sample * work->offset_groups + channel / (form->channels / work->offset_groups)) *
                work->taps +
            i % work->taps;
        Ball point[MAX_SPATIAL_RANK] = {0};
        int64_t tap = i % work->taps;
        int64_t place = position;
        for (int axis = rank; axis-- > 0;) {
            const WindowAxis *along = &form->axes[axis];
            Ball offset = work->offsets->balls[(row * rank + axis) * work->area + position];
            double base = (double)(place % along->output * along->stride +
                                   tap % along->kernel * along->dilation - along->pad_before);
            point[axis] = (Ball){base + offset.value,
                                 offset.radius + (2 * format->unit + format->storage_error) *
                                                     (fabs(base) + fabs(offset.value) + 1)};
            place /= along->output;
            tap /= along->kernel;
        }
        plane.pixels =
            work->input->balls + (sample * form->channels + channel) * shape_count(&plane.extents);
        Sample read = sample_plane(&plane, point);
        patch[i] = interpolated(&read, rank, format);
        if (work->mask)
            patch[i] =
                ball_multiply(patch[i], work->mask->balls[row * work->area + position], format);
    }
}

bool evaluate_deform_conv(Evaluation *evaluation, const Node *node) {
    const BallTensor *weights = evaluation_input(evaluation, node, 1);
    const BallTensor *bias = evaluation_input(evaluation, node, 3);
    BallTensor *output = evaluation_new_output(evaluation, node, 0);
    int rank = output->shape.rank;
    Deformation work = {.input = evaluation_input(evaluation, node, 0),
                        evaluation_input(evaluation, node, 2),
                        evaluation_input(evaluation, node, 4),
                        output->format,
                        node_int(node, "offset_group", 1),
                        shape_span(&weights->shape, 2, rank),
                        shape_span(&output->shape, 2, rank)};
    const WindowForm *form = &work.form;
    if (!window_form(&evaluation->inference, node, &work.form))
        return false;
    int64_t depth = shape_span(&weights->shape, 1, rank);
    if (!evaluation_afford(evaluation, (double)(form->batch * work.area) * (double)depth *
                                           ((double)form->features + 64 * (double)form->groups)))
        return false;
    Ball *patch = ARENA_NEW(evaluation->inference.arena, Ball, form->channels * work.taps);
    evaluation_record_sum(evaluation, output, sum_roundings(depth));
    for (int64_t i = 0; i < form->batch * work.area; i++) {
        read_deformed(&work, i / work.area, i % work.area, patch);
        for (int64_t feature = 0; feature < form->features; feature++) {
            Sum sum = {0};
            for (int64_t k = 0; k < depth; k++)
                sum_add(&sum, patch[feature / (form->features / form->groups) * depth + k],
                        weights->balls[feature * depth + k]);
            sum_round_factors(&sum, output->format);
            if (bias)
                sum_add_bias(&sum, bias->balls[feature], 1, output->format);
            sum_store(&sum, depth + 1, output,
                      (i / work.area * form->features + feature) * work.area + i % work.area);
        }
    }
    return true;
}
