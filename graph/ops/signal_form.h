/* The sizes of a Fourier transform. Device code includes this. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* DFT or STFT. The input is [outer, samples, inner, input_parts], and the output is
 * [outer, frames, bins, inner, output_parts]. A part is real or imaginary. */
typedef struct {
    int64_t outer;
    int64_t samples;
    int64_t inner;
    int64_t frames;
    int64_t frame_step;
    int64_t length; /* of the transform */
    int64_t terms;  /* the samples that it reads */
    int64_t bins;
    int input_parts;
    int output_parts; /* 1 if the input is half of a symmetric spectrum */
    bool is_inverse;
} FourierForm;
