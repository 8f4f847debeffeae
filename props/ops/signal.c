/* A Fourier transform keeps its signal's energy. This tells a wrong scale or a lost sample from a
 * wrong phase or order, so it looks only where the reference disagrees. */
#include "graph/ops/signal.h"

#include <math.h>

#include "props/checks.h"

/* The roots of the sums of squares over one transform. */
typedef struct {
    double actual;
    double expected;
    double radius;
} Norms;

/* By Parseval's identity, the exact result has the norm of the signal, times a known factor. */
static Norms norms_of(const SeenValue *seen, const FourierForm *form, int64_t transform) {
    int64_t step = form->inner * form->output_parts;
    int64_t start =
        transform / form->inner * form->bins * step + transform % form->inner * form->output_parts;
    Norms norms = {0};
    for (int64_t k = 0; k < form->bins * form->output_parts; k++) {
        int64_t at = start + k / form->output_parts * step + k % form->output_parts;
        Ball ball = seen->expected->balls[at];
        norms = (Norms){hypot(norms.actual, tensor_real(&seen->actual, at)),
                        hypot(norms.expected, ball.value), hypot(norms.radius, ball.radius)};
    }
    return norms;
}

bool energy_is_kept(const Trial *trial, const SeenValue *seen, Breach *breach) {
    FourierForm form;
    if (!(is_result_of(seen, OP_DFT) || is_result_of(seen, OP_STFT)) ||
        !operands_are_given(trial, seen->producer) ||
        tensor_agrees(seen->expected, &seen->actual) ||
        !fourier_form(&seen->evaluation->inference, seen->producer, &form) ||
        form.bins != form.length)
        return true;
    for (int64_t transform = 0; transform < form.outer * form.frames * form.inner; transform++) {
        Norms norms = norms_of(seen, &form, transform);
        if (fabs(norms.actual - norms.expected) > norms.radius)
            return BREACH(
                breach, "transform %ld of %s has the energy %.10g, where its signal's gives %.10g",
                (long)transform, seen->name, norms.actual * norms.actual,
                norms.expected * norms.expected);
    }
    return true;
}
