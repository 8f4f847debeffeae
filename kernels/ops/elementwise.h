/* Parameters of the elementwise kernels. */
#pragma once

#include "kernels/params.h"

typedef enum { UNARY_NONE, UNARY_SQRT, UNARY_RELU, UNARY_SIGMOID, UNARY_TANH, UNARY_CLIP } Unary;

typedef enum { BINARY_ADD, BINARY_SUB, BINARY_MUL, BINARY_DIV } Binary;

/* A function of one element, alone or fused into another kernel. */
typedef struct {
    Unary function;
    Array low; /* Clip's bounds: scalars, which may be left out */
    Array high;
} Activation;

typedef struct {
    Activation activation;
    Array input;
    Array output;
    int64_t count;
} UnaryParams;

typedef struct {
    Binary function;
    Array left;
    Array right;
    Array output;
    Layout left_layout;
    Layout right_layout;
    int64_t count;
    FaultSet faults;
} BinaryParams;

typedef struct {
    Array input;
    Array output;
    int64_t count;
} ConvertParams;
