#include "kernels/block_reduce.cuh"

/* The sum of every `step`th term of an output, from the term `first`. */
DEVICE float partial_sum(const ReduceParams *params, int64_t output, int64_t first, int64_t step) {
    int64_t start = layout_offset(&params->kept, output);
    float sum = 0;
    for (int64_t k = first; k < params->terms; k += step) {
        sum += load_real(params->input, start + layout_offset(&params->reduced, k));
        if (INJECTED(params->faults, FAULT_REDUCE_HALF_ACCUMULATOR) &&
            params->input.element == ELEMENT_HALF)
            sum = __half2float(__float2half_rn(sum));
    }
    return sum;
}

DEVICE void finish_sum(const ReduceParams *params, int64_t output, float sum) {
    store_real(params->output, output, sum / (float)params->divisor);
}

KERNEL reduce_by_thread(const ReduceParams params) {
    for (int64_t i = grid_thread(); i < params.outputs; i += grid_threads())
        finish_sum(&params, i, partial_sum(&params, i, 0, 1));
}

KERNEL reduce_by_block(const ReduceParams params) {
    for (int64_t i = blockIdx.x; i < params.outputs; i += gridDim.x) {
        float sum = block_reduce(COMBINE_SUM, partial_sum(&params, i, threadIdx.x, blockDim.x));
        if (threadIdx.x == 0)
            finish_sum(&params, i, sum);
        if (INJECTED(params.faults, FAULT_REDUCE_SHARED_STORE) && threadIdx.x == 0 && i > 0)
            finish_sum(&params, 0, partial_sum(&params, 0, 0, 1));
    }
}

KERNEL reduce_integers(const ReduceParams params) {
    for (int64_t i = grid_thread(); i < params.outputs; i += grid_threads()) {
        int64_t start = layout_offset(&params.kept, i);
        int64_t sum = 0;
        for (int64_t k = 0; k < params.terms; k++)
            sum = wrapping_add(
                sum, load_integer(params.input, start + layout_offset(&params.reduced, k)));
        store_integer(params.output, i, params.divisor > 0 ? sum / params.divisor : sum);
    }
}
