#include "kernels/block_reduce.cuh"
#include "kernels/elements.cuh"

DEVICE int64_t scale_offset(const QuantizeParams *params, int64_t index) {
    int64_t row = index / params->inner;
    return row / params->length * params->outer_stride +
           row % params->length / params->block * params->block_stride +
           index % params->inner * params->inner_stride;
}

DEVICE float zero_point_at(const QuantizeParams *params, int64_t offset) {
    return params->zero_point.address ? load_number(params->zero_point, offset) : 0;
}

DEVICE float saturate_level(const QuantizeParams *params, float level) {
    return fminf(fmaxf(level, params->lowest), params->highest);
}

KERNEL quantize_elements(const QuantizeParams params) {
    for (int64_t i = grid_thread(); i < params.count; i += grid_threads()) {
        int64_t at = scale_offset(&params, i);
        float steps = round_real(params.precision,
                                 load_number(params.input, i) / load_number(params.scale, at));
        float zero = zero_point_at(&params, at);
        store_number(params.output, i,
                     holds_reals(params.output) ? steps + zero
                                                : saturate_level(&params, rintf(steps) + zero));
    }
}

KERNEL dequantize_elements(const QuantizeParams params) {
    for (int64_t i = grid_thread(); i < params.count; i += grid_threads()) {
        int64_t at = scale_offset(&params, i);
        store_real(params.output, i,
                   (load_number(params.input, i) - zero_point_at(&params, at)) *
                       load_real(params.scale, at));
    }
}

/* One block. Writes the scale and the zero point that span the input and 0. */
KERNEL choose_quantization(const QuantizeParams params) {
    float least = 0;
    float most = 0;
    for (int64_t i = threadIdx.x; i < params.count; i += blockDim.x) {
        least = fminf(least, load_real(params.input, i));
        most = fmaxf(most, load_real(params.input, i));
    }
    least = block_reduce(COMBINE_MIN, least);
    most = block_reduce(COMBINE_MAX, most);
    if (threadIdx.x != 0)
        return;
    float scale = most == least ? 1 : (most - least) / (params.highest - params.lowest);
    store_real(params.scale, 0, scale);
    store_number(params.zero_point, 0,
                 rintf(saturate_level(&params, params.lowest - least / scale)));
}
