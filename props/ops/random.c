/* A draw has the range and the moments of its law. The bounds are those of Bernstein, and of
 * Laurent and Massart, which hold for any number of elements. */
#include "graph/ops/random.h"

#include <inttypes.h>
#include <math.h>

#include "props/checks.h"

/* A sound draw passes one bound with a chance of 1 - exp(-30), which is 1 - 10^-13. */
static const double surprise = 30;

static bool reals_hold(const SeenValue *seen, Distribution from, Breach *breach) {
    bool is_uniform = from.law == LAW_UNIFORM;
    double mean = is_uniform ? ((double)from.first + from.second) / 2 : from.first;
    double deviation = is_uniform ? ((double)from.second - from.first) / sqrt(12) : from.second;
    double count = (double)tensor_count(&seen->actual);
    double sum = 0;
    double squares = 0;
    for (int64_t i = 0; i < tensor_count(&seen->actual); i++) {
        double distance = tensor_real(&seen->actual, i) - mean;
        if (!ball_is_finite(seen->expected->balls[i]))
            return true;
        sum += distance;
        squares += distance * distance;
    }
    const Format *format = seen->expected->format;
    double rounding = ball_rounded(0,
                                   (roundings_error(format, 4) + format->storage_error) *
                                       (fabs(mean) + 10 * deviation),
                                   format)
                          .radius;
    double share = surprise / count;
    double allowed = deviation * sqrt(2 * share) + rounding;
    if (fabs(sum / count) > allowed)
        return BREACH(breach, "the %.0f elements of %s have the mean %.4g; expected %.4g ± %.2g",
                      count, seen->name, mean + sum / count, mean, allowed);
    double spread = sqrt(squares / count);
    double least = deviation * sqrt(fmax(1 - 2 * sqrt(share), 0)) - rounding;
    double most = deviation * sqrt(1 + 2 * sqrt(share) + 2 * share) + rounding;
    return !(spread < least || spread > most) ||
           BREACH(breach, "the %.0f elements of %s have the deviation %.4g; expected %.4g to %.4g",
                  count, seen->name, spread, fmax(least, 0), most);
}

/* How often an event came, against how often it should have. */
typedef struct {
    int64_t seen;
    double expected;
    double variance;
    double doubt; /* of `expected`, from the radii of the chances */
} Tally;

static void tally_add(Tally *tally, bool happened, Ball chance) {
    tally->seen += happened;
    tally->expected += chance.value;
    tally->variance += chance.value * (1 - chance.value) + chance.radius;
    tally->doubt += chance.radius;
}

static double tally_allowance(const Tally *tally) {
    return sqrt(2 * surprise * tally->variance) + 2 * surprise / 3 + tally->doubt;
}

static bool tally_holds(const Tally *tally) {
    return !(fabs((double)tally->seen - tally->expected) > tally_allowance(tally));
}

/* Low and high chances are counted apart, since a draw with 1 - p may have the right total. */
static bool bits_hold(const SeenValue *seen, const BallTensor *chances, Breach *breach) {
    Tally tallies[2] = {0};
    const Format *format = chances->format;
    for (int64_t i = 0; i < tensor_count(&seen->actual); i++) {
        double bit = tensor_real(&seen->actual, i);
        Ball chance = chances->balls[i];
        if (bit != 0 && bit != 1)
            return BREACH(breach, "%s, which is neither 0 nor 1", actual_text(seen, i).text);
        if (chance.value >= 0 && chance.value <= 1)
            tally_add(&tallies[chance.value > 0.5], bit == 1,
                      (Ball){chance.value,
                             chance.radius + roundings_error(format, 1) + format->storage_error});
    }
    for (size_t k = 0; k < COUNT_OF(tallies); k++)
        if (!tally_holds(&tallies[k]))
            return BREACH(
                breach, "where the chance is %s 0.5, %s has %" PRId64 " ones; expected %.0f ± %.0f",
                k ? "above" : "at most", seen->name, tallies[k].seen, tallies[k].expected,
                tally_allowance(&tallies[k]));
    return true;
}

/* The chance of the likeliest class of a row of logarithms. */
static Ball likeliest_class(const BallTensor *logarithms, int64_t row, int64_t *likeliest) {
    int64_t classes = logarithms->shape.dims[1];
    const Ball *balls = logarithms->balls + row * classes;
    double total = 0;
    double radius = 0;
    *likeliest = 0;
    for (int64_t k = 0; k < classes; k++)
        *likeliest = balls[k].value > balls[*likeliest].value ? k : *likeliest;
    for (int64_t k = 0; k < classes; k++) {
        total += exp(balls[k].value - balls[*likeliest].value);
        radius = fmax(radius, balls[k].radius);
    }
    const Format *format = logarithms->format;
    return (Ball){1 / total, expm1(2 * radius) + roundings_error(format, (double)classes + 8) +
                                 4 * format->storage_error};
}

static bool classes_hold(const SeenValue *seen, const BallTensor *logarithms, Breach *breach) {
    int64_t samples = seen->actual.shape.dims[1];
    Tally tally = {0};
    for (int64_t row = 0; row < seen->actual.shape.dims[0]; row++) {
        int64_t likeliest;
        Ball chance = likeliest_class(logarithms, row, &likeliest);
        for (int64_t i = row * samples; ball_is_finite(chance) && i < (row + 1) * samples; i++) {
            int64_t drawn = tensor_integer(&seen->actual, i);
            if (drawn < 0 || drawn >= logarithms->shape.dims[1])
                return BREACH(breach, "%s, which is no class", actual_text(seen, i).text);
            tally_add(&tally, drawn == likeliest, chance);
        }
    }
    return tally_holds(&tally) ||
           BREACH(breach,
                  "%s has its row's likeliest class %" PRId64 " times; expected %.0f ± %.0f",
                  seen->name, tally.seen, tally.expected, tally_allowance(&tally));
}

bool draw_moments_hold(const Trial *trial, const SeenValue *seen, Breach *breach) {
    (void)trial;
    if (!seen->producer || !op_has(seen->producer->op, TRAIT_RANDOM) ||
        tensor_count(&seen->actual) == 0)
        return true;
    Distribution from = distribution_of(seen->producer);
    if (from.law == LAW_UNIFORM || from.law == LAW_NORMAL)
        return reals_hold(seen, from, breach);
    return (from.law == LAW_BERNOULLI ? bits_hold : classes_hold)(
        seen, evaluation_input(seen->evaluation, seen->producer, 0), breach);
}
