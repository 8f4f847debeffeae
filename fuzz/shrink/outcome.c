#include "fuzz/shrink/outcome.h"
#include "fuzz/resources.h"
#include "graph/node.h"
#include "reports/bug_report.h"

/* A runtime that drops a Cast to 16 bits shows it through whichever operator reads the Cast. That
 * the Cast could not be cut clears the reader. */
static bool is_lost_rounding(const Shrunk *shrunk) {
    const Model *model = &shrunk->subject.model;
    if (shrunk->judgement.verdict != VERDICT_WRONG || graph_node_count(&model->graph) < 2)
        return false;
    bool is_lost = false;
    LIST_EACH (node, model->graph.nodes) {
        if (node->op != OP_CAST && node->op != OP_CAST_LIKE)
            continue;
        DType dtype = model_value(model, node_output(node, 0))->dtype;
        if (!dtype_in(dtype, DTYPES_HALF))
            continue;
        Arena arena = {.limit = shrunk->arena.limit};
        Judgement loose;
        judge_outputs(&shrunk->subject, shrunk->judgement.actual,
                      (ReferenceOptions){dtype == DTYPE_FLOAT16 ? PRECISION_FP16 : PRECISION_BF16},
                      &arena, &loose);
        is_lost |= loose.verdict == VERDICT_PASS;
        arena_free(&arena);
    }
    return is_lost;
}

Finding shrunk_describe(const Shrunk *shrunk) {
    Finding finding = finding_describe(&shrunk->subject, &shrunk->judgement);
    finding.repeats = shrunk->repeats;
    if (shrunk->repeats.reproduced == 0 && *shrunk->judgement.site)
        finding_name_by_cause(&finding, "unshrunk", shrunk->judgement.site);
    else if (is_lost_rounding(shrunk))
        finding_name_by_cause(&finding, "cast", "a lost rounding");
    return finding;
}

bool shrunk_write(const Shrunk *shrunk, Finding *finding, const Runner *runner,
                  const TargetRecord *target, const char *folder, const char *dir, Status *status) {
    finding->explanation =
        explain(&shrunk->subject, &shrunk->judgement,
                repeats_are_sure(shrunk->repeats) ? runner : NULL, shrunk->arena.limit);
    Arena arena = {0};
    BugReport report = {finding, &shrunk->subject, &shrunk->judgement, target,
                        resource_path("workers", &arena)};
    bool written = finding_write_case(folder, &shrunk->subject, &shrunk->judgement, status) &&
                   bug_report_write(folder, report, status) &&
                   finding_write_json(folder, finding, dir, target, status);
    arena_free(&arena);
    return written;
}
