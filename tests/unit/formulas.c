#include "tests/unit/formulas.h"

static Number plus(Number x, double term) {
    return number_add(x, number(term));
}

static Number times(double factor, Number x) {
    return number_multiply(number(factor), x);
}

static Number sign(Number x) {
    return isnan(x.single) ? x : number((x.single > 0) - (x.single < 0));
}

static Number sigmoid(Number x) {
    return number_divide(number(1), plus(number_exp(number_negate(x)), 1));
}

static Number softplus(Number x) {
    return x.single > 0 ? number_add(x, number_log1p(number_exp(number_negate(x))))
                        : number_log1p(number_exp(x));
}

static Number softsign(Number x) {
    return number_divide(x, plus(number_fabs(x), 1));
}

static Number mish(Number x) {
    return number_multiply(x, number_tanh(softplus(x)));
}

static Number hard_sigmoid(Number x, Coefficients given) {
    return number_max(number(0), number_min(number(1), plus(times(given.first, x), given.second)));
}

static Number hard_swish(Number x) {
    Number line = plus(number_divide(x, number(6)), 0.5);
    return number_multiply(x, number_max(number(0), number_min(number(1), line)));
}

static Number leaky_relu(Number x, Coefficients given) {
    return x.single < 0 ? times(given.first, x) : x;
}

static Number elu(Number x, Coefficients given) {
    return x.single < 0 ? times(given.first, plus(number_exp(x), -1)) : x;
}

static Number selu(Number x, Coefficients given) {
    return times(given.second, elu(x, given));
}

static Number celu(Number x, Coefficients given) {
    return x.single < 0 ? times(given.first, number_expm1(number_divide(x, number(given.first))))
                        : x;
}

static Number gelu(Number x, Coefficients given) {
    Number cubic = number_add(x, times(0.044715, number_multiply(x, number_multiply(x, x))));
    Number step = given.first != 0 ? number_tanh(times(sqrt(M_2_PI), cubic))
                                   : number_erf(times(M_SQRT1_2, x));
    return number_multiply(times(0.5, x), plus(step, 1));
}

static Number swish(Number x, Coefficients given) {
    return number_multiply(x, sigmoid(times(given.first, x)));
}

static Number shrink(Number x, Coefficients given) {
    return x.single < -given.first  ? plus(x, given.second)
           : x.single > given.first ? plus(x, -given.second)
                                    : number(0);
}

static Number thresholded_relu(Number x, Coefficients given) {
    return x.single > given.first ? x : number(0);
}

static const struct {
    Number (*plain)(Number x);
    Number (*shaped)(Number x, Coefficients given);
} FORMULAS[OP_COUNT] = {
    [OP_SQRT] = {number_sqrt},
    [OP_EXP] = {number_exp},
    [OP_LOG] = {number_log},
    [OP_EXPM1] = {number_expm1},
    [OP_LOG1P] = {number_log1p},
    [OP_ERF] = {number_erf},
    [OP_SIN] = {number_sin},
    [OP_COS] = {number_cos},
    [OP_TAN] = {number_tan},
    [OP_ASIN] = {number_asin},
    [OP_ACOS] = {number_acos},
    [OP_ATAN] = {number_atan},
    [OP_SINH] = {number_sinh},
    [OP_COSH] = {number_cosh},
    [OP_TANH] = {number_tanh},
    [OP_ASINH] = {number_asinh},
    [OP_ACOSH] = {number_acosh},
    [OP_ATANH] = {number_atanh},
    [OP_CEIL] = {number_ceil},
    [OP_FLOOR] = {number_floor},
    [OP_ABS] = {number_fabs},
    [OP_ROUND] = {number_rint},
    [OP_NEG] = {number_negate},
    [OP_SIGN] = {sign},
    [OP_SIGMOID] = {sigmoid},
    [OP_SOFTPLUS] = {softplus},
    [OP_SOFTSIGN] = {softsign},
    [OP_MISH] = {mish},
    [OP_HARD_SWISH] = {hard_swish},
    [OP_HARD_SIGMOID] = {.shaped = hard_sigmoid},
    [OP_LEAKY_RELU] = {.shaped = leaky_relu},
    [OP_ELU] = {.shaped = elu},
    [OP_SELU] = {.shaped = selu},
    [OP_CELU] = {.shaped = celu},
    [OP_GELU] = {.shaped = gelu},
    [OP_SWISH] = {.shaped = swish},
    [OP_SHRINK] = {.shaped = shrink},
    [OP_THRESHOLDED_RELU] = {.shaped = thresholded_relu},
};

bool has_formula(OpKind op) {
    return FORMULAS[op].plain || FORMULAS[op].shaped;
}

Number formula_apply(OpKind op, Coefficients coefficients, Number x) {
    return FORMULAS[op].plain ? FORMULAS[op].plain(x) : FORMULAS[op].shaped(x, coefficients);
}
