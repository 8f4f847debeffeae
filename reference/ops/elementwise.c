/* Add, Sub, Mul and Div. */
#include "reference/ops.h"

/* One element of an operand, with its place in a chain of sums and scalings. */
typedef struct {
    Ball ball;
    double magnitude;
    double roundings;
} Term;

typedef struct {
    /* Sets the magnitude too. The operands are decided. */
    Ball (*real)(Term left, Term right, const Format *format, double *magnitude);
    /* Returns false where a processor may trap. */
    bool (*integer)(__int128 left, __int128 right, __int128 *result);
    bool starts_chain;
} Arithmetic;

/* Whether every order of evaluation gives exactly `value`. A zero is left out, since its sign
 * depends on the order. */
static bool is_exact(Term left, Term right, double value, const Format *format) {
    return left.ball.radius + right.ball.radius + left.roundings + right.roundings == 0 &&
           fabs(value) >= format->least_normal && dtype_round(format->stored_as, value) == value;
}

/* What `other` suffers if a runtime adds it at the start of the chain that made `chained`. */
static double reordering_error(Term chained, Term other, const Format *format) {
    if (chained.roundings == 0)
        return 0;
    return (roundings_error(format, chained.roundings + 1) + format->storage_error) *
           other.magnitude;
}

static Ball add_reals(Term left, Term right, const Format *format, double *magnitude) {
    double value = left.ball.value + right.ball.value;
    *magnitude = left.magnitude + right.magnitude;
    /* The subtractions show that the sum did not round in double either. */
    if (!isfinite(value) ||
        (is_exact(left, right, value, format) && value - left.ball.value == right.ball.value &&
         value - right.ball.value == left.ball.value))
        return (Ball){value, 0};
    double carried = left.ball.radius + right.ball.radius;
    if (left.roundings + right.roundings == 0)
        return ball_rounded(value, carried + format->unit * (fabs(value) + carried), format);
    if (*magnitude > format->working_limit)
        return BALL_UNDECIDED;
    double reordered =
        reordering_error(left, right, format) + reordering_error(right, left, format);
    return ball_rounded(value,
                        carried + (format->unit + format->storage_error) * (*magnitude + carried) +
                            reordered,
                        format);
}

static Ball subtract_reals(Term left, Term right, const Format *format, double *magnitude) {
    right.ball.value = -right.ball.value;
    return add_reals(left, right, format, magnitude);
}

/* A product or a quotient that IEEE makes infinite or NaN. */
static Ball special_result(Term left, Term right, double value) {
    bool has_nan = isnan(left.ball.value) || isnan(right.ball.value);
    return !has_nan && (ball_sign_is_open(left.ball) || ball_sign_is_open(right.ball))
               ? BALL_UNDECIDED
               : (Ball){value, 0};
}

static Ball multiply_reals(Term left, Term right, const Format *format, double *magnitude) {
    Ball x = left.ball;
    Ball y = right.ball;
    double value = x.value * y.value;
    *magnitude = fmax(left.magnitude * fabs(y.value), fabs(x.value) * right.magnitude);
    if (!isfinite(value))
        return special_result(left, right, value);
    if (is_exact(left, right, value, format))
        return (Ball){value, 0};
    double carried = fabs(x.value) * y.radius + fabs(y.value) * x.radius + x.radius * y.radius;
    double folded = left.roundings + right.roundings > 0 ? format->storage_error : 0;
    return ball_rounded(value, carried + (format->unit + folded) * (*magnitude + carried), format);
}

static bool is_power_of_two(double value) {
    int exponent;
    return fabs(frexp(value, &exponent)) == 0.5;
}

/* A runtime may multiply by the reciprocal, rounded or approximate. */
static Ball divide_reals(Term left, Term right, const Format *format, double *magnitude) {
    Ball x = left.ball;
    Ball y = right.ball;
    double value = x.value / y.value;
    *magnitude = left.magnitude / fabs(y.value);
    if (!isfinite(value))
        return special_result(left, right, value);
    if (ball_sign_is_open(y) || (isfinite(y.value) && fabs(y.value) > 1 / format->least_normal))
        return BALL_UNDECIDED;
    if (is_exact(left, right, value, format) && is_power_of_two(y.value))
        return (Ball){value, 0};
    double carried = (x.radius + fabs(value) * y.radius) / (fabs(y.value) - y.radius);
    return ball_rounded(value,
                        carried + (roundings_error(format, 4) + format->storage_error) *
                                      (*magnitude + carried),
                        format);
}

static bool add_integers(__int128 left, __int128 right, __int128 *result) {
    *result = left + right;
    return true;
}

static bool subtract_integers(__int128 left, __int128 right, __int128 *result) {
    *result = left - right;
    return true;
}

static bool multiply_integers(__int128 left, __int128 right, __int128 *result) {
    *result = left * right;
    return true;
}

static bool divide_integers(__int128 left, __int128 right, __int128 *result) {
    *result = right != 0 ? left / right : 0;
    return right != 0;
}

static Term term_at(const BallTensor *tensor, int64_t element) {
    return (Term){tensor->balls[element], ball_tensor_magnitude(tensor, element),
                  tensor->roundings};
}

static bool evaluate_arithmetic(Evaluation *evaluation, const Node *node, Arithmetic arithmetic) {
    const BallTensor *left = evaluation_input(evaluation, node, 0);
    const BallTensor *right = evaluation_input(evaluation, node, 1);
    BallTensor *output = evaluation_new_output(evaluation, node, 0);
    double roundings = left->roundings + right->roundings;
    if (arithmetic.starts_chain || roundings > 0)
        evaluation_chain(evaluation, output, roundings + 1);
    Walk walk = walk_broadcast(&output->shape, &left->shape, &right->shape);
    int64_t count = shape_count(&output->shape);
    for (int64_t i = 0; i < count; i++, walk_next(&walk)) {
        Term x = term_at(left, walk.offset[0]);
        Term y = term_at(right, walk.offset[1]);
        bool decided = ball_is_decided(x.ball) && ball_is_decided(y.ball);
        if (output->integers) {
            __int128 result;
            /* An undecided divisor is stored as 0, and could be 0. */
            if (!arithmetic.integer(left->integers[walk.offset[0]], right->integers[walk.offset[1]],
                                    &result) ||
                (node->op == OP_DIV && result > dtype_info(output->dtype)->highest))
                return FAIL(evaluation->inference.status, STATUS_UNDECIDED,
                            "an integer division may be by zero or overflow, which a runtime may "
                            "refuse or die of");
            ball_tensor_set_integer(output, i, result, decided);
            continue;
        }
        double magnitude = 0;
        output->balls[i] =
            decided ? arithmetic.real(x, y, output->format, &magnitude) : BALL_UNDECIDED;
        if (output->magnitudes)
            output->magnitudes[i] = magnitude;
    }
    return true;
}

bool evaluate_add(Evaluation *evaluation, const Node *node) {
    return evaluate_arithmetic(evaluation, node,
                               (Arithmetic){add_reals, add_integers, .starts_chain = true});
}

bool evaluate_sub(Evaluation *evaluation, const Node *node) {
    return evaluate_arithmetic(
        evaluation, node, (Arithmetic){subtract_reals, subtract_integers, .starts_chain = true});
}

bool evaluate_mul(Evaluation *evaluation, const Node *node) {
    return evaluate_arithmetic(evaluation, node, (Arithmetic){multiply_reals, multiply_integers});
}

bool evaluate_div(Evaluation *evaluation, const Node *node) {
    return evaluate_arithmetic(evaluation, node, (Arithmetic){divide_reals, divide_integers});
}
