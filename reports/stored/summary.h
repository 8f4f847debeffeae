/* The totals of a campaign or of a replay, and summary.json. */
#pragma once
#include "reports/stored/finding.h"

typedef struct {
    uint64_t cases;
    uint64_t verdicts[VERDICT_COUNT];
    int64_t elements;
    int64_t tight;
    uint64_t passed_in_part; /* with a node that could not be judged */
} Tally;

/* How many nodes were run, by operator and by the type of their data. Plain data. */
typedef struct {
    uint64_t nodes[OP_COUNT][DTYPE_LIMIT];
} OperatorCounts;

/* Counts one case. */
void tally_add(Tally *tally, const Judgement *judgement);

/* Counts all the cases of another. */
void tally_merge(Tally *tally, const Tally *other);

/* The share of elements that were tight, from 0 to 1; 1 if there were none. */
double tight_share(int64_t tight, int64_t elements);

/* That share in percent, rounded down so that 100.0 means all. */
double tight_percent(const Tally *tally);

/* Writes "51990 pass, 10 wrong; 95.6% of elements tight". */
Phrase tally_text(const Tally *tally);

/* Counts the nodes of a checked case. */
void operator_counts_add(OperatorCounts *counts, const Case *subject, Arena *arena);

/* Adds the counts to a summary's `operators`. */
void operator_counts_put(const OperatorCounts *counts, json_t *operators);

/* Adds the present point to a summary's `progress`, thinning it so that it never grows long. */
void progress_add(json_t *progress, double seconds, uint64_t cases);

/* A summary that has only its format and the version of opsieve. The caller owns it. */
json_t *summary_new(void);

/* The totals in a summary; none for NULL. */
Tally summary_tally(const json_t *summary);

/* Sets those. */
void summary_set_tally(json_t *summary, const Tally *tally);

/* How many of a summary's findings are not known. */
size_t summary_new_findings(const json_t *summary);

/* The first error of a campaign, or that it judged too little, or NULL. */
const char *summary_trouble(const json_t *summary);

/* Whether a folder has a summary.json. */
bool summary_exists(const char *folder);

/* A folder's summary, or NULL. The caller owns it. */
json_t *summary_read(const char *folder, Status *status);

/* Writes a folder's summary.json, whole or not at all. */
bool summary_write(const char *folder, const json_t *summary, Status *status);
