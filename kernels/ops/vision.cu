#include "kernels/ops/window.cuh"

typedef struct {
    float low[2];
    float high[2];
} Box;

DEVICE Box load_box(const SuppressionParams *params, int64_t box) {
    Box loaded;
    for (int axis = 0; axis < 2; axis++) {
        float first = load_real(params->boxes, 4 * box + axis);
        float second = load_real(params->boxes, 4 * box + axis + 2);
        loaded.low[axis] = params->by_centers ? first - second / 2 : fminf(first, second);
        loaded.high[axis] = params->by_centers ? first + second / 2 : fmaxf(first, second);
    }
    return loaded;
}

DEVICE float overlap_of(Box first, Box second) {
    float shared = 1;
    float first_area = 1;
    float second_area = 1;
    for (int axis = 0; axis < 2; axis++) {
        shared *= fmaxf(fminf(first.high[axis], second.high[axis]) -
                            fmaxf(first.low[axis], second.low[axis]),
                        0);
        first_area *= first.high[axis] - first.low[axis];
        second_area *= second.high[axis] - second.low[axis];
    }
    return shared > 0 ? shared / (first_area + second_area - shared) : 0;
}

/* A thread a line, through its boxes in the order of their scores. */
KERNEL suppress_boxes(const SuppressionParams params) {
    int64_t length = params.scores.line.length;
    int64_t most = params.most.address ? load_integer(params.most, 0) : 0;
    for (int64_t line = grid_thread(); line < params.scores.line.lines; line += grid_threads()) {
        int64_t first_box = line / params.classes * length;
        int64_t count = 0;
        for (int64_t rank = 0; rank < length && count < most; rank++) {
            int64_t box = params.scores.order.address
                              ? load_integer(params.scores.order, line * length + rank)
                              : rank;
            bool stays = !params.least_score.address ||
                         load_real(params.scores.line.input, line * length + box) >
                             load_real(params.least_score, 0);
            for (int64_t k = 0; stays && k < count; k++)
                stays =
                    !(overlap_of(load_box(&params, first_box + box),
                                 load_box(&params, first_box + load_integer(params.chosen,
                                                                            line * length + k))) >
                      load_or_zero(params.overlap, 0));
            if (stays)
                store_integer(params.chosen, line * length + count++, box);
        }
        store_integer(params.counts, line, count);
    }
}

KERNEL list_boxes(const SuppressionParams params) {
    for (int64_t line = grid_thread(); line < params.scores.line.lines; line += grid_threads()) {
        int64_t row = 0;
        for (int64_t earlier = 0; earlier < line; earlier++)
            row += load_integer(params.counts, earlier);
        for (int64_t k = 0; k < load_integer(params.counts, line); k++, row++) {
            store_integer(params.output, 3 * row, line / params.classes);
            store_integer(params.output, 3 * row + 1, line % params.classes);
            store_integer(params.output, 3 * row + 2,
                          load_integer(params.chosen, line * params.scores.line.length + k));
        }
    }
}

/* The sum of the four weighted pixels around a point, or the largest of them. */
DEVICE float sample_aligned(const RegionParams *params, int64_t plane, const float *point) {
    int64_t low[2];
    float past[2];
    for (int axis = 0; axis < 2; axis++) {
        if (!(point[axis] >= -1 && point[axis] <= (float)params->extents[axis]))
            return 0;
        float inside = fminf(fmaxf(point[axis], 0), (float)(params->extents[axis] - 1));
        low[axis] = __float2ll_rz(inside);
        past[axis] = inside - (float)low[axis];
    }
    float result = params->takes_largest ? -INFINITY : 0;
    for (int corner = 0; corner < 4; corner++) {
        int64_t y = low[0] + (corner / 2 != 0 && low[0] + 1 < params->extents[0]);
        int64_t x = low[1] + (corner % 2 != 0 && low[1] + 1 < params->extents[1]);
        float term =
            (corner / 2 ? past[0] : 1 - past[0]) * (corner % 2 ? past[1] : 1 - past[1]) *
            load_real(params->input, (plane * params->extents[0] + y) * params->extents[1] + x);
        result = params->takes_largest ? greater_of(result, term) : result + term;
    }
    return result;
}

KERNEL align_regions(const RegionParams params) {
    const float most_points = 1 << 14;
    for (int64_t i = grid_thread(); i < params.count; i += grid_threads()) {
        int64_t bin[2] = {i / params.bins[1] % params.bins[0], i % params.bins[1]};
        int64_t output_plane = i / (params.bins[0] * params.bins[1]);
        int64_t region = output_plane / params.channels;
        float start[2];
        float size[2];
        int64_t points[2];
        for (int axis = 0; axis < 2; axis++) {
            float shift = params.is_centered ? 0.5F : 0;
            start[axis] = load_real(params.regions, 4 * region + 1 - axis) * params.scale - shift;
            float length = load_real(params.regions, 4 * region + 3 - axis) * params.scale - shift -
                           start[axis];
            size[axis] =
                (params.is_centered ? length : fmaxf(length, 1)) / (float)params.bins[axis];
            points[axis] = params.points > 0          ? params.points
                           : size[axis] < most_points ? __float2ll_rz(fmaxf(ceilf(size[axis]), 1))
                                                      : 1;
        }
        int64_t plane =
            load_integer(params.samples, region) * params.channels + output_plane % params.channels;
        float result = params.takes_largest ? -INFINITY : 0;
        for (int64_t k = 0; k < points[0] * points[1]; k++) {
            int64_t within[2] = {k / points[1], k % points[1]};
            float point[2];
            for (int axis = 0; axis < 2; axis++)
                point[axis] =
                    start[axis] + size[axis] * ((float)bin[axis] +
                                                ((float)within[axis] + 0.5F) / (float)points[axis]);
            float sample = sample_aligned(&params, plane, point);
            result = params.takes_largest ? greater_of(result, sample) : result + sample;
        }
        store_real(params.output, i,
                   params.takes_largest ? result : result / (float)(points[0] * points[1]));
    }
}

DEVICE int64_t clamp_pixel(float position, int64_t extent) {
    return __float2ll_rz(fminf(fmaxf(position, 0), (float)extent));
}

/* The launcher has seen that each region names one of the images. */
KERNEL pool_regions(const RegionParams params) {
    for (int64_t i = grid_thread(); i < params.count; i += grid_threads()) {
        int64_t bin[2] = {i / params.bins[1] % params.bins[0], i % params.bins[1]};
        int64_t output_plane = i / (params.bins[0] * params.bins[1]);
        int64_t region = 5 * (output_plane / params.channels);
        int64_t first[2];
        int64_t end[2];
        for (int axis = 0; axis < 2; axis++) {
            float start = roundf(load_real(params.regions, region + 2 - axis) * params.scale);
            float size = fmaxf(roundf(load_real(params.regions, region + 4 - axis) * params.scale) -
                                   start + 1,
                               1) /
                         (float)params.bins[axis];
            first[axis] =
                clamp_pixel(start + floorf((float)bin[axis] * size), params.extents[axis]);
            end[axis] =
                clamp_pixel(start + ceilf((float)(bin[axis] + 1) * size), params.extents[axis]);
        }
        int64_t plane = __float2ll_rz(load_real(params.regions, region)) * params.channels +
                        output_plane % params.channels;
        float largest = first[0] < end[0] && first[1] < end[1] ? -INFINITY : 0;
        for (int64_t y = first[0]; y < end[0]; y++)
            for (int64_t x = first[1]; x < end[1]; x++)
                largest = greater_of(
                    largest, load_real(params.input,
                                       (plane * params.extents[0] + y) * params.extents[1] + x));
        store_real(params.output, i, largest);
    }
}

/* `row` is that of the tap among the offsets' channels, counted in points. */
DEVICE float sample_deformed(const DeformParams *params, int64_t plane, int64_t row,
                             int64_t position) {
    const Windows *windows = &params->convolution.windows;
    float sum = 0;
    for (int corner = 0; corner < 1 << windows->rank; corner++) {
        int64_t offset = 0;
        int64_t stride = 1;
        int64_t place = position;
        int64_t tap = row % windows->taps;
        float weight = 1;
        bool inside = true;
        for (int k = windows->rank - 1; inside && k >= 0; k--) {
            const WindowAxis *axis = &windows->axes[k];
            float at = (float)tap_position(axis, false, place % axis->output, tap % axis->kernel) +
                       load_real(params->offsets,
                                 (row * windows->rank + k) * windows->output_plane + position);
            float pixel = floorf(at) + (float)(corner >> k & 1);
            inside = pixel >= 0 && pixel < (float)axis->input;
            weight *= 1 - fabsf(at - pixel);
            offset += clamp_pixel(pixel, axis->input) * stride;
            stride *= axis->input;
            place /= axis->output;
            tap /= axis->kernel;
        }
        if (inside)
            sum += weight * load_real(windows->input, plane * windows->input_plane + offset);
    }
    return params->mask.address
               ? sum * load_real(params->mask, row * windows->output_plane + position)
               : sum;
}

KERNEL convolve_deformed(const DeformParams params) {
    const ConvolutionParams *convolution = &params.convolution;
    const Windows *windows = &convolution->windows;
    int64_t shared_channels =
        convolution->groups * convolution->group_channels / params.offset_groups;
    for (int64_t i = grid_thread(); i < windows->count; i += grid_threads()) {
        int64_t feature = i / windows->output_plane % convolution->features;
        int64_t first_plane = i / windows->output_plane /
                              (convolution->features / convolution->groups) *
                              convolution->group_channels;
        float sum = load_or_zero(convolution->bias, feature);
        for (int64_t k = 0; k < convolution->group_channels * windows->taps; k++) {
            int64_t plane = first_plane + k / windows->taps;
            sum += load_real(convolution->weights,
                             feature * convolution->group_channels * windows->taps + k) *
                   sample_deformed(&params, plane,
                                   plane / shared_channels * windows->taps + k % windows->taps,
                                   i % windows->output_plane);
        }
        store_real(windows->output, i, sum);
    }
}

/* Col2Im, as a transposed window whose taps each have a plane of the input. */
KERNEL fold_columns(const Windows params) {
    for (int64_t i = grid_thread(); i < params.count; i += grid_threads()) {
        float real = 0;
        int64_t whole = 0;
        for (int64_t tap = 0; tap < params.taps; tap++) {
            int64_t block = tap_offset(&params, true, i % params.output_plane, tap);
            int64_t from =
                (i / params.output_plane * params.taps + tap) * params.input_plane + block;
            if (block >= 0 && holds_reals(params.input))
                real += load_real(params.input, from);
            else if (block >= 0)
                whole = wrapping_add(whole, load_integer(params.input, from));
        }
        if (holds_reals(params.input))
            store_real(params.output, i, real);
        else
            store_integer(params.output, i, whole);
    }
}

KERNEL map_affinely(const AffineParams params) {
    for (int64_t i = grid_thread(); i < params.count; i += grid_threads()) {
        float base[3];
        int64_t rest = i / params.axes;
        for (int k = 0; k < params.axes; k++) {
            float position = (float)(rest % params.extents[k]);
            float extent = (float)params.extents[k];
            base[k] = params.aligns_corners ? 2 * position / fmaxf(extent - 1, 1) - 1
                                            : (2 * position + 1) / extent - 1;
            rest /= params.extents[k];
        }
        int64_t row = (rest * params.axes + i % params.axes) * (params.axes + 1);
        float sum = load_real(params.theta, row + params.axes);
        for (int k = 0; k < params.axes; k++)
            sum += load_real(params.theta, row + k) * base[k];
        store_real(params.output, i, sum);
    }
}
