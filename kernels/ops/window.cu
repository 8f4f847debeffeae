#include "kernels/ops/elementwise.cuh"
#include "kernels/ops/norm.cuh"
#include "kernels/ops/reduce.cuh"
#include "kernels/ops/window.cuh"

/* One feature's weights, as [channels, taps] with a gap after each channel. */
typedef struct {
    Array array;
    int64_t start;
    int64_t channel_stride;
} Filter;

DEVICE Filter filter_of(const ConvolutionParams *params, int64_t feature) {
    int64_t taps = params->windows.taps;
    int64_t group_features = params->features / params->groups;
    Filter filter = {params->weights, feature * params->group_channels * taps, taps};
    if (params->transposed) {
        filter.channel_stride = group_features * taps;
        filter.start = feature / group_features * params->group_channels * filter.channel_stride +
                       feature % group_features * taps;
    }
    return filter;
}

DEVICE void convolve_at(const ConvolutionParams *params, const Filter *filter, int64_t plane,
                        int64_t position) {
    const Windows *windows = &params->windows;
    int64_t feature = plane % params->features;
    int64_t start =
        plane / (params->features / params->groups) * params->group_channels * windows->input_plane;
    float sum = 0;
    for (int64_t tap = 0; tap < windows->taps; tap++) {
        int64_t offset = tap_offset(windows, params->transposed, position, tap);
        for (int64_t channel = 0; offset >= 0 && channel < params->group_channels; channel++)
            sum += load_real(windows->input, start + channel * windows->input_plane + offset) *
                   load_real(filter->array, filter->start + channel * filter->channel_stride + tap);
    }
    if (params->bias.address)
        sum += load_real(params->bias, feature);
    if (params->residual.address)
        sum += load_real(params->residual, plane * windows->output_plane + position);
    if (params->normalization.scale.address)
        sum = normalize_channel(&params->normalization, feature, sum);
    store_real(windows->output, plane * windows->output_plane + position,
               apply_formula(&params->activation, sum, 0));
}

/* A thread an output element. */
KERNEL convolve_directly(const ConvolutionParams params) {
    for (int64_t i = grid_thread(); i < params.windows.count; i += grid_threads()) {
        int64_t plane = i / params.windows.output_plane;
        Filter filter = filter_of(&params, plane % params.features);
        convolve_at(&params, &filter, plane, i % params.windows.output_plane);
    }
}

/* A block a plane of the output, whose filter it first copies to shared memory. */
KERNEL convolve_staged(const ConvolutionParams params) {
    SHARED(float, weights, [STAGED_WEIGHTS]);
    int64_t taps = params.windows.taps;
    Filter staged = {{weights, ELEMENT_FLOAT}, 0, taps};
    for (int64_t plane = blockIdx.x; plane < params.windows.count / params.windows.output_plane;
         plane += gridDim.x) {
        Filter filter = filter_of(&params, plane % params.features);
        for (int64_t k = threadIdx.x; k < params.group_channels * taps; k += blockDim.x)
            weights[k] =
                load_real(filter.array, filter.start + k / taps * filter.channel_stride + k % taps);
        __syncthreads();
        for (int64_t position = threadIdx.x; position < params.windows.output_plane;
             position += blockDim.x)
            convolve_at(&params, &staged, plane, position);
        __syncthreads();
    }
}

DEVICE int64_t column_major_offset(const Windows *windows, int64_t offset) {
    int64_t turned = 0;
    for (int k = windows->rank - 1; k >= 0; k--) {
        turned = turned * windows->axes[k].input + offset % windows->axes[k].input;
        offset /= windows->axes[k].input;
    }
    return turned;
}

/* Of equal maxima, the first is taken. A window that holds only padding has no index. */
KERNEL pool_maxima(const PoolParams params) {
    const Windows *windows = &params.windows;
    for (int64_t i = grid_thread(); i < windows->count; i += grid_threads()) {
        int64_t start = i / windows->output_plane * windows->input_plane;
        int64_t best = -1;
        int64_t highest = INT64_MIN;
        for (int64_t tap = 0; tap < windows->taps; tap++) {
            int64_t offset = tap_offset(windows, false, i % windows->output_plane, tap);
            int64_t order = offset < 0 ? INT64_MIN : load_order(windows->input, start + offset);
            if (order > highest) {
                highest = order;
                best = offset;
            }
        }
        if (best >= 0)
            store_integer(windows->output, i, load_integer(windows->input, start + best));
        else
            store_number(windows->output, i,
                         holds_reals(windows->output)              ? -INFINITY
                         : windows->output.element == ELEMENT_INT8 ? INT8_MIN
                                                                   : 0);
        if (params.indices.address)
            store_integer(
                params.indices, i,
                best < 0
                    ? -1
                    : start + (params.column_major ? column_major_offset(windows, best) : best));
    }
}

KERNEL pool_sums(const PoolParams params) {
    const Windows *windows = &params.windows;
    for (int64_t i = grid_thread(); i < windows->count; i += grid_threads()) {
        int64_t start = i / windows->output_plane * windows->input_plane;
        float sum = 0;
        int64_t counted = 0;
        for (int64_t tap = 0; tap < windows->taps; tap++) {
            int64_t offset = tap_offset(windows, false, i % windows->output_plane, tap);
            if (offset >= 0)
                sum += reduction_term(&params.reduction, load_real(windows->input, start + offset));
            counted += offset >= 0 || (offset == TAP_IN_PADDING && params.counts_padding);
        }
        store_real(windows->output, i, reduction_result(&params.reduction, sum, counted));
    }
}
