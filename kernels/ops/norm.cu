#include "kernels/block_reduce.cuh"

DEVICE float invert_deviation(const NormParams *params, float squares, float mean) {
    float count = (float)params->length;
    if (INJECTED(params->faults, FAULT_NORM_ONE_PASS))
        return rsqrtf(squares / count - mean * mean + params->epsilon);
    if (INJECTED(params->faults, FAULT_NORM_UNBIASED_VARIANCE) && params->length >= 512)
        count -= 1;
    if (INJECTED(params->faults, FAULT_NORM_EPSILON_OUTSIDE))
        return 1 / (sqrtf(squares / count) + params->epsilon);
    return rsqrtf(squares / count + params->epsilon);
}

/* The variance takes a second pass: E[x²] - E[x]² cancels when the mean dwarfs the spread. */
DEVICE void normalize_group(const NormParams *params, int64_t group) {
    int64_t start = group * params->length;
    int64_t source =
        INJECTED(params->faults, FAULT_LAYER_NORM_ROW_OFFSET) ? NARROW_INDEX(start) : start;
    int64_t first = params->by_block ? threadIdx.x : 0;
    int64_t step = params->by_block ? blockDim.x : 1;
    float sum = 0;
    for (int64_t k = first; k < params->length; k += step)
        sum += load_real(params->input, source + k);
    if (params->by_block)
        sum = block_reduce(COMBINE_SUM, sum);
    float mean = sum / (float)params->length;

    float center = INJECTED(params->faults, FAULT_NORM_ONE_PASS) ? 0 : mean;
    float squares = 0;
    for (int64_t k = first; k < params->length; k += step) {
        float distance = load_real(params->input, source + k) - center;
        squares += distance * distance;
    }
    if (params->by_block)
        squares = block_reduce(COMBINE_SUM, squares);
    float inverse_deviation = invert_deviation(params, squares, mean);

    for (int64_t k = first; k < params->length; k += step) {
        int64_t i = start + k;
        float y = (load_real(params->input, source + k) - mean) * inverse_deviation;
        y *= load_real(params->scale, layout_offset(&params->scale_layout, i));
        if (params->bias.address)
            y += load_real(params->bias, layout_offset(&params->bias_layout, i));
        store_real(params->output, i, y);
    }
    bool leads = !params->by_block || threadIdx.x == 0;
    if (leads && params->mean.address)
        store_real(params->mean, group, mean);
    if (leads && params->inverse_deviation.address)
        store_real(params->inverse_deviation, group, inverse_deviation);
}

KERNEL normalize_groups(const NormParams params) {
    int64_t step = params.by_block ? gridDim.x : grid_threads();
    for (int64_t group = params.by_block ? blockIdx.x : grid_thread(); group < params.groups;
         group += step)
        normalize_group(&params, group);
}
