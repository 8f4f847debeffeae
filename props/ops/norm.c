/* With scale and bias undone, a normalized group has mean 0 and deviation σ/√(σ²+ε). Normalizing
 * each channel alone passes both, so each channel's mean is checked as well. */
#include "graph/ops/norm.h"

#include "props/checks.h"
#include "reference/ops/norm.h"

typedef struct {
    const SeenValue *seen;
    NormForm form;
    const Ball *input;
    const Ball *scale;
    const BallTensor *bias;
    Walk walk;
    Ball *normals; /* the target's normalized values in one group, as well as they can be told */
} Undoing;

/* Returns false if some element cannot be undone, as under a scale of 0. */
static bool undo_group(Undoing *undoing, int64_t start) {
    const SeenValue *seen = undoing->seen;
    const Format *format = seen->expected->format;
    bool undone = true;
    for (int64_t i = 0; i < undoing->form.length; i++, walk_next(&undoing->walk)) {
        Ball scale = undoing->scale[undoing->walk.offset[0]];
        Ball bias = undoing->bias ? undoing->bias->balls[undoing->walk.offset[1]] : (Ball){0, 0};
        double result = tensor_real(&seen->actual, start + i);
        double normal = (result - bias.value) / scale.value;
        double error =
            ball_rounded(result,
                         bias.radius + norm_affine_error(result - bias.value, bias.value, format),
                         format)
                .radius;
        undoing->normals[i] = (Ball){normal, (error + fabs(normal) * scale.radius) /
                                                     (fabs(scale.value) - scale.radius) +
                                                 ball_rounded(0, 0, format).radius};
        undone &= fabs(scale.value) > scale.radius && ball_is_finite(undoing->normals[i]) &&
                  ball_is_finite(seen->expected->balls[start + i]);
    }
    return undone;
}

static bool moment_holds(const Undoing *undoing, const char *part, int64_t start,
                         const char *moment, double actual, Ball expected, Breach *breach) {
    const SeenValue *seen = undoing->seen;
    return ball_holds(expected, actual) ||
           BREACH(breach,
                  "with scale and bias undone, the %s that starts at %s%s has the %s %.6g; "
                  "expected %.6g ± %.2g",
                  part, seen->name, shape_index_text(&seen->actual.shape, start).text, moment,
                  actual, expected.value, expected.radius);
}

static bool group_holds(const Undoing *undoing, const Moments *exact, int64_t start,
                        Breach *breach) {
    const Format *format = exact->format;
    Moments seen = moments_of(undoing->normals, undoing->form.length, 0, false, format);
    double size = exact->root_mean_square + exact->input_error;
    double widest = exact->deviation + exact->input_error;
    double rounding = roundings_error(format, 4) * (size + fabs(exact->mean)) +
                      roundings_error(format, 8) * hypot(widest, exact->mean_error);
    double slack = rounding / exact->least_divisor + seen.input_error;
    Ball mean = {0, exact->mean_error / exact->least_divisor + slack};
    Ball deviation = ball_between(
        fmax(exact->deviation - exact->input_error, 0) / exact->greatest_divisor - slack,
        exact->deviation / exact->divisor, widest / exact->least_divisor + slack);
    return moment_holds(undoing, "group", start, "mean", seen.mean, mean, breach) &&
           moment_holds(undoing, "group", start, "deviation", seen.deviation, deviation, breach);
}

static bool channels_hold(const Undoing *undoing, const Moments *exact, int64_t start,
                          Breach *breach) {
    int64_t length = undoing->form.channel_length;
    for (int64_t first = 0; length < undoing->form.length && first < undoing->form.length;
         first += length) {
        double seen = 0;
        Ball mean = {0, 0};
        for (int64_t i = first; i < first + length; i++) {
            Ball normal = moments_normalize(exact, undoing->input[start + i]);
            seen += undoing->normals[i].value / (double)length;
            mean.value += normal.value / (double)length;
            mean.radius += (normal.radius + undoing->normals[i].radius) / (double)length;
        }
        if (!moment_holds(undoing, "channel", start + first, "mean", seen, mean, breach))
            return false;
    }
    return true;
}

bool norm_moments_hold(const Trial *trial, const SeenValue *seen, Breach *breach) {
    if (!is_result_of(seen, OP_GROUP_NORM) && !is_result_of(seen, OP_INSTANCE_NORM) &&
        !is_result_of(seen, OP_LAYER_NORM))
        return true;
    const Evaluation *evaluation = seen->evaluation;
    const Node *node = seen->producer;
    NormForm form;
    if (tensor_count(&seen->actual) == 0 || !norm_form(&evaluation->inference, node, &form))
        return true;
    Undoing undoing = {
        .seen = seen,
        .form = form,
        .input = evaluation_input(evaluation, node, 0)->balls,
        .scale = evaluation_input(evaluation, node, 1)->balls,
        .bias = evaluation_input(evaluation, node, 2),
        .walk = walk_broadcast(&form.view, &form.scale, &form.bias),
        .normals = ARENA_NEW(trial->arena, Ball, form.length),
    };
    for (int64_t start = 0; start < form.groups * form.length; start += form.length) {
        if (!undo_group(&undoing, start))
            continue;
        Moments exact = moments_of(undoing.input + start, form.length, form.epsilon,
                                   evaluation->options.one_pass_variance, seen->expected->format);
        if (exact.decided && (!group_holds(&undoing, &exact, start, breach) ||
                              !channels_hold(&undoing, &exact, start, breach)))
            return false;
    }
    return true;
}

static double extend_norm(bool squares, double norm, double x) {
    return squares ? hypot(norm, x) : norm + fabs(x);
}

bool unit_norms_hold(const Trial *trial, const SeenValue *seen, Breach *breach) {
    (void)trial;
    Lines lines;
    if (!is_result_of(seen, OP_LP_NORM) || tensor_count(&seen->actual) == 0 ||
        !lp_norm_form(&seen->evaluation->inference, seen->producer, &lines))
        return true;
    bool squares = node_int(seen->producer, "p", 2) == 2;
    for (int64_t line = 0; line < lines.outer * lines.inner; line++) {
        int64_t start = lines_start(&lines, line);
        double norm = 0;
        Ball expected = {0, 0};
        /* By the triangle inequality, the norm is off by no more than the norm of the radii. */
        for (int64_t i = start; i < start + lines.length * lines.inner; i += lines.inner) {
            Ball ball = seen->expected->balls[i];
            norm = extend_norm(squares, norm, tensor_real(&seen->actual, i));
            expected = (Ball){extend_norm(squares, expected.value, ball.value),
                              extend_norm(squares, expected.radius, ball.radius)};
        }
        if (fabs(norm - expected.value) > expected.radius)
            return BREACH(breach,
                          "the line that starts at %s%s has the norm %.8g; expected %.8g ± %.2g",
                          seen->name, shape_index_text(&seen->actual.shape, start).text, norm,
                          expected.value, expected.radius);
    }
    return true;
}
