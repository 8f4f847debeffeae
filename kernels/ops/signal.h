/* Parameters of the Fourier transforms, the windows and the mel filters. */
#pragma once

#include "graph/ops/signal_form.h"
#include "kernels/params.h"

typedef struct {
    FourierForm form;
    Array input;
    Array window; /* may be left out */
    Array output;
} FourierParams;

typedef struct {
    Array output;
    int64_t count;
    float coefficients[3];
    float period;
} CosineParams;

typedef struct {
    Array output;
    int64_t bins;
    int64_t bands;
    Array length;
    Array rate;
    Array edges[2];
} MelParams;
