#include "reports/bug/bug_report.h"

#include <math.h>
#include <stdlib.h>

#include "props/judge/deep.h"
#include "reports/out_folder.h"

static Tensor allowed_error(const BallTensor *balls, const Tensor *expected, Arena *arena) {
    Tensor allowed = tensor_new(arena, DTYPE_FLOAT64, &expected->shape);
    for (int64_t i = 0; i < tensor_count(&allowed); i++) {
        Ball ball = shape_equal(&balls->shape, &expected->shape) ? balls->balls[i] : BALL_UNDECIDED;
        double rounding = balls->integers || !ball_is_finite(ball)
                              ? 0
                              : fabs(tensor_real(expected, i) - ball.value);
        tensor_set_real(&allowed, i, ball.radius + rounding);
    }
    return allowed;
}

/* Under `overflow` the bounds of the lower precision are open, so the full one's values stand, with
 * the error that counts as tight. */
static TensorList *allowed_errors(const Case *subject, const Judgement *judgement, Arena *arena) {
    TensorList *allowed = ARENA_NEW(arena, TensorList, case_run_count(subject));
    Status ignored;
    bool overflows = judgement->verdict == VERDICT_OVERFLOW;
    const Evaluation *runs = reference_runs(
        subject, (ReferenceOptions){overflows ? PRECISION_FULL : judgement->precision}, arena,
        &ignored);
    for (size_t run = 0; runs && run < case_run_count(subject); run++) {
        for (size_t i = 0; i < judgement->expected[run].count; i++) {
            const BallTensor *balls =
                evaluation_value(&runs[run], subject->model.graph.outputs.items[i]);
            Tensor errors = allowed_error(balls, &judgement->expected[run].items[i], arena);
            BallCensus census = ball_tensor_census(balls);
            double slack = format_of(DTYPE_FLOAT32, judgement->precision)->tight_share *
                           fmax(census.greatest, -census.least);
            for (int64_t k = 0; overflows && k < tensor_count(&errors); k++)
                tensor_set_real(&errors, k, tensor_real(&errors, k) + slack);
            LIST_PUSH(arena, allowed[run], errors);
        }
    }
    return allowed;
}

/* The radii of a whole deep model would allow anything. */
static TensorList *scattered_errors(const Case *subject, const Judgement *judgement, Arena *arena) {
    TensorList *allowed = ARENA_NEW(arena, TensorList, case_run_count(subject));
    Status ignored;
    Scatter *scatters = scatters_start(subject, judgement->precision, NULL, arena, &ignored);
    for (size_t run = 0; scatters && run < case_run_count(subject); run++) {
        for (size_t i = 0; i < judgement->expected[run].count; i++) {
            BallTensor bounds = scatter_bounds(&scatters[run], i);
            LIST_PUSH(arena, allowed[run],
                      allowed_error(&bounds, &judgement->expected[run].items[i], arena));
        }
    }
    return allowed;
}

bool bug_report_check_names(const char *folder, const TargetRecord *target, Status *status) {
    return out_folder_check_name(folder, "report.md", status) &&
           repro_check_names(folder, target, status) &&
           (!target->tools || out_folder_check_name(folder, target->tools->inputs_file, status));
}

bool bug_report_write(const char *folder, BugReport report, Status *status) {
    Arena arena = {0};
    bool is_whole = report.judgement->is_within_whole && !report.subject->model.has_foreign_ops;
    report.allowed =
        (is_whole ? scattered_errors : allowed_errors)(report.subject, report.judgement, &arena);
    Capture page;
    bug_report_print(capture_start(&page), &report, &arena);
    bool written = capture_write(&page, path_join(&arena, folder, "report.md"), status) &&
                   repro_write(folder, &report, &arena, status) &&
                   (!report.target->tools ||
                    report.target->tools->write_inputs(folder, report.subject, &arena, status));
    arena_free(&arena);
    return written;
}
