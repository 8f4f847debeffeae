/* From a failure to a finding: shrunk, traced to where it starts, explained and named. */
#pragma once

#include "fuzz/shrink/shrink.h"
#include "reports/stored/entry.h"

typedef struct {
    Shrunk shrunk;
    Finding finding;
    Arena arena; /* holds the finding's history */
} Triaged;

/* Triages a checked case that has just failed on the runner. Shrinking stops at `deadline`. */
void triage(const Case *subject, const Judgement *failure, const Runner *runner, double deadline,
            size_t memory_limit, Triaged *result);

/* Only the name of the failure's bug. */
Phrase triage_bug(const Case *subject, const Judgement *failure, const Runner *runner,
                  double seconds, size_t memory_limit);

/* Describes and names a failure as it stands, with no target to ask. */
Finding triage_as_it_stands(const Case *subject, const Judgement *failure, Arena *arena);

/* Fills a folder with the finding. `dir` is the name that the folder will have. */
bool triaged_write(const Triaged *triaged, const TargetRecord *target, const char *folder,
                   const char *dir, Status *status);

void triaged_free(Triaged *triaged);
