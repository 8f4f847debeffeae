/* Each element is one possible draw, in a ball that holds every other. An integer has no radius, so
 * it is undecided unless only one can be drawn. */
#include "graph/ops/random.h"

#include <xxhash.h>

#include "reference/ops.h"

/* Of 10^22 draws of a normal law, fewer than one is so many deviations from the mean. */
enum { FARTHEST_DEVIATIONS = 10 };

/* Between 0 and 1, and neither. */
static double uniform_at(ValueId id, int64_t counter) {
    return ((double)(XXH3_64bits_withSeed(&counter, sizeof counter, (uint64_t)id) >> 12) + 0.5) *
           0x1p-52;
}

static Ball draw_real(Distribution from, ValueId id, int64_t element, const Format *format) {
    double first = from.first;
    double second = from.second;
    double share = uniform_at(id, 2 * element);
    double reach = FARTHEST_DEVIATIONS * fabs(second);
    Ball ball = from.law == LAW_UNIFORM
                    ? ball_between(first, first + share * (second - first), second)
                    : ball_between(first - reach,
                                   first + second * sqrt(-2 * log(share)) *
                                               cos(2 * M_PI * uniform_at(id, 2 * element + 1)),
                                   first + reach);
    if (from.law == LAW_UNIFORM ? !(first <= second) : !(second >= 0))
        return BALL_UNDECIDED;
    return ball_rounded(ball.value,
                        ball.radius + (roundings_error(format, 4) + format->storage_error) *
                                          (fabs(first) + fabs(second)),
                        format);
}

static void draw_bit(Ball chance, double share, BallTensor *output, int64_t element) {
    ball_tensor_set_exact(output, element, share < chance.value);
    if (!(chance.value - chance.radius >= 0 && chance.value + chance.radius <= 1))
        output->balls[element].radius = INFINITY;
    else if (chance.radius > 0 || (chance.value > 0 && chance.value < 1))
        output->balls[element].radius = output->integers ? INFINITY : 1;
}

/* The class whose logarithm is largest after Gumbel's noise. */
static void draw_class(const Ball *logarithms, int64_t classes, ValueId id, BallTensor *output,
                       int64_t element) {
    int64_t possible = 0;
    double best = -INFINITY;
    ball_tensor_set_exact(output, element, 0);
    for (int64_t k = 0; k < classes; k++) {
        double noisy = logarithms[k].value - log(-log(uniform_at(id, element * classes + k)));
        possible += ball_is_finite(logarithms[k]) ? 1 : logarithms[k].value == -INFINITY ? 0 : 2;
        if (noisy > best)
            ball_tensor_set_exact(output, element, k);
        best = greater(noisy, best);
    }
    if (possible != 1)
        output->balls[element].radius = INFINITY;
}

bool evaluate_random(Evaluation *evaluation, const Node *node) {
    Distribution from = distribution_of(node);
    const BallTensor *input = evaluation_input(evaluation, node, 0);
    BallTensor *output = evaluation_new_output(evaluation, node, 0);
    ValueId id = node_output(node, 0);
    int64_t count = shape_count(&output->shape);
    int64_t classes = from.law == LAW_MULTINOMIAL ? input->shape.dims[1] : 1;
    if (!evaluation_afford(evaluation, 32 * (double)count * (double)classes))
        return false;
    for (int64_t i = 0; i < count; i++) {
        if (from.law == LAW_BERNOULLI)
            draw_bit(input->balls[i], uniform_at(id, i), output, i);
        else if (from.law == LAW_MULTINOMIAL)
            draw_class(input->balls + i / output->shape.dims[1] * classes, classes, id, output, i);
        else
            output->balls[i] = draw_real(from, id, i, output->format);
    }
    return true;
}
