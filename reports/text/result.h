/* Results as they are printed. */
#pragma once
#include "props/compare/matching.h"
#include "reports/stored/summary.h"

/* What `replay` or `check` says of one case. Plain data. */
typedef struct {
    Judgement judgement; /* without its tensors and its witness */
    Explanation explanation;
    Repeats repeats; /* zero unless a target failed */
    Phrase bug;      /* where its finding.json or --known made that known; else empty */
    Phrase runner;   /* among those of a file of Polygraphy's; else empty */
} Result;

/* Forgets what the judgement points to, before its arena goes. */
void result_drop_tensors(Result *result);

/* One case's lines in `replay` and `check`. */
void result_print(FILE *stream, const char *path, const Result *result);

/* A table of the errors of a quantized model. */
void layers_print(FILE *stream, const LayerErrors *layers);

/* A finding, with the command that replays it. */
void finding_print(FILE *stream, const FindingEntry *entry, const char *folder);

/* A bug, with its plainest finding in full. `campaign` is the folder of the summary. */
void bug_print(FILE *stream, const BugEntry *bug, const char *campaign);

/* Only the command, with no line end. */
void finding_print_command(FILE *stream, const FindingEntry *entry, const char *folder);
