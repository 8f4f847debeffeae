/* The totals of a campaign or of a replay. */
#pragma once

#include "reports/finding.h"

typedef struct {
    uint64_t cases;
    uint64_t verdicts[VERDICT_COUNT];
    int64_t elements;
    int64_t tight;
} Tally;

typedef struct {
    const TargetRecord *target;
    uint64_t seed;
    const char *engine; /* NULL for the random one */
    double seconds;
    Tally tally;
    LIST(Finding) findings;
} Summary;

/* Counts one case. */
void tally_add(Tally *tally, const Judgement *judgement);

/* The share of elements that were tight, from 0 to 1; 1 if there were none. */
double tight_share(int64_t tight, int64_t elements);

/* Writes "51990 pass, 10 wrong; 95.6% of elements tight". */
Phrase tally_text(const Tally *tally);

/* A finding's folder, within the campaign's. */
Phrase summary_finding_dir(const Finding *finding);

/* The contents of summary.json. The caller owns it. */
json_t *summary_json(const Summary *summary);
