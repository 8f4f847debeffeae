/* Parameters of the elementwise kernels. */
#pragma once

#include "kernels/params.h"

typedef enum {
    FUNCTION_NONE,
    FUNCTION_ABS,
    FUNCTION_NEG,
    FUNCTION_SIGN,
    FUNCTION_CEIL,
    FUNCTION_FLOOR,
    FUNCTION_ROUND,
    FUNCTION_RECIPROCAL,
    FUNCTION_SQRT,
    FUNCTION_EXP,
    FUNCTION_LOG,
    FUNCTION_EXPM1,
    FUNCTION_LOG1P,
    FUNCTION_ERF,
    FUNCTION_SIN,
    FUNCTION_COS,
    FUNCTION_TAN,
    FUNCTION_ASIN,
    FUNCTION_ACOS,
    FUNCTION_ATAN,
    FUNCTION_SINH,
    FUNCTION_COSH,
    FUNCTION_TANH,
    FUNCTION_ASINH,
    FUNCTION_ACOSH,
    FUNCTION_ATANH,
    FUNCTION_IS_NAN,
    FUNCTION_IS_INF,
    FUNCTION_NOT,
    FUNCTION_BITWISE_NOT,
    FUNCTION_RELU,
    FUNCTION_CLIP,
    FUNCTION_SIGMOID,
    FUNCTION_LEAKY_RELU,
    FUNCTION_ELU,
    FUNCTION_SELU,
    FUNCTION_CELU,
    FUNCTION_GELU,
    FUNCTION_HARD_SIGMOID,
    FUNCTION_HARD_SWISH,
    FUNCTION_MISH,
    FUNCTION_SWISH,
    FUNCTION_SOFTPLUS,
    FUNCTION_SOFTSIGN,
    FUNCTION_SHRINK,
    FUNCTION_THRESHOLDED_RELU,
    FUNCTION_AFFINE,
    FUNCTION_SCALED_TANH,
    FUNCTION_SHARE, /* divides by the first coefficient */
    /* The rest take two operands. */
    FUNCTION_ADD,
    FUNCTION_SUB,
    FUNCTION_MUL,
    FUNCTION_DIV,
    FUNCTION_POW,
    FUNCTION_MOD,
    FUNCTION_MIN,
    FUNCTION_MAX,
    FUNCTION_PRELU,
    FUNCTION_EQUAL,
    FUNCTION_LESS,
    FUNCTION_LESS_OR_EQUAL,
    FUNCTION_GREATER,
    FUNCTION_GREATER_OR_EQUAL,
    FUNCTION_AND,
    FUNCTION_OR,
    FUNCTION_XOR,
    FUNCTION_SHIFT,
} Function;

/* A function with its constants, alone or fused into another kernel. */
typedef struct {
    Function function;
    float first; /* the operator's Coefficients */
    float second;
    Array low; /* Clip's bounds from opset 11: scalars, which may be left out */
    Array high;
} Formula;

/* Takes the value so far, and `other` if the function has two operands. */
typedef struct {
    Formula formula;
    Operand other;
    bool other_is_first;
} Link;

enum { MOST_LINKS = 4 };

/* Passes each element of `input` through the links. */
typedef struct {
    Operand input;
    Array output;
    int64_t count;
    int link_count;
    Link links[MOST_LINKS];
    FaultSet faults;
} MapParams;

typedef struct {
    Operand condition;
    Operand choices[2]; /* by condition */
    Array output;
    int64_t count;
} SelectParams;

typedef struct {
    Array input;
    Array output;
    int64_t count;
} ConvertParams;
