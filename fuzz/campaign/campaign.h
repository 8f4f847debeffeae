/* Generates, judges and shrinks until told to stop, keeping the results in a folder. */
#pragma once

#include "fuzz/campaign/coverage.h"
#include "fuzz/campaign/lacks.h"
#include "fuzz/shrink/size.h"
#include "props/judge.h"
#include "reports/summary.h"

/* The first limit to be reached ends it; 0 is no limit. */
typedef struct {
    uint64_t cases;
    double seconds;
    uint64_t findings;
} CampaignLimits;

/* The rest run without the target's costly checks. */
enum { CASES_A_THOROUGH_ONE = 8 };

typedef struct Campaign Campaign;

struct Campaign {
    const char *folder; /* exists, and holds no results */
    GeneratorOptions generator;
    CampaignLimits limits;
    size_t memory_limit;
    Runner runner;
    Summary summary; /* comes with its target and its seed */

    /* Optional. Called after each case, with the finding if that case made a new one. */
    void (*on_case)(void *context, const Campaign *campaign, const Finding *new_finding);
    void *context;

    Arena arena;          /* holds the lists; the caller frees it */
    LIST(CaseSize) sizes; /* of each finding's stored case */
    Coverage coverage;
    Lacks lacks;
    uint64_t next_case; /* its number; a case that the target lacks something of is skipped */
    uint64_t skipped_in_a_row;
    double started;
    double seconds_shrinking;
};

/* Runs the campaign and writes summary.json. Fails on an I/O error, or if the generator's options
 * allow no graph. */
bool campaign_run(Campaign *campaign, Status *status);

/* The contents of summary.json. The caller owns it. */
json_t *campaign_json(const Campaign *campaign);

/* The rest are the steps of campaign_run, for an engine that brings its own cases. */

/* Whether a limit is reached, or the user has asked to stop. */
bool campaign_is_over(const Campaign *campaign);

bool campaign_has_enough_findings(const Campaign *campaign);

/* Notes the time, writes the reports if there is a new finding, and calls `on_case`. */
bool campaign_advance(Campaign *campaign, const Finding *new_finding, Status *status);

/* Writes the reports, even after an error, whose status then stays. */
bool campaign_finish(const Campaign *campaign, bool working, Status *status);

/* Shrinks a failure, joins it to the finding that it turns out to be, and stores it if it is new or
 * smaller. `new_finding` is set to NULL unless it is new. */
bool campaign_add_failure(Campaign *campaign, const Case *subject, const Judgement *failure,
                          uint64_t number, const Finding **new_finding, Status *status);
