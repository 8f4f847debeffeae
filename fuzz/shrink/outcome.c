#include "fuzz/shrink/outcome.h"
#include "fuzz/resources.h"
#include "props/judge/truncation.h"
#include "reports/bug/bug_report.h"

static bool is_lost_rounding(const Case *subject, const Judgement *failure, Arena *arena) {
    Judgement lax;
    judge_outputs(subject, failure->actual,
                  (ReferenceOptions){failure->precision, .lax_casts = true}, arena, &lax);
    return lax.verdict == VERDICT_PASS;
}

/* A runtime that rounds wrongly to 16 bits shows it through every operator. The radii of a
 * whole deep model hold any rounding, so they cannot tell. */
static void name_by_rounding(const Shrunk *shrunk, Finding *finding) {
    Arena arena = {.limit = shrunk->arena.limit};
    if (is_lost_rounding(&shrunk->subject, &shrunk->judgement, &arena))
        finding_name_by_cause(finding, "cast", "a lost rounding");
    else if (failure_is_truncation(&shrunk->subject, &shrunk->judgement, &arena))
        finding_name_by_cause(finding, "rounding", "toward zero");
    arena_free(&arena);
}

Finding shrunk_describe(const Shrunk *shrunk) {
    const Judgement *failure = &shrunk->judgement;
    Finding finding = finding_describe(&shrunk->subject, failure);
    finding.repeats = shrunk->repeats;
    if (shrunk->repeats.reproduced == 0 && *failure->site)
        finding_name_by_cause(&finding, "unshrunk", failure->site);
    else if (failure->verdict == VERDICT_WRONG && failure->disagrees && !failure->is_within_whole)
        name_by_rounding(shrunk, &finding);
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
    FindingEntry entry = entry_of(finding, dir, target, &arena);
    bool written = finding_write_case(folder, &shrunk->subject, &shrunk->judgement, status) &&
                   bug_report_write(folder, report, status) && entry_write(folder, &entry, status);
    arena_free(&arena);
    return written;
}
