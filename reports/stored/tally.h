/* The totals of a campaign or of a replay. */
#pragma once
#include "props/judge/verdict.h"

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
