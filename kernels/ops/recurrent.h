/* Parameters of the operators that work along a sequence. Any operand that ONNX lets a node leave
 * out may be left out. */
#pragma once

#include "graph/ops/recurrent_form.h"
#include "kernels/ops/elementwise.h"

typedef struct {
    RecurrentForm form;
    Formula activations[2][3];
    Array input;
    Array weights;
    Array recurrence;
    Array bias;
    Array lengths;
    Array initial[2]; /* the hidden state and the cell's */
    Array peepholes;
    Array output;
    Array final[2];
    Array states; /* float32 [directions * batch, 3, hidden] */
} RecurrentParams;

typedef struct {
    Array input;
    Array output;
    Array lengths;
    int64_t count;
    int64_t steps;
    int64_t step_stride;
    int64_t batch;
    int64_t sample_stride;
} ReverseParams;

typedef struct {
    Array input;
    Array weights;
    Array bias;
    Array past;
    Array output;
    Array present;
    int64_t rows;
    int64_t channels;
    int64_t length;
    int64_t kernel;
    int64_t dilation;
    Formula activation;
} CausalConvParams;

typedef struct {
    LinearAttentionForm form;
    Array queries;
    Array keys;
    Array values;
    Array past;
    Array decays;
    Array rates;
    Array output;
    Array present;
    Array trajectory;
    Array state; /* float32, like `present` */
} LinearAttentionParams;

/* The caches are [rows, length, inner], and the update is [rows, written, inner]. */
typedef struct {
    Array past;
    Array update;
    Array starts;
    Array present;
    int64_t count;
    int64_t length;
    int64_t inner;
    int64_t written;
    int64_t sample_rows;
} CacheParams;
