#include "props/compare/rewriter.h"

#include <string.h>

#include "graph/check/model_check.h"
#include "graph/formats/onnx.h"
#include "props/compare/compare.h"
#include "props/trial.h"

static bool read_pair(const Case *subject, Bytes after, Precision precision, Arena *arena,
                      ModelPair *pair, Status *status) {
    Model model;
    return onnx_read_model(after, arena, &model, status)
               ? pair_make(subject, &model, precision, arena, pair, status)
               : blame_after(status);
}

void judge_rewriter(const Case *subject, const Runner *runner, Arena *arena, Judgement *judgement) {
    *judgement = (Judgement){0};
    Model model = subject->model;
    Status status;
    Bytes after = {0};
    ModelPair pair;
    if (model.has_foreign_ops && !model_check(&model, &status))
        judgement_set_failure(judgement, &status);
    else if (!runner->rewrite(runner->context, subject, &runner->options, arena, &after, &status) ||
             !read_pair(subject, after, runner->traits->precision, arena, &pair, &status))
        judgement_set_target_failure(judgement, subject, &status);
    else if (subject->model.file)
        *judgement = compare_models(&pair, runner->progress, arena).judgement;
    else
        compare_outputs(&pair, runner->progress, arena, judgement);
    judgement->after = after;
}

bool rewritten_outputs(const Case *subject, Bytes after, Arena *arena, TensorList *outputs,
                       Status *status) {
    ModelPair pair;
    TensorList *own;
    if (!read_pair(subject, after, PRECISION_FULL, arena, &pair, status) ||
        !reference_outputs(&pair.after, arena, &own, status))
        return false;
    memcpy(outputs, own, case_run_count(subject) * sizeof *own);
    return true;
}
