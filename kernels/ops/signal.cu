#include "kernels/elements.cuh"

#define FULL_TURN 6.2831853F

/* A thread a bin. The phase is reduced in integers, so that no angle passes one turn. */
KERNEL transform_directly(const FourierParams params) {
    const FourierForm *form = &params.form;
    for (int64_t i = grid_thread(); i < form->outer * form->frames * form->bins * form->inner;
         i += grid_threads()) {
        int64_t bin = i / form->inner % form->bins;
        int64_t frame = i / (form->inner * form->bins);
        int64_t first =
            frame / form->frames * form->samples + frame % form->frames * form->frame_step;
        float real = 0;
        float imaginary = 0;
        for (int64_t n = 0; n < form->terms; n++) {
            int64_t at = ((first + n) * form->inner + i % form->inner) * form->input_parts;
            float weight = params.window.address ? load_real(params.window, n)
                           : form->output_parts == 1 && 2 * n % form->length != 0 ? 2
                                                                                  : 1;
            float x = weight * load_real(params.input, at);
            float y = form->input_parts == 2 ? weight * load_real(params.input, at + 1) : 0;
            float angle = (form->is_inverse ? FULL_TURN : -FULL_TURN) *
                          (float)(bin * n % form->length) / (float)form->length;
            float cosine = cosf(angle);
            float sine = sinf(angle);
            real += x * cosine - y * sine;
            imaginary += x * sine + y * cosine;
        }
        float divisor = form->is_inverse ? (float)form->length : 1;
        store_real(params.output, i * form->output_parts, real / divisor);
        if (form->output_parts == 2)
            store_real(params.output, 2 * i + 1, imaginary / divisor);
    }
}

KERNEL fill_window(const CosineParams params) {
    for (int64_t i = grid_thread(); i < params.count; i += grid_threads()) {
        float cosine = cosf(FULL_TURN * (float)i / params.period);
        store_number(params.output, i,
                     params.coefficients[0] - params.coefficients[1] * cosine +
                         params.coefficients[2] * (2 * cosine * cosine - 1));
    }
}

/* The corners are evenly spaced in the logarithm of 700 + hertz. */
DEVICE float mel_corner(const MelParams *params, int64_t corner) {
    float low = log1pf(load_real(params->edges[0], 0) / 700);
    float high = log1pf(load_real(params->edges[1], 0) / 700);
    float hertz = 700 * expm1f(low + (high - low) * (float)corner / (float)(params->bands + 2));
    return floorf(hertz * (load_number(params->length, 0) + 1) / load_number(params->rate, 0));
}

KERNEL fill_mel_filters(const MelParams params) {
    for (int64_t i = grid_thread(); i < params.bins * params.bands; i += grid_threads()) {
        int64_t row = i / params.bands;
        float bin = (float)row;
        float peak = mel_corner(&params, i % params.bands + 1);
        float foot = mel_corner(&params, i % params.bands + (bin < peak ? 0 : 2));
        store_number(params.output, i,
                     bin == peak    ? 1
                     : foot == peak ? 0
                                    : fmaxf((bin - foot) / (peak - foot), 0));
    }
}
