#include "fuzz/shrink/outcome.h"
#include "fuzz/resources.h"
#include "reports/bug_report.h"

/* A runtime whose Cast to 16 bits does not round shows it through whichever operator comes next. */
static bool is_lost_rounding(const Shrunk *shrunk) {
    const Judgement *failure = &shrunk->judgement;
    if (failure->verdict != VERDICT_WRONG || !failure->disagrees)
        return false;
    Arena arena = {.limit = shrunk->arena.limit};
    Judgement lax;
    judge_outputs(&shrunk->subject, failure->actual,
                  (ReferenceOptions){failure->precision, .lax_casts = true}, &arena, &lax);
    arena_free(&arena);
    return lax.verdict == VERDICT_PASS;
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
