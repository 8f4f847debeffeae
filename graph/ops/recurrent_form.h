/* The sizes of the recurrent operators. Device code includes this. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    ACTIVATION_SIGMOID,
    ACTIVATION_TANH,
    ACTIVATION_RELU,
    ACTIVATION_SOFTSIGN,
    ACTIVATION_SOFTPLUS,
    ACTIVATION_LEAKY_RELU,
    ACTIVATION_THRESHOLDED_RELU,
    ACTIVATION_ELU,
    ACTIVATION_HARD_SIGMOID,
    ACTIVATION_AFFINE,
    ACTIVATION_SCALED_TANH,
    ACTIVATION_KINDS
} ActivationKind;

typedef struct {
    ActivationKind kind;
    float alpha;
    float beta;
} Activation;

enum { RNN_GATES = 1, GRU_GATES = 3, LSTM_GATES = 4 };
enum {
    RECURRENT_BIAS = 3,
    RECURRENT_LENGTHS,
    RECURRENT_HIDDEN,
    RECURRENT_CELL,
    RECURRENT_PEEPHOLES
};

/* Where the vector of a step, a direction and a sample starts. */
typedef struct {
    int64_t step;
    int64_t direction;
    int64_t sample;
} RecurrentStrides;

/* RNN, GRU or LSTM, which `gates` tells apart. */
typedef struct {
    int gates;
    int64_t steps;
    int64_t batch;
    int64_t input_size;
    int64_t hidden;
    int directions;
    bool is_reversed[2]; /* by direction */
    Activation activations[2][3];
    float clip; /* infinite for none */
    bool couples_gates;
    bool resets_after_product;
    RecurrentStrides input;
    RecurrentStrides output;
    RecurrentStrides state;
} RecurrentForm;

/* Each sample has `state_heads` matrices of [key_size, value_size]. */
typedef struct {
    int64_t batch;
    int64_t steps;
    int64_t query_heads;
    int64_t key_heads;
    int64_t state_heads;
    int64_t output_heads;
    int64_t key_size;
    int64_t value_size;
    int64_t decays; /* a token; 0 if it has none */
    int64_t rates;  /* likewise */
    double scale;
} LinearAttentionForm;
