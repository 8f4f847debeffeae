/* Each function of the ball arithmetic holds the exact result and that of float32, for any points
 * of its operands. It must also not get by with a wide ball. */
#include <float.h>

#include "graph/ops.h"
#include "reference/ops.h"
#include "reference/ops/norm.h"
#include "reference/ops/softmax.h"
#include "reference/sum.h"
#include "tests/unit/chain.h"
#include "tests/unit/formulas.h"

enum { MOST_TERMS = 40 };

/* A ball, and what a runtime computed in its place. */
typedef struct {
    Ball ball;
    Number point;
} Sample;

typedef struct {
    uint64_t random;
    const Format *format;
    bool is_hard; /* with radii, special values, and sizes from all of float32's range */
    OpKind op;
} Trial;

static int below(Trial *trial, int bound) {
    return random_below(&trial->random, bound);
}

static float draw_hard(Trial *trial, int terms) {
    static const float special[] = {0, -0.0F, INFINITY, -INFINITY, NAN, 1, -1, 0x1p-140F};
    int kind = below(trial, 4 * terms);
    if (kind == 0)
        return special[below(trial, COUNT_OF(special))];
    return kind == 1 ? draw_factor(&trial->random) : draw_ordinary(&trial->random);
}

/* The point is an end of the ball as often as not. `terms` keeps most long sums finite. */
static Sample draw_among(Trial *trial, int terms) {
    float point =
        trial->is_hard ? draw_hard(trial, terms) : (float)(2 * random_signed(&trial->random));
    Ball ball = {point, fabsf(point) < 0x1p-126F ? fabsf(point) : 0};
    if (trial->is_hard && isfinite(point) && below(trial, 2)) {
        double reach = ldexp(below(trial, 4) && point != 0 ? fabsf(point) : 1, -below(trial, 26));
        ball.value +=
            reach * (below(trial, 2) ? 2 * below(trial, 2) - 1 : random_signed(&trial->random));
        ball.radius += reach + 0x1p-52 * fabs(ball.value);
    }
    return (Sample){ball, number(point)};
}

static Sample draw(Trial *trial) {
    return draw_among(trial, 1);
}

static Sample magnitude_of(Sample x) {
    return (Sample){{fabs(x.ball.value), x.ball.radius}, number_fabs(x.point)};
}

#define BINARY_LAW(name)                                                                           \
    static Sample name(Trial *trial) {                                                             \
        Sample x = draw(trial);                                                                    \
        Sample y = draw(trial);                                                                    \
        return (Sample){ball_##name(x.ball, y.ball, trial->format),                                \
                        number_##name(x.point, y.point)};                                          \
    }
BINARY_LAW(add)
BINARY_LAW(subtract)
BINARY_LAW(multiply)
BINARY_LAW(divide)
BINARY_LAW(power)

static Number root_of(Number x, int order) {
    return order == 1 ? x : order == 2 ? number_sqrt(x) : number_cbrt(x);
}

static Sample root(Trial *trial) {
    Sample x = magnitude_of(draw(trial));
    int order = 1 + below(trial, 3);
    return (Sample){ball_root(x.ball, order, trial->format), root_of(x.point, order)};
}

static Sample function(Trial *trial) {
    static const float firsts[] = {1, 0.2F, 1.67326F, 0.01F, 3, 0};
    bool may_be_zero = trial->op != OP_CELU;
    Coefficients coefficients = {firsts[below(trial, (int)COUNT_OF(firsts) - !may_be_zero)]};
    coefficients.second = below(trial, 2) ? 0.5F : 1.0507F;
    Sample x = draw(trial);
    if (trial->op == OP_ACOSH && !trial->is_hard)
        x = (Sample){{x.point.single + 3.0F}, number(x.point.single + 3.0F)};
    return (Sample){
        function_apply(&reference_op(trial->op)->function, coefficients, x.ball, trial->format),
        formula_apply(trial->op, coefficients, x.point)};
}

static Sample rounded(Trial *trial) {
    Sample x = draw(trial);
    x.point.single = fabsf(x.point.single) < 0x1p-126F ? 0 : x.point.single;
    return ball_is_finite(x.ball)
               ? (Sample){ball_rounded(x.ball.value, x.ball.radius, trial->format), x.point}
               : x;
}

/* A target of a lower precision may round a value or not, and the two results stand for those. */
static Number perhaps_halved(Number x) {
    return (Number){(float)dtype_round(DTYPE_FLOAT16, x.single), x.exact};
}

static Sample stored(Trial *trial) {
    Sample x = draw(trial);
    const Format *half = format_of(DTYPE_FLOAT32, PRECISION_FP16);
    return (Sample){ball_stored(x.ball, DTYPE_FLOAT32, half), perhaps_halved(x.point)};
}

static Sample attribute(Trial *trial) {
    Number value = draw(trial).point;
    return (Sample){ball_of_attribute(value.single, format_of(DTYPE_FLOAT16, PRECISION_FULL)),
                    perhaps_halved(value)};
}

static Sample united(Trial *trial) {
    Sample x = draw(trial);
    Sample y = trial->is_hard ? draw(trial) : x;
    return (Sample){ball_union(x.ball, y.ball), (Number){y.point.single, x.point.exact}};
}

static Sample between(Trial *trial) {
    Sample x = draw(trial);
    Ball ball = x.ball;
    return (Sample){
        ball_between(ball.value - ball.radius, x.point.single, ball.value + ball.radius), x.point};
}

static Number sum_in_any_order(Trial *trial, Number *terms, int count) {
    for (; count > 1; count--) {
        int other = below(trial, count - 1);
        terms[other] = number_add(terms[other], terms[count - 1]);
    }
    return terms[0];
}

/* Gemm's alpha * sum(x * y) + beta * bias, with each step or without. */
static Sample dot(Trial *trial) {
    int count = 1 + below(trial, MOST_TERMS);
    float alpha = below(trial, 2) ? 1 : draw_ordinary(&trial->random);
    bool scales_terms = below(trial, 2);
    Sum sum = {0};
    Number terms[MOST_TERMS + 1] = {0};
    for (int i = 0; i < count; i++) {
        Sample x = draw_among(trial, count);
        Sample y = draw_among(trial, count);
        sum_add(&sum, x.ball, y.ball);
        terms[i] =
            number_multiply(number_multiply(x.point, y.point), number(scales_terms ? alpha : 1));
    }
    sum_round_factors(&sum, trial->format);
    (below(trial, 2) ? sum_scale : sum_scale_stored)(&sum, alpha, trial->format);
    Number total =
        number_multiply(sum_in_any_order(trial, terms, count), number(scales_terms ? 1 : alpha));
    if (below(trial, 2)) {
        Sample bias = draw(trial);
        float beta = draw_ordinary(&trial->random);
        sum_add_bias(&sum, bias.ball, beta, trial->format);
        total = number_add(total, number_multiply(bias.point, number(beta)));
        count++;
    }
    return (Sample){sum_ball(&sum, count, trial->format), total};
}

static Sample norm(Trial *trial) {
    int count = 1 + below(trial, MOST_TERMS);
    int order = 1 + below(trial, 3);
    Sum sum = {0};
    Number terms[MOST_TERMS] = {0};
    for (int i = 0; i < count; i++) {
        Sample x = draw_among(trial, count);
        sum_add_power(&sum, x.ball, order, trial->format);
        terms[i] = number_power(number_fabs(x.point), number(order));
    }
    return (Sample){sum_norm(&sum, count, order, trial->format),
                    root_of(sum_in_any_order(trial, terms, count), order)};
}

static int draw_line(Trial *trial, Ball *balls, Number *points) {
    int count = 2 + below(trial, MOST_TERMS - 1);
    for (int i = 0; i < count; i++) {
        Sample x = draw_among(trial, count);
        balls[i] = x.ball;
        points[i] = x.point;
    }
    return count;
}

static Sample softmax_of(Trial *trial, const Ball *input, Number *points, int count,
                         bool logarithm) {
    Ball output[MOST_TERMS];
    Weight weights[MOST_TERMS];
    softmax_row(&(Lines){.outer = 1, .length = count, .inner = 1}, input, output, weights,
                logarithm, trial->format);
    Number greatest = points[0];
    for (int i = 1; i < count; i++)
        greatest = number_max(greatest, points[i]);
    Number first = number_subtract(points[0], greatest);
    for (int i = 0; i < count; i++)
        points[i] = number_exp(number_subtract(points[i], greatest));
    Number total = sum_in_any_order(trial, points, count);
    return (Sample){output[0], logarithm ? number_subtract(first, number_log(total))
                                         : number_divide(number_exp(first), total)};
}

static Sample softmax(Trial *trial) {
    Ball input[MOST_TERMS];
    Number points[MOST_TERMS] = {0};
    int count = draw_line(trial, input, points);
    return softmax_of(trial, input, points, count, below(trial, 2));
}

/* Some scores get the lowest value added once or twice, which may or may not overflow. */
static Sample masked_softmax(Trial *trial) {
    Ball input[MOST_TERMS];
    Number points[MOST_TERMS] = {0};
    int count = draw_line(trial, input, points);
    int unmasked = below(trial, count);
    float divisor = below(trial, 2) ? 8 : trial->is_hard ? draw_factor(&trial->random) : 0.5F;
    for (int i = 0; i < count; i++) {
        for (int times = i == unmasked ? 0 : below(trial, 3); times > 0; times--) {
            input[i] = ball_add(input[i], (Ball){-FLT_MAX, 0}, trial->format);
            points[i] = number_add(points[i], number(-FLT_MAX));
        }
        input[i] = ball_divide(input[i], (Ball){fabsf(divisor), 0}, trial->format);
        points[i] = number_divide(points[i], number(fabsf(divisor)));
    }
    return softmax_of(trial, input, points, count, false);
}

static Number mean_of(Trial *trial, const Number *points, int count) {
    Number terms[MOST_TERMS] = {0};
    for (int i = 0; i < count; i++)
        terms[i] = points[i];
    return number_divide(sum_in_any_order(trial, terms, count), number(count));
}

static Sample normalization(Trial *trial) {
    const float epsilon = 1e-5F;
    Ball input[MOST_TERMS] = {0};
    Number points[MOST_TERMS] = {0};
    int count = draw_line(trial, input, points);
    Sample scale = draw(trial);
    Sample bias = draw(trial);
    Number mean = mean_of(trial, points, count);
    Number first = number_subtract(points[0], mean);
    for (int i = 0; i < count; i++)
        points[i] = number_power(number_subtract(points[i], mean), number(2));
    Number divisor = number_sqrt(number_add(mean_of(trial, points, count), number(epsilon)));
    Number result =
        number_add(number_multiply(number_divide(first, divisor), scale.point), bias.point);
    Moments moments = moments_of(input, count, epsilon, false, trial->format);
    if (moments.has_special || !moments.decided)
        return (Sample){BALL_UNDECIDED, result};
    return (Sample){scale_and_shift(moments_normalize(&moments, input[0]), scale.ball, bias.ball,
                                    trial->format),
                    result};
}

typedef struct {
    const char *name;
    Sample (*sample)(Trial *trial);
    OpKind op;
} Law;

static void a_ball_holds_its_results(void **state) {
    const Law *law = *state;
    int seeds = seed_count(law->op ? 1000 : 3000);
    int narrow = 0;
    int decided = 0;
    for (int seed = 0; seed < 2 * seeds; seed++) {
        Trial trial = {random_next(&(uint64_t){(uint64_t)seed}),
                       format_of(DTYPE_FLOAT32, PRECISION_FULL), seed % 2, law->op};
        Sample result = law->sample(&trial);
        Ball ball = result.ball;
        if (!ball_holds_number(ball, result.point))
            fail_msg("seed %d: %.17g, or %.9g in float32, is outside %.17g ± %.17g", seed,
                     mpfr_get_d(result.point.exact, MPFR_RNDN), result.point.single, ball.value,
                     ball.radius);
        decided += trial.is_hard && ball_is_decided(ball);
        narrow += !trial.is_hard && (ball.radius <= 1e-3 * fmax(fabs(ball.value), 1));
    }
    assert_in_range(narrow, seeds * 95 / 100, seeds);
    assert_in_range(decided, seeds / 2, seeds);
}

static void every_function_has_a_formula(void **state) {
    (void)state;
    for (OpKind op = OP_FIRST; op < OP_COUNT; op++)
        assert_int_equal(has_formula(op), reference_op(op)->evaluate == evaluate_function);
}

static const Law LAWS[] = {
    {"add", add},
    {"subtract", subtract},
    {"multiply", multiply},
    {"divide", divide},
    {"power", power},
    {"root", root},
    {"rounded", rounded},
    {"stored", stored},
    {"attribute", attribute},
    {"union", united},
    {"between", between},
    {"dot", dot},
    {"norm", norm},
    {"softmax", softmax},
    {"normalization", normalization},
    {"masked softmax", masked_softmax},
};

/* A level that follows a random draw has a radius far above its value. */
static void a_dequantized_level_may_round_at_the_far_end_of_its_radius(void **state) {
    (void)state;
    const Ball level = {-8, 88};
    for (int tenths = 1; tenths < 100; tenths++) {
        float scale = (float)tenths / 10;
        double radius = dequantizing_radius(level, (Ball){0, 0}, (Ball){scale, 0}, FLT_EPSILON / 2);
        Ball ball = {level.value * scale, radius};
        assert_true(ball_holds(ball, -96 * scale));
        assert_false(ball_holds(ball, -96.001F * scale));
    }
}

int test_balls(void) {
    enum { PLAIN_TESTS = 2, MOST_TESTS = PLAIN_TESTS + COUNT_OF(LAWS) + OP_COUNT };
    Law laws[MOST_TESTS];
    size_t count = 0;
    for (; count < COUNT_OF(LAWS); count++)
        laws[count] = LAWS[count];
    for (OpKind op = OP_FIRST; op < OP_COUNT; op++)
        if (has_formula(op))
            laws[count++] = (Law){op_schema(op)->name, function, op};
    struct CMUnitTest balls[MOST_TESTS] = {
        cmocka_unit_test(every_function_has_a_formula),
        cmocka_unit_test(a_dequantized_level_may_round_at_the_far_end_of_its_radius)};
    for (size_t i = 0; i < count; i++)
        balls[PLAIN_TESTS + i] =
            (struct CMUnitTest){laws[i].name, a_ball_holds_its_results, .initial_state = &laws[i]};
    return _cmocka_run_group_tests("balls", balls, PLAIN_TESTS + count, numbers_start, numbers_end);
}
