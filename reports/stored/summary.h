/* summary.json: all that is known of a campaign, or of a merge of several. No text is NULL. */
#pragma once
#include "reports/stored/entry.h"
#include "reports/stored/tally.h"

typedef LIST(uint64_t) Numbers;

/* Takes the cases whose numbers leave `index` when they are divided by `count`. */
typedef struct {
    uint64_t index;
    uint64_t count;
} Shard;

/* The first limit to be reached ends a campaign; 0 is no limit. */
typedef struct {
    uint64_t cases;
    double seconds;
    uint64_t findings;
} CampaignLimits;

/* Operators and types are left out where they are the default, which grows with each version. */
typedef struct {
    Strings ops;
    Strings dtypes;
    int opset; /* 0 for any */
    int max_nodes;
    int large_cases;
    const char *like;
    Strings requirements;
    Strings ranges;
} GeneratorFlags;

/* What makes a campaign the one that it is. */
typedef struct {
    TargetLabel target;
    const char *engine;
    uint64_t seed;
    Shard shard;
    GeneratorFlags generator;
    Strings mixed; /* the keys that a merge's parts disagree on; those fields are empty */
} CampaignSetup;

typedef struct {
    uint64_t next_case;
    Numbers pending; /* cases that were begun and never finished */
    CampaignLimits limits;
    double stop_at;
} ResumePosition;

/* What opsieve itself failed on. */
typedef struct {
    const uint64_t *number; /* of the case, or NULL */
    const char *message;
} ReportedError;

/* What became of a line of the known file. */
typedef struct {
    const char *id;
    const char *target;
    const char *comment;
    const char *state;
    const char *folder;
    const char *bug; /* that of its stored case */
} KnownRow;

/* The findings of one cause. */
typedef struct {
    const char *name;
    const char *title;
    Strings findings; /* their ids, that of the plainest case first */
    uint64_t count;   /* of the cases that came to them */
    bool is_known;
    /* Those findings, and the first of them. Both are NULL in a summary that was only read. */
    const FindingEntry *const *members;
    const FindingEntry *lead;
} BugEntry;

typedef struct {
    const char *dtype;
    uint64_t count;
} NodeCount;

typedef struct {
    const char *op;
    LIST(NodeCount) dtypes;
} OperatorRow;

typedef struct {
    const char *name;
    uint64_t launches;
} KernelRow;

typedef struct {
    const char *op;
    const char *dtype;
    Numbers opsets;
} UnsupportedOperator;

typedef struct {
    LIST(UnsupportedOperator) operators;
    Numbers opsets;
    Numbers ir_versions;
    uint64_t cases_skipped;
    Strings preconditions; /* what the target seems to need, in words */
} UnsupportedReport;

typedef struct {
    Strings operators; /* with a type, a size or an attribute */
    Strings pairs;
    Strings fusions;
    Strings kernels; /* on the simulated GPU, of the modules that were loaded */
    Strings lines;   /* of those modules, each as FILE:LINE */
} NeverReached;

typedef struct {
    double seconds;
    uint64_t cases;
} ProgressPoint;

typedef LIST(ProgressPoint) ProgressPoints;

/* The seconds of all jobs. */
typedef struct {
    double on_large_cases;
    double on_failures; /* shrinking, explaining and storing them */
} TimeSpent;

static inline void time_spent_add(TimeSpent *spent, const TimeSpent *more) {
    spent->on_large_cases += more->on_large_cases;
    spent->on_failures += more->on_failures;
}

/* One campaign of a merge. */
typedef struct {
    const char *name;
    CampaignSetup setup; /* without its generator, and its target's settings */
    const char *started;
    const char *state;
    double seconds;
    uint64_t cases;
    const char *dir;
} MergedPart;

typedef struct {
    const char *opsieve; /* the version that wrote it */
    CampaignSetup setup;
    int jobs;
    const char *name; /* random, to tell campaigns apart; empty for a merge */
    const char *started;
    const char *state; /* "running", "finished", "stopped" or "failed" */
    double seconds;
    Tally tally;
    uint64_t cases_steered_from;
    TimeSpent spent;
    const char *failure; /* what ended it */
    LIST(ReportedError) errors;
    Strings notes;
    const ResumePosition *resume; /* NULL for a merge */
    FindingEntries findings;
    LIST(BugEntry) bugs; /* what matters most first */
    LIST(KnownRow) known;
    Strings known_notes; /* on lines of the known file that may not do what they were meant to */
    Strings fixed;
    LIST(OperatorRow) operators;
    LIST(KernelRow) kernels; /* those that ran on the simulated GPU */
    Strings stand_ins;       /* the calls of NVIDIA's libraries that were computed in their place */
    UnsupportedReport unsupported;
    NeverReached never_reached;
    ProgressPoints progress;
    LIST(MergedPart) parts;
    const char *other_fields; /* as JSON, or NULL */
} Summary;

/* An empty summary of this version of opsieve. */
Summary summary_new(Arena *arena);

/* An operator's row, which is added if it is new. */
OperatorRow *summary_operator(Summary *summary, const char *op, Arena *arena);

/* Counts nodes of one type in a row. */
void operator_row_add(OperatorRow *row, NodeCount nodes, Arena *arena);

/* Adds the present point, thinning the list so that it never grows long. */
void progress_add(ProgressPoints *progress, ProgressPoint now, Arena *arena);

/* Puts the findings that a folder holds in the place of those that its summary lists. A note tells
 * of each that is gone. */
void summary_take_findings(Summary *summary, const FindingEntries *found, Arena *arena);

/* How many of a summary's bugs are not known. */
size_t summary_new_bugs(const Summary *summary);

/* The first error of a campaign, or that it judged too little, or NULL. */
const char *summary_trouble(const Summary *summary);

/* Whether a folder has a summary.json. */
bool summary_exists(const char *folder);

/* Reads it. */
bool summary_read(const char *folder, Arena *arena, Summary *summary, Status *status);

/* Writes it, whole or not at all. */
bool summary_write(const char *folder, const Summary *summary, Status *status);

/* Prints the same on one line. */
void summary_print_json(FILE *stream, const Summary *summary);

/* Keeps of a setup what another one shares, and lists the rest as mixed. */
void setup_intersect(CampaignSetup *setup, const CampaignSetup *other, Arena *arena);

/* Fails, naming the field, unless a campaign may go on with another setup. The device may differ:
 * a requeued task often lands on another machine. */
bool setup_check_same(const CampaignSetup *before, const CampaignSetup *now, Status *status);
