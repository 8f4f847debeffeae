/* GridSample. */
#include "graph/ops/window.h"
#include "reference/ops.h"
#include "reference/sum.h"

/* Where cubic taps are taken for a point outside, with padding_mode border. */
typedef enum {
    CLAMP_TAPS_ONLY,
    CLAMP_AXES_OUTSIDE,
    CLAMP_WHOLE_POINT,
    BORDER_READINGS
} BorderReading;

enum { MOST_TAPS = 4 };

/* One axis of one sampled point. */
typedef struct {
    int64_t extent;
    Ball coordinate;
    int64_t positions[MOST_TAPS]; /* -1 for a zero */
    double weights[MOST_TAPS];
} Sample;

typedef struct {
    GridForm form;
    BorderReading reading;
    const Format *coordinates;
    int rank;
    Sample axes[MAX_SPATIAL_RANK];
} Sampler;

static Ball pixel_coordinate(const Sampler *sampler, Ball normalized, int64_t extent) {
    double span = (double)(extent - sampler->form.aligns_corners);
    double value = (normalized.value + 1) / 2 * span - (sampler->form.aligns_corners ? 0 : 0.5);
    double size = (fabs(normalized.value) + 2) * (double)extent;
    const double steps = 64;
    bool exact = normalized.value * steps == trunc(normalized.value * steps) &&
                 4 * size * steps * sampler->coordinates->unit < 1;
    return (Ball){value, normalized.radius * span / 2 +
                             (exact ? 0 : 4 * sampler->coordinates->unit * size)};
}

static int64_t padded_position(const GridForm *form, int64_t position, int64_t extent) {
    if (position >= 0 && position < extent)
        return position;
    if (form->padding == GRID_ZEROS)
        return -1;
    if (form->padding == GRID_BORDER || extent == 1)
        return position < 0 ? 0 : extent - 1;
    int64_t period = 2 * (extent - form->aligns_corners);
    int64_t phase = (position % period + period) % period;
    return phase < extent ? phase : period - phase - !form->aligns_corners;
}

static int tap_count(GridMode mode) {
    return mode == GRID_CUBIC ? 4 : mode == GRID_LINEAR ? 2 : 1;
}

/* Returns false if a nearest neighbour is open: reflecting before rounding turns a tie round. */
static bool find_taps(const GridForm *form, Sample *axis) {
    Ball at = axis->coordinate;
    if (form->mode == GRID_NEAREST) {
        axis->weights[0] = 1;
        axis->positions[0] = padded_position(form, llrint(at.value), axis->extent);
        bool reflected_tie =
            form->padding == GRID_REFLECTION && at.value - floor(at.value) == 0.5 &&
            (at.value < -0.5 || at.value > (double)axis->extent - 0.5 ||
             (form->aligns_corners && (at.value < 0 || at.value > (double)axis->extent - 1)));
        return !reflected_tie &&
               padded_position(form, llrint(at.value - at.radius), axis->extent) ==
                   padded_position(form, llrint(at.value + at.radius), axis->extent);
    }
    int64_t first = (int64_t)floor(at.value) - (form->mode == GRID_CUBIC);
    for (int k = 0; k < tap_count(form->mode); k++) {
        double distance = fabs((double)(first + k) - at.value);
        axis->positions[k] = padded_position(form, first + k, axis->extent);
        axis->weights[k] = form->mode == GRID_CUBIC ? cubic_weight(-0.75, distance) : 1 - distance;
    }
    return true;
}

/* How far a coordinate is outside the input's border; negative inside. */
static double overhang(const GridForm *form, const Sample *axis) {
    double middle = (double)(axis->extent - 1) / 2;
    return fabs(axis->coordinate.value - middle) - middle - (form->aligns_corners ? 0 : 0.5);
}

/* Returns false if the point is undecided. */
static bool place_point(Sampler *sampler, const Ball *point) {
    bool any_outside = false;
    for (int i = 0; i < sampler->rank; i++) {
        Sample *axis = &sampler->axes[i];
        axis->coordinate = pixel_coordinate(sampler, point[sampler->rank - 1 - i], axis->extent);
        double outside = overhang(&sampler->form, axis);
        if (!(axis->coordinate.radius < 0.25 && fabs(axis->coordinate.value) < 0x1p24) ||
            (sampler->reading != CLAMP_TAPS_ONLY && fabs(outside) < axis->coordinate.radius))
            return false;
        any_outside |= outside > 0;
    }
    for (Sample *axis = sampler->axes; axis < sampler->axes + sampler->rank; axis++) {
        if ((sampler->reading == CLAMP_WHOLE_POINT && any_outside) ||
            (sampler->reading == CLAMP_AXES_OUTSIDE && overhang(&sampler->form, axis) > 0))
            axis->coordinate.value =
                fmin(fmax(axis->coordinate.value, 0), (double)axis->extent - 1);
        if (!find_taps(&sampler->form, axis))
            return false;
    }
    return true;
}

/* Tap number `tap` of the point's block. Returns its offset in a channel, or -1 for a zero. */
static int64_t tap_offset(const Sampler *sampler, int64_t tap, double *weight) {
    int taps = tap_count(sampler->form.mode);
    int64_t offset = 0;
    *weight = 1;
    for (const Sample *axis = sampler->axes; axis < sampler->axes + sampler->rank;
         axis++, tap /= taps) {
        if (axis->positions[tap % taps] < 0)
            return -1;
        offset = offset * axis->extent + axis->positions[tap % taps];
        *weight *= axis->weights[tap % taps];
    }
    return offset;
}

/* `peak` bounds the channel's elements, and with them how far an error in a weight can go. */
static Ball interpolate(const Sampler *sampler, const Ball *channel, double peak,
                        const Format *format) {
    bool cubic = sampler->form.mode == GRID_CUBIC;
    int64_t taps = (int64_t)1 << (cubic ? 2 : 1) * sampler->rank;
    Sum sum = {0};
    for (int64_t tap = 0; tap < taps; tap++) {
        double weight;
        int64_t offset = tap_offset(sampler, tap, &weight);
        if (offset >= 0)
            sum_add(&sum, channel[offset], (Ball){weight, 0});
    }
    double gain = cubic ? pow(1.5, sampler->rank) : 1;
    for (int i = 0; i < sampler->rank; i++)
        sum.carried += gain * peak *
                       (2 * sampler->axes[i].coordinate.radius +
                        (cubic ? 48 : 4) * sampler->coordinates->unit);
    return sum_ball(&sum, taps, format);
}

static void store_sample(const Sampler *sampler, const BallTensor *input, int64_t start,
                         double peak, BallTensor *output, int64_t element) {
    if (sampler->form.mode == GRID_NEAREST) {
        double weight;
        int64_t offset = tap_offset(sampler, 0, &weight);
        if (offset < 0)
            ball_tensor_set_exact(output, element, 0);
        else
            ball_tensor_move(output, element, input, start + offset);
        return;
    }
    Ball result = interpolate(sampler, input->balls + start, peak, output->format);
    if (output->integers)
        ball_tensor_set_truncated(output, element, result);
    else
        output->balls[element] = result;
}

bool evaluate_grid_sample(Evaluation *evaluation, const Node *node) {
    GridForm form;
    if (!grid_form(&evaluation->inference, node, &form))
        return false;
    const BallTensor *input = evaluation_input(evaluation, node, 0);
    BallTensor *output = (form.mode == GRID_NEAREST ? evaluation_new_moved
                                                    : evaluation_new_output)(evaluation, node, 0);
    const BallTensor *grid = evaluation_input(evaluation, node, 1);
    int rank = input->shape.rank - 2;
    Sampler sampler = {form,
                       .coordinates = grid->format->unit > output->format->unit ? grid->format
                                                                                : output->format,
                       .rank = rank};
    if (form.mode == GRID_CUBIC && form.padding == GRID_BORDER)
        sampler.reading =
            (BorderReading)evaluation_reading(evaluation, QUESTION_GRID_BORDER, BORDER_READINGS);
    for (int i = 0; i < rank; i++)
        sampler.axes[i].extent = input->shape.dims[i + 2];
    int64_t channels = input->shape.dims[1];
    int64_t area = shape_span(&input->shape, 2, rank + 2);
    int64_t points = shape_span(&output->shape, 2, rank + 2);
    if (!evaluation_afford(evaluation,
                           (double)shape_count(&output->shape) * pow(tap_count(form.mode), rank)))
        return false;
    double *peaks = ARENA_NEW(evaluation->inference.arena, double, input->shape.dims[0] * channels);
    for (int64_t i = shape_count(&input->shape); i-- > 0;)
        peaks[i / area] =
            ball_is_finite(input->balls[i])
                ? fmax(peaks[i / area], fabs(input->balls[i].value) + input->balls[i].radius)
                : INFINITY;
    for (int64_t point = 0; point < input->shape.dims[0] * points; point++) {
        bool decided = place_point(&sampler, grid->balls + point * rank);
        for (int64_t plane = point / points * channels; plane < (point / points + 1) * channels;
             plane++) {
            if (decided)
                store_sample(&sampler, input, plane * area, peaks[plane], output,
                             plane * points + point % points);
            else
                ball_tensor_set_undecided(output, plane * points + point % points);
        }
    }
    return true;
}
