#include "tests/unit/number.h"

enum { BITS = 256, SLOTS = 4096 };

static mpfr_t slots[SLOTS];

int numbers_start(void **state) {
    (void)state;
    for (int i = 0; i < SLOTS; i++)
        mpfr_init2(slots[i], BITS);
    return 0;
}

int numbers_end(void **state) {
    (void)state;
    for (int i = 0; i < SLOTS; i++)
        mpfr_clear(slots[i]);
    mpfr_free_cache();
    return 0;
}

static Number next_number(float single) {
    static size_t used;
    return (Number){single, slots[used++ % SLOTS]};
}

Number number(double value) {
    Number result = next_number((float)value);
    mpfr_set_d(result.exact, value, MPFR_RNDN);
    return result;
}

bool ball_holds_number(Ball ball, Number x) {
    Number distance = number_fabs(number_subtract(x, number(ball.value)));
    bool holds_exact = ball_is_finite(ball) && mpfr_number_p(x.exact)
                           ? mpfr_cmp_d(distance.exact, ball.radius) <= 0
                           : ball_holds(ball, mpfr_get_d(x.exact, MPFR_RNDN));
    return holds_exact && ball_holds(ball, x.single);
}

#define DEFINE_UNARY(name, in_mpfr)                                                                \
    Number number_##name(Number x) {                                                               \
        Number result = next_number(name##f(x.single));                                            \
        (mpfr_##in_mpfr)(result.exact, x.exact, MPFR_RNDN);                                        \
        return result;                                                                             \
    }
UNARY_FUNCTIONS(DEFINE_UNARY)

#define DEFINE_BINARY(name, in_float32, in_mpfr)                                                   \
    Number number_##name(Number x, Number y) {                                                     \
        Number result = next_number(in_float32);                                                   \
        mpfr_##in_mpfr(result.exact, x.exact, y.exact, MPFR_RNDN);                                 \
        return result;                                                                             \
    }
DEFINE_BINARY(add, x.single + y.single, add)
DEFINE_BINARY(subtract, x.single - y.single, sub)
DEFINE_BINARY(multiply, (x.single * y.single), mul)
DEFINE_BINARY(divide, x.single / y.single, div)
DEFINE_BINARY(power, powf(x.single, y.single), pow)
DEFINE_BINARY(min, fminf(x.single, y.single), min)
DEFINE_BINARY(max, fmaxf(x.single, y.single), max)

Number number_negate(Number x) {
    return number_multiply(number(-1), x);
}
