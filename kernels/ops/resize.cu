#include "kernels/ops/filter.cuh"

/* In double, and dividing last, so that a coordinate that should be whole is. */
DEVICE double source_coordinate(const AxisMap *map, int64_t position) {
    return ((double)position + map->shift) * map->numerator / map->denominator + map->origin;
}

DEVICE int64_t clamp_to_input(const AxisMap *map, double position) {
    return (int64_t)fmin(fmax(position, 0.0), (double)(map->input - 1));
}

DEVICE bool is_lost(const ResizeParams *params, int64_t offset) {
    return params->fault_input_end != 0 && offset >= params->fault_input_end;
}

DEVICE double round_coordinate(ResizeRounding rounding, double coordinate) {
    double below = floor(coordinate);
    double fraction = coordinate - below;
    bool up = rounding == ROUND_CEIL          ? fraction > 0
              : rounding == ROUND_PREFER_CEIL ? fraction >= 0.5
                                              : rounding == ROUND_PREFER_FLOOR && fraction > 0.5;
    return up ? below + 1 : below;
}

KERNEL resize_nearest(const ResizeParams params) {
    for (int64_t i = grid_thread(); i < params.count; i += grid_threads()) {
        int64_t offset = 0;
        int64_t rest = i;
        for (int axis = params.rank - 1; axis >= 0; axis--) {
            const AxisMap *map = &params.axes[axis];
            offset +=
                clamp_to_input(map, round_coordinate(params.rounding,
                                                     source_coordinate(map, rest % map->output))) *
                map->stride;
            rest /= map->output;
        }
        store_integer(params.output, i,
                      is_lost(&params, offset) ? 0 : load_integer(params.input, offset));
    }
}

DEVICE float filter_line(const ResizeParams *params, int64_t start, int64_t position) {
    const AxisMap *map = &params->axes[params->filtered_axis];
    double reach = (params->mode == RESIZE_CUBIC ? 2.0 : 1.0) / map->filter_scale;
    /* Far outside, a crop is extrapolated afterwards; this keeps the taps countable. */
    double center =
        fmin(fmax(source_coordinate(map, position), -reach), (double)map->input + reach);
    float sum = 0;
    float total = 0;
    for (int64_t tap = (int64_t)floor(center - reach) + 1; (double)tap < center + reach; tap++) {
        if (params->exclude_outside && (tap < 0 || tap >= map->input))
            continue;
        float weight = filter_weight(params->mode == RESIZE_CUBIC, params->cubic_a,
                                     fabsf((float)((double)tap - center)) * map->filter_scale);
        int64_t offset = start + clamp_to_input(map, (double)tap) * map->stride;
        sum += weight * (is_lost(params, offset) ? 0 : load_real(params->input, offset));
        total += weight;
    }
    if (params->exclude_outside || map->filter_scale < 1)
        return total != 0 ? sum / total : 0;
    return sum;
}

KERNEL resize_filter(const ResizeParams params) {
    for (int64_t i = grid_thread(); i < params.count; i += grid_threads()) {
        int64_t start = 0;
        int64_t position = 0;
        int64_t rest = i;
        for (int axis = params.rank - 1; axis >= 0; axis--) {
            const AxisMap *map = &params.axes[axis];
            if (axis == params.filtered_axis)
                position = rest % map->output;
            else
                start += rest % map->output * map->stride;
            rest /= map->output;
        }
        store_real(params.output, i, filter_line(&params, start, position));
    }
}

/* Overwrites what a crop took from outside the input. */
KERNEL resize_extrapolate(const ResizeParams params) {
    for (int64_t i = grid_thread(); i < params.count; i += grid_threads()) {
        bool outside = false;
        int64_t rest = i;
        for (int axis = params.rank - 1; axis >= 0; axis--) {
            const AxisMap *map = &params.axes[axis];
            double coordinate = source_coordinate(map, rest % map->output);
            outside |= coordinate < 0 || coordinate > (double)(map->input - 1);
            rest /= map->output;
        }
        if (outside)
            store_number(params.output, i, params.extrapolation);
    }
}
