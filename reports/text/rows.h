/* What --json prints: one object a line. */
#pragma once
#include "reports/stored/known.h"
#include "reports/text/result.h"

/* Of `replay` and `check`. `acceptance` is NULL without --known, and `target` may be NULL. */
void row_print_result(FILE *stream, const char *path, const Result *result,
                      const Acceptance *acceptance, const TargetRecord *target);

/* Of `shrink`, as its finding.json has it. */
void row_print_finding(FILE *stream, const FindingEntry *entry);

/* Of `show`, with the finding.json in the case's folder if there is one. */
void row_print_case(FILE *stream, const char *path, const Case *subject, Arena *arena);

/* Of `gen`. */
void row_print_generated(FILE *stream, const char *folder, uint64_t seed, uint64_t cases);

/* Of `list`. A fault's `report` may be NULL. */
void row_print_operator(FILE *stream, OpKind op, const char *description, DTypeSet in_kernels);
void row_print_property(FILE *stream, const char *name, const char *description);
void row_print_target(FILE *stream, const char *name, const char *description, bool is_available);
void row_print_fault(FILE *stream, const char *name, const char *description, const char *kind,
                     const char *report);

/* What `compare` prints. */
void row_print_comparison(FILE *stream, const char *path, const Result *result,
                          const LayerErrors *layers);

typedef struct {
    Verdict verdict;
    const char *kernel;
    const char *message;
    const char *id; /* for a known file; empty if it is no finding */
} DefectRow;

/* Of `sanitize`. */
void row_print_defect(FILE *stream, const DefectRow *row);
