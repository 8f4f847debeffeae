#include "kernels/block_reduce.cuh"
#include "kernels/ops/norm.cuh"

/* `total` sums the group's squares about `mean`, or for an L1 norm its magnitudes. */
DEVICE float spread_of(const NormParams *params, float total, float mean) {
    float count = (float)params->length;
    if (params->spread >= SPREAD_L1_NORM)
        return params->spread == SPREAD_L1_NORM ? total : sqrtf(total);
    if (INJECTED(params->faults, FAULT_NORM_ONE_PASS))
        return sqrtf(total / count - mean * mean + params->epsilon);
    if (INJECTED(params->faults, FAULT_NORM_UNBIASED_VARIANCE) && params->length >= 512)
        count -= 1;
    if (params->spread == SPREAD_DEVIATION_PLUS_EPSILON ||
        INJECTED(params->faults, FAULT_NORM_EPSILON_OUTSIDE))
        return sqrtf(total / count) + params->epsilon;
    return sqrtf(total / count + params->epsilon);
}

DEVICE void store_statistic(const NormParams *params, Array output, Array running, int64_t group,
                            float value) {
    if (!output.address)
        return;
    if (running.address)
        value = load_real(running, group) * params->momentum + value * (1 - params->momentum);
    store_real(output, group, value);
}

/* The variance takes a second pass: E[x²] - E[x]² cancels when the mean dwarfs the spread. */
DEVICE void normalize_group(const NormParams *params, int64_t group) {
    int64_t start = layout_offset(&params->starts, group);
    int64_t source =
        INJECTED(params->faults, FAULT_LAYER_NORM_ROW_OFFSET) ? NARROW_INDEX(start) : start;
    int64_t first = params->by_block ? threadIdx.x : 0;
    int64_t step = params->by_block ? blockDim.x : 1;

    float mean = 0;
    if (params->spread <= SPREAD_DEVIATION_PLUS_EPSILON) {
        for (int64_t k = first; k < params->length; k += step)
            mean += load_real(params->input, source + layout_offset(&params->members, k));
        mean = (params->by_block ? block_reduce(COMBINE_SUM, mean) : mean) / (float)params->length;
    }

    float center = INJECTED(params->faults, FAULT_NORM_ONE_PASS) ? 0 : mean;
    float total = 0;
    for (int64_t k = first; k < params->length; k += step) {
        float distance =
            load_real(params->input, source + layout_offset(&params->members, k)) - center;
        total += params->spread == SPREAD_L1_NORM ? fabsf(distance) : distance * distance;
    }
    if (params->by_block)
        total = block_reduce(COMBINE_SUM, total);
    float spread = spread_of(params, total, mean);
    bool vanishes = params->spread >= SPREAD_L1_NORM && spread == 0;

    for (int64_t k = first; k < params->length; k += step) {
        int64_t member = layout_offset(&params->members, k);
        float y = vanishes ? 0 : (load_real(params->input, source + member) - mean) / spread;
        if (params->scale.array.address)
            y *= load_operand(&params->scale, start + member);
        if (params->bias.array.address)
            y += load_operand(&params->bias, start + member);
        store_real(params->output, start + member, y);
    }
    if (first > 0)
        return;
    store_statistic(params, params->mean, params->running.mean, group, mean);
    store_statistic(params, params->variance, params->running.variance, group,
                    total / (float)params->length);
    if (params->inverse_deviation.address)
        store_real(params->inverse_deviation, group, 1 / spread);
}

KERNEL normalize_groups(const NormParams params) {
    int64_t step = params.by_block ? gridDim.x : grid_threads();
    for (int64_t group = params.by_block ? blockIdx.x : grid_thread(); group < params.groups;
         group += step)
        normalize_group(&params, group);
}

KERNEL normalize_channels(const BatchNormParams params) {
    const Channels *data = &params.data;
    for (int64_t i = grid_thread(); i < data->count; i += grid_threads())
        store_real(data->output, i,
                   normalize_channel(&params.statistics, i / data->inner % data->channels,
                                     load_real(data->input, i)));
}

KERNEL normalize_locally(const LocalResponseParams params) {
    const Channels *data = &params.data;
    for (int64_t i = grid_thread(); i < data->count; i += grid_threads()) {
        int64_t channel = i / data->inner % data->channels;
        float squares = 0;
        for (int64_t k = channel < params.before ? -channel : -params.before;
             k <= params.after && channel + k < data->channels; k++) {
            float x = load_real(data->input, i + k * data->inner);
            squares += x * x;
        }
        store_real(data->output, i,
                   load_real(data->input, i) /
                       powf(params.bias + params.weight * squares, params.exponent));
    }
}
