#include "reference/rewrites/rules.h"

static bool comes_from(const Argument *operand, OriginSource source) {
    return origin_has(&operand->tensor->origin, source);
}

static bool either_comes_from(const Operation *operation, OriginSource source) {
    return comes_from(&operation->left, source) || comes_from(&operation->right, source);
}

static double sum_steps(const Argument *operand) {
    return operand->tensor->origin.steps[FROM_SUM];
}

static double reach(Ball ball) {
    return fabs(ball.value) + ball.radius;
}

double operation_terms(const Operation *operation) {
    double left = argument_terms(&operation->left);
    double right = fabs(operation->right.ball.value);
    if (operation->kind == OPERATION_ADD)
        return left + argument_terms(&operation->right);
    if (operation->kind == OPERATION_MULTIPLY)
        return greater(left * right,
                       fabs(operation->left.ball.value) * argument_terms(&operation->right));
    return operation->kind == OPERATION_DIVIDE ? left / right : left * right + operation->shift;
}

/* Each rule is a test of an operation's origins, and the radius that it adds to one element. */

static bool follows_sum(const Operation *operation) {
    return either_comes_from(operation, FROM_SUM);
}

/* What `other` suffers if it is added first of all the terms of `sum`, which then rounds even if it
 * was exact. */
static double added_first(const Argument *sum, const Argument *other, const Format *format) {
    if (!comes_from(sum, FROM_SUM))
        return 0;
    return (roundings_error(format, sum_steps(sum) + 1) + format->storage_error) *
               argument_terms(other) +
           (sum->ball.radius == 0 ? format->unit * fabs(sum->ball.value) : 0);
}

static double reorder_sum(const Operation *operation, Ball result) {
    const Format *format = operation->format;
    if (!isfinite(result.value))
        return 0;
    double terms = operation_terms(operation);
    if (terms > format->working_limit)
        return INFINITY;
    return format->unit * (terms - fabs(result.value)) +
           format->storage_error *
               (terms + operation->left.ball.radius + operation->right.ball.radius) +
           added_first(&operation->left, &operation->right, format) +
           added_first(&operation->right, &operation->left, format);
}

/* Folded into the terms of a sum, an infinite factor meets zeros and both signs. */
static bool folds_infinity(const Operation *operation) {
    double left = operation->left.ball.value;
    return !isnan(operation->right.ball.value) &&
           ((comes_from(&operation->left, FROM_SUM) && isfinite(left)) ||
            (comes_from(&operation->right, FROM_SUM) && isinf(left)));
}

static double fold_scale(const Operation *operation, Ball result) {
    const Format *format = operation->format;
    Ball x = operation->left.ball;
    Ball y = operation->right.ball;
    if (!isfinite(result.value))
        return folds_infinity(operation) ? INFINITY : 0;
    double size = fabs(result.value);
    double terms = operation_terms(operation);
    if (terms > format->working_limit)
        return INFINITY;
    /* Only a power of two divides exactly, and it does so wherever it is moved. */
    if (operation->kind == OPERATION_DIVIDE)
        return result.radius == 0
                   ? 0
                   : (roundings_error(format, 4) + format->storage_error) * (terms - size);
    /* With the factor in its terms, a sum rounds even if it was exact. */
    double carried = fabs(x.value) * y.radius + reach(y) * x.radius;
    return greater(format->unit * size - carried, 0) + format->unit * (terms - size) +
           format->storage_error * (terms + carried);
}

static bool normalizes_sum(const Operation *operation) {
    return comes_from(&operation->left, FROM_SUM);
}

static double fold_normalization(const Operation *operation, Ball result) {
    (void)result;
    if (operation_terms(operation) > operation->format->largest)
        return INFINITY;
    double cancelled = argument_terms(&operation->left) - fabs(operation->left.ball.value);
    return operation->error * cancelled * fabs(operation->right.ball.value) +
           roundings_error(operation->format, sum_steps(&operation->left)) * operation->shift;
}

static bool is_scaled_beside_constant(const Argument *scaled, const Argument *bias) {
    return comes_from(scaled, FROM_CONSTANT_SCALE) && comes_from(bias, FROM_CONSTANTS);
}

static bool adds_constant_to_scaled(const Operation *operation) {
    return is_scaled_beside_constant(&operation->left, &operation->right) ||
           is_scaled_beside_constant(&operation->right, &operation->left);
}

static double factor_scale(const Operation *operation, Ball result) {
    const Format *format = operation->format;
    if (!isfinite(result.value))
        return 0;
    const Argument *bias = is_scaled_beside_constant(&operation->left, &operation->right)
                               ? &operation->right
                               : &operation->left;
    return (roundings_error(format, 2) + format->storage_error) *
               (fabs(bias->ball.value) + reach(result)) +
           format->storage_step;
}

static bool scales_clamped_sum(const Operation *operation) {
    return comes_from(&operation->left, FROM_CLAMPED_SUM) ||
           (operation->kind == OPERATION_MULTIPLY &&
            comes_from(&operation->right, FROM_CLAMPED_SUM));
}

/* How far a clamped sum may move, times what it is multiplied by. */
static double clamped_error(const Argument *clamped, double factor, const Format *format) {
    double terms = origin_size(&clamped->tensor->origin, FROM_CLAMPED_SUM, clamped->element);
    if (terms == 0 || !isfinite(terms) || !isfinite(clamped->ball.value) || isnan(factor))
        return 0;
    double error = roundings_error(format, 4) * terms;
    if (isinf(factor))
        return error + clamped->ball.radius >= fabs(clamped->ball.value) ? INFINITY : 0;
    return error * factor;
}

static double scale_before_clamp(const Operation *operation, Ball result) {
    (void)result;
    Ball y = operation->right.ball;
    if (operation->kind == OPERATION_DIVIDE)
        return clamped_error(&operation->left, 1 / (fabs(y.value) - y.radius), operation->format);
    return clamped_error(&operation->left, reach(y), operation->format) +
           clamped_error(&operation->right, reach(operation->left.ball), operation->format);
}

static bool sums_infinite_scale(const Operation *operation) {
    return either_comes_from(operation, FROM_INFINITE_SCALE);
}

static double leave_undecided(const Operation *operation, Ball result) {
    (void)operation;
    (void)result;
    return INFINITY;
}

static bool may_have_three_factors(const Operation *operation) {
    return operation->kind == OPERATION_PRODUCT ||
           operation->kind == OPERATION_ACCUMULATED_PRODUCT ||
           either_comes_from(operation, FROM_PRODUCT);
}

/* Below this, a result may lose more than one rounding. */
static double least_precise(const Format *format) {
    return format->flush +
           (format->storage_step > 0 ? format->storage_step / format->storage_error : 0);
}

/* Some order multiplies all the factors above 1 first, and another all those below. */
static double reorder_product(const Operation *operation, Ball result) {
    const Format *format = operation->format;
    const Product *product = &operation->product;
    if (product->factors < 3 || isnan(result.value))
        return 0;
    bool is_stored = operation->kind != OPERATION_ACCUMULATED_PRODUCT;
    double lost = format->flush + (is_stored ? format->storage_step : 0);
    if (isinf(result.value))
        return product->least < lost ? INFINITY : 0;
    double unit = format->unit + (is_stored ? format->storage_error : 0);
    /* The largest part lacks one factor, and its own last rounding passes no limit. Where the whole
     * is exact, so is each part that stays in range. */
    double growth = result.radius == 0 ? 1 : exp((product->factors - 3) * unit);
    if (!(product->peak * growth <= (is_stored ? format->largest : format->working_limit)))
        return INFINITY;
    bool underflows = !product->has_zero && product->least < least_precise(format);
    return (underflows ? (product->factors - 2) * lost * product->peak : 0) +
           (result.radius > 0 ? expm1(product->unrounded * unit) * reach(result) : 0);
}

static bool follows_quantizer(const Operation *operation) {
    return comes_from(&operation->left, FROM_QUANTIZER);
}

/* The one step that is left counts from the lowest level. */
static double merge_quantizers(const Operation *operation, Ball result) {
    (void)result;
    const DTypeInfo *type = dtype_info(operation->left.tensor->dtype);
    return roundings_error(operation->format, 4) * ((double)type->highest - (double)type->lowest) *
           fabs(operation->right.ball.value);
}

#define AT(kind) (1U << (kind))
#define AT_SCALINGS (AT(OPERATION_MULTIPLY) | AT(OPERATION_DIVIDE))

/* Each widens what those above it have left, since a runtime may apply several. */
static const struct {
    const char *name;
    unsigned kinds;
    bool (*matches)(const Operation *operation);
    double (*allowance)(const Operation *operation, Ball result); /* infinite for undecided */
} rules[RULE_COUNT] = {
    [RULE_REORDER_SUM] = {"reorder a sum", AT(OPERATION_ADD), follows_sum, reorder_sum},
    [RULE_FOLD_SCALE] = {"fold a scale into a sum", AT_SCALINGS, follows_sum, fold_scale},
    [RULE_FOLD_NORMALIZATION] = {"fold a normalization into a sum", AT(OPERATION_NORMALIZE),
                                 normalizes_sum, fold_normalization},
    [RULE_FACTOR_SCALE] = {"factor a constant scale out of a sum", AT(OPERATION_ADD),
                           adds_constant_to_scaled, factor_scale},
    [RULE_SCALE_BEFORE_CLAMP] = {"scale a sum before it is clamped", AT_SCALINGS,
                                 scales_clamped_sum, scale_before_clamp},
    [RULE_MOVE_INFINITE_SCALE] = {"move an infinite scale past a sum", AT(OPERATION_DOT),
                                  sums_infinite_scale, leave_undecided},
    [RULE_REORDER_PRODUCT] = {"reorder a product",
                              AT_SCALINGS | AT(OPERATION_PRODUCT) |
                                  AT(OPERATION_ACCUMULATED_PRODUCT),
                              may_have_three_factors, reorder_product},
    [RULE_MERGE_QUANTIZERS] = {"merge two quantizing pairs", AT(OPERATION_DEQUANTIZE),
                               follows_quantizer, merge_quantizers},
};

const char *rule_name(Rule rule) {
    return rules[rule].name;
}

void operation_match(Operation *operation, RuleSet left_out) {
    operation->rules = 0;
    for (Rule rule = 0; rule < RULE_COUNT; rule++)
        if (rules[rule].kinds & AT(operation->kind) && rules[rule].matches(operation))
            operation->rules |= RULE_BIT(rule) & ~left_out;
}

static Ball widen(Ball ball, double allowance, const Format *format) {
    if (allowance == 0)
        return ball;
    if (!isfinite(ball.value))
        return allowance < INFINITY ? ball : BALL_UNDECIDED;
    /* What was exact as written rounds once it is rewritten. */
    if (ball_is_exact(ball))
        ball = ball_rounded(ball.value, format->unit * fabs(ball.value), format);
    ball.radius += allowance * (1 + format->unit + format->storage_error);
    return reach(ball) <= format->largest ? ball : BALL_UNDECIDED;
}

/* A masked score stays far below in any order of summing, unless the terms behind an operand are
 * themselves near the limit. Other rewrites leave nothing known. */
static Ball keep_far_below(const Operation *operation, double bound) {
    if (operation->kind != OPERATION_ADD && operation->kind != OPERATION_MULTIPLY &&
        operation->kind != OPERATION_DIVIDE)
        return BALL_UNDECIDED;
    double cancelled = argument_terms(&operation->left) - fabs(operation->left.ball.value) +
                       argument_terms(&operation->right) - fabs(operation->right.ball.value);
    bool is_reordered = operation->rules & RULE_BIT(RULE_REORDER_PRODUCT);
    return !is_reordered && cancelled < operation->format->largest / 4
               ? ball_far_below(bound + cancelled / 16)
               : BALL_UNDECIDED;
}

Ball operation_widen(const Operation *operation, Ball written) {
    if (operation->rules == 0)
        return written;
    if (ball_is_far_below(written))
        return keep_far_below(operation, written.value);
    Ball ball = written;
    for (RuleSet left = operation->rules; left != 0 && ball_is_decided(ball); left &= left - 1)
        ball =
            widen(ball, rules[__builtin_ctz(left)].allowance(operation, ball), operation->format);
    return ball_is_decided(ball) || operation->kind != OPERATION_ADD
               ? ball
               : keep_far_below(operation, ball_upper_bound(written) * 15 / 16);
}
