#include "kernels/ops/integers.cuh"
#include "kernels/ops/reduce.cuh"

DEVICE int64_t term_offset(const ReduceParams *params, int64_t start, int64_t term) {
    return start + layout_offset(&params->reduced, term);
}

/* What is taken from each exponent to keep the sum finite. */
DEVICE float exponent_shift(const ReduceParams *params, int64_t start, bool by_block) {
    float peak = -INFINITY;
    for (int64_t k = by_block ? threadIdx.x : 0; k < params->terms; k += by_block ? blockDim.x : 1)
        peak = fmaxf(peak, load_real(params->input, term_offset(params, start, k)));
    if (by_block)
        peak = block_reduce(COMBINE_MAX, peak);
    return isinf(peak) ? 0 : peak;
}

/* One output, shared by the block or left to one thread. */
DEVICE float reduce_output(const ReduceParams *params, int64_t output, bool by_block) {
    const Reduction *reduction = &params->reduction;
    int64_t start = layout_offset(&params->kept, output);
    bool exponentiates = reduction->finish == FINISH_LOG_OF_EXP;
    float shift = exponentiates ? exponent_shift(params, start, by_block) : 0;
    float total = combine_identity(reduction->combine);
    for (int64_t k = by_block ? threadIdx.x : 0; k < params->terms;
         k += by_block ? blockDim.x : 1) {
        float x = load_real(params->input, term_offset(params, start, k));
        total = combine(reduction->combine, total,
                        exponentiates ? expf(x - shift) : reduction_term(reduction, x));
        if (INJECTED(params->faults, FAULT_REDUCE_HALF_ACCUMULATOR) &&
            params->input.element == ELEMENT_HALF)
            total = round_real(ELEMENT_HALF, total);
    }
    if (by_block)
        total = block_reduce(reduction->combine, total);
    total = reduction_result(reduction, total, params->divisor);
    return exponentiates ? total + shift : total;
}

KERNEL reduce_by_thread(const ReduceParams params) {
    for (int64_t i = grid_thread(); i < params.outputs; i += grid_threads())
        store_real(params.output, i, reduce_output(&params, i, false));
}

KERNEL reduce_by_block(const ReduceParams params) {
    for (int64_t i = blockIdx.x; i < params.outputs; i += gridDim.x) {
        float result = reduce_output(&params, i, true);
        if (threadIdx.x == 0)
            store_real(params.output, i, result);
        if (INJECTED(params.faults, FAULT_REDUCE_SHARED_STORE) && threadIdx.x == 0 && i > 0)
            store_real(params.output, 0, reduce_output(&params, 0, false));
    }
}

DEVICE int64_t integer_total(const ReduceParams *params, int64_t start, Combine how) {
    Function function = how == COMBINE_SUM       ? FUNCTION_ADD
                        : how == COMBINE_PRODUCT ? FUNCTION_MUL
                        : how == COMBINE_MAX     ? FUNCTION_MAX
                                                 : FUNCTION_MIN;
    int64_t power = params->reduction.power;
    int64_t total = params->integer_identity;
    for (int64_t k = 0; k < params->terms; k++) {
        int64_t x = load_integer(params->input, term_offset(params, start, k));
        if (power > 0)
            x = wrapping_multiply(x, power == 2 ? x : x < 0 ? -1 : 1);
        total = calculate_integer(function, 0, 0, total, x);
    }
    return total;
}

/* The peak is added as an integer, since a double would round a large one. */
DEVICE int64_t integer_log_of_exp(const ReduceParams *params, int64_t start) {
    int64_t peak = integer_total(params, start, COMBINE_MAX);
    double sum = 0;
    for (int64_t k = 0; k < params->terms; k++)
        sum += exp(-(double)((uint64_t)peak -
                             (uint64_t)load_integer(params->input, term_offset(params, start, k))));
    double excess = log(sum);
    return wrapping_add(peak, __double2ll_rz((double)peak + excess < 0 ? ceil(excess) : excess));
}

DEVICE int64_t reduce_integer_output(const ReduceParams *params, int64_t start) {
    Finish finish = params->reduction.finish;
    if (finish == FINISH_LOG_OF_EXP)
        return integer_log_of_exp(params, start);
    int64_t total = integer_total(params, start, params->reduction.combine);
    if (finish == FINISH_ROOT || finish == FINISH_LOG)
        return __double2ll_rz(finish == FINISH_ROOT ? sqrt((double)total) : log((double)total));
    return finish == FINISH_MEAN && params->divisor > 0 ? total / params->divisor : total;
}

KERNEL reduce_integers(const ReduceParams params) {
    for (int64_t i = grid_thread(); i < params.outputs; i += grid_threads())
        store_integer(params.output, i,
                      reduce_integer_output(&params, layout_offset(&params.kept, i)));
}
