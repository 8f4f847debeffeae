#include "fuzz/shrink/outcome.h"
#include "fuzz/resources.h"
#include "reports/bug_report.h"

Finding shrunk_describe(const Shrunk *shrunk) {
    Finding finding = finding_describe(&shrunk->subject, &shrunk->judgement);
    finding.repeats = shrunk->repeats;
    if (shrunk->repeats.reproduced == 0 && *shrunk->judgement.site)
        finding_name_by_site(&finding, shrunk->judgement.site);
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
