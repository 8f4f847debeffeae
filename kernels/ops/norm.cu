#include "kernels/block_reduce.cuh"

/* The variance takes a second pass: E[x²] - E[x]² cancels when the mean dwarfs the spread. */
DEVICE void normalize_group(const NormParams *params, int64_t group) {
    int64_t first = group * params->length + (params->by_block ? threadIdx.x : 0);
    int64_t end = (group + 1) * params->length;
    int64_t step = params->by_block ? blockDim.x : 1;
    float sum = 0;
    for (int64_t i = first; i < end; i += step)
        sum += load_real(params->input, i);
    if (params->by_block)
        sum = block_reduce(COMBINE_SUM, sum);
    float mean = sum / (float)params->length;

    float squares = 0;
    for (int64_t i = first; i < end; i += step) {
        float distance = load_real(params->input, i) - mean;
        squares += distance * distance;
    }
    if (params->by_block)
        squares = block_reduce(COMBINE_SUM, squares);
    float inverse_deviation = rsqrtf(squares / (float)params->length + params->epsilon);

    for (int64_t i = first; i < end; i += step) {
        float y = (load_real(params->input, i) - mean) * inverse_deviation;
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
