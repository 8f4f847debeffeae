/* A function of one element, and how far its implementations may be off. */
#pragma once

#include "graph/ops/elementwise.h"
#include "reference/ball.h"

typedef enum {
    FUNCTION_EXACT = 1,     /* it does not round */
    FUNCTION_COMPOSITE = 2, /* ONNX defines it by other operators, whose results may be stored */
    FUNCTION_FLOAT32_CONSTANTS = 4, /* that definition holds float32 constants, whatever the type */
    FUNCTION_NAN_IS_OPEN = 8,       /* it is made of comparisons, which may or may not keep NaN */
    FUNCTION_OVERFLOWS = 16,        /* an infinite result is no pole */
    FUNCTION_HAS_POLES = 32,        /* it rises between them */
    FUNCTION_JUMPS = 64,            /* at plus or minus its first coefficient */
} FunctionFlags;

/* The errors are in roundings. The function is monotone on each side of 0, unless it has a slope.
 */
typedef struct {
    double (*plain)(double x);
    double relative_error;
    double absolute_error; /* scaled by the coefficients, where those are above 1 */
    unsigned flags;
    double (*shaped)(double x, Coefficients coefficients); /* in the place of `plain` */
    double input_error;                                    /* absolute, for each unit of |x| */
    double argument_error; /* relative, of x before the function sees it */
    double slope;          /* the steepest */
    double shader_error;   /* absolute, under ALLOWS_SHADER_FUNCTIONS */
    Wide (*integer)(Wide x, Coefficients coefficients); /* NULL where integer results are open */
} Function;

/* The image of a ball. */
Ball function_apply(const Function *function, Coefficients coefficients, Ball x,
                    const Format *format);

/* The same for an operator's function, with any coefficients at 1. */
Ball ball_function(OpKind op, Ball x, const Format *format);

/* The functions that libm lacks. */
double real_negative(double x);
double real_sign(double x);
double real_sigmoid(double x);
double real_softplus(double x);
double real_softsign(double x);
double real_mish(double x);
double real_hard_swish(double x);
double real_leaky_relu(double x, Coefficients coefficients);
double real_elu(double x, Coefficients coefficients);
double real_selu(double x, Coefficients coefficients);
double real_celu(double x, Coefficients coefficients);
double real_gelu(double x, Coefficients coefficients);
double real_hard_sigmoid(double x, Coefficients coefficients);
double real_swish(double x, Coefficients coefficients);
double real_shrink(double x, Coefficients coefficients);
double real_thresholded_relu(double x, Coefficients coefficients);
Wide integer_absolute(Wide x, Coefficients coefficients);
Wide integer_negative(Wide x, Coefficients coefficients);
Wide integer_sign(Wide x, Coefficients coefficients);
Wide integer_shrink(Wide x, Coefficients coefficients);
