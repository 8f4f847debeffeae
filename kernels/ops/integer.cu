#include "kernels/ops/window.cuh"

KERNEL convolve_integers(const IntegerConvolutionParams params) {
    const ConvolutionParams *convolution = &params.convolution;
    const Windows *windows = &convolution->windows;
    int64_t input_zero = params.input_zero.address ? load_integer(params.input_zero, 0) : 0;
    for (int64_t i = grid_thread(); i < windows->count; i += grid_threads()) {
        int64_t plane = i / windows->output_plane;
        int64_t feature = plane % convolution->features;
        int64_t start = plane / (convolution->features / convolution->groups) *
                        convolution->group_channels * windows->input_plane;
        int64_t filter_zero = params.filter_zero.array.address
                                  ? load_integer_operand(&params.filter_zero, feature)
                                  : 0;
        int64_t sum = convolution->bias.address ? load_integer(convolution->bias, feature) : 0;
        for (int64_t tap = 0; tap < windows->taps; tap++) {
            int64_t offset = tap_offset(windows, false, i % windows->output_plane, tap);
            for (int64_t channel = 0; offset >= 0 && channel < convolution->group_channels;
                 channel++)
                sum +=
                    (load_integer(windows->input, start + channel * windows->input_plane + offset) -
                     input_zero) *
                    (load_integer(
                         convolution->weights,
                         (feature * convolution->group_channels + channel) * windows->taps + tap) -
                     filter_zero);
        }
        store_integer(windows->output, i, sum);
    }
}

KERNEL rescale_sums(const RescaleParams params) {
    for (int64_t i = grid_thread(); i < params.count; i += grid_threads()) {
        /* In float32, any order of the three factors can overflow where their product does not. */
        float value =
            (float)((double)load_number(params.sums, i) * load_operand(&params.scales[0], i) *
                    load_operand(&params.scales[1], i));
        if (params.bias.array.address)
            value += load_operand(&params.bias, i);
        if (params.step.address)
            value /= load_real(params.step, 0);
        if (!holds_reals(params.output))
            value = fminf(fmaxf(rintf(value) + load_number(params.zero_point, 0), params.lowest),
                          params.highest);
        store_number(params.output, i, value);
    }
}
