/* The statistics of a normalized group, shared with the property that checks its moments. */
#pragma once

#include "reference/ball.h"

typedef struct {
    bool has_special; /* an element is NaN or infinite; nothing else is set */
    bool decided;
    const Format *format;
    double mean;
    double deviation; /* without epsilon */
    double root_mean_square;
    double input_error; /* the root mean square of the radii */
    double mean_error;  /* of a runtime's mean, against that of its own inputs */
    double mean_radius; /* the mean of the radii */
    double divisor;     /* sqrt(variance + epsilon), and the range of a runtime's */
    double least_divisor;
    double greatest_divisor;
} Moments;

/* The moments of `count` adjacent elements. */
Moments moments_of(const Ball *elements, int64_t count, double epsilon, bool one_pass_variance,
                   const Format *format);

/* (x - mean) / divisor, for an element of a decided group. */
Ball moments_normalize(const Moments *moments, Ball x);

/* The error of multiplying by the scale and adding the bias, before the result is stored. */
double norm_affine_error(double scaled, double bias, const Format *format);

/* normal * scale + bias. */
Ball scale_and_shift(Ball normal, Ball scale, Ball bias, const Format *format);
