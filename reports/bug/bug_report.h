/* The files of a finding that are meant for the runtime's maintainers. */
#pragma once
#include "reports/stored/entry.h"

typedef struct {
    const Finding *finding;
    const Case *subject;
    const Judgement *judgement;
    const TargetRecord *target;
    const char *workers; /* the folder of our Python workers */
    /* By run: how far each output element may be from the judgement's `expected`, in float64, and
     * infinite where it is undecided. Empty lists if the reference has no outputs. */
    const TensorList *allowed;
} BugReport;

/* How repro.py runs a kind of target. */
struct ReproRecipe {
    const char *runner;     /* Python that defines run(case, model, feeds) */
    const char *modules[4]; /* of our workers, to be copied beside it */
    /* What shows the target's argument to be a command, or NULL. A script is given that as its own
     * argument, since it must not run one unasked. */
    const char *mark_of_command;
};

/* The tools that a runtime's maintainers ask for in a report. */
struct VendorTools {
    const char *inputs_file; /* what write_inputs adds to the folder */
    void (*print_commands)(FILE *stream, const BugReport *report, Arena *arena);
    bool (*write_inputs)(const char *folder, const Case *subject, Arena *arena, Status *status);
};

/* Fails if a file of the report would replace one in the folder. */
bool bug_report_check_names(const char *folder, const TargetRecord *target, Status *status);

/* Writes report.md and repro.py, and the input files of the target's own tools. */
bool bug_report_write(const char *folder, BugReport report, Status *status);

/* markdown.c */
void bug_report_print(FILE *stream, const BugReport *report, Arena *arena);

/* repro.c */
bool repro_check_names(const char *folder, const TargetRecord *target, Status *status);
bool repro_write(const char *folder, const BugReport *report, Arena *arena, Status *status);
