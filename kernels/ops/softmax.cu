#include "kernels/block_reduce.cuh"
#include "kernels/elements.cuh"

/* One row, shared by the block or left to one thread. Subtracting the peak keeps expf finite. */
DEVICE void softmax_row(const SoftmaxParams *params, int64_t row, bool by_block) {
    int64_t start = line_start(row, params->length, params->inner);
    if (INJECTED(params->faults, FAULT_SOFTMAX_ROW_OFFSET) && params->inner == 1)
        start = NARROW_INDEX(start);
    int64_t first = by_block ? threadIdx.x : 0;
    int64_t step = by_block ? blockDim.x : 1;
    float peak = -INFINITY;
    for (int64_t k = first; k < params->length; k += step)
        peak = fmaxf(peak, load_real(params->input, start + k * params->inner));
    if (by_block)
        peak = INJECTED(params->faults, FAULT_SOFTMAX_SCRATCH_REUSE)
                   ? block_reduce_once(COMBINE_MAX, peak)
                   : block_reduce(COMBINE_MAX, peak);
    int64_t summed = params->length;
    if (INJECTED(params->faults, FAULT_SOFTMAX_ODD_WIDTH) && summed > WARP_THREADS &&
        params->rows > 1)
        summed -= summed % 2;
    float total = 0;
    for (int64_t k = first; k < summed; k += step)
        total += expf(load_real(params->input, start + k * params->inner) - peak);
    if (by_block)
        total = block_reduce(COMBINE_SUM, total);
    for (int64_t k = first; k < params->length; k += step) {
        int64_t at = start + k * params->inner;
        float exponent = load_real(params->input, at) - peak;
        store_real(params->output, at,
                   params->logarithmic ? exponent - logf(total) : expf(exponent) / total);
    }
}

KERNEL softmax_by_thread(const SoftmaxParams params) {
    for (int64_t row = grid_thread(); row < params.rows; row += grid_threads())
        softmax_row(&params, row, false);
}

KERNEL softmax_by_block(const SoftmaxParams params) {
    for (int64_t row = blockIdx.x; row < params.rows; row += gridDim.x)
        softmax_row(&params, row, true);
}
