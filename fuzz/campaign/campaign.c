#include "fuzz/campaign/campaign.h"

#include <inttypes.h>

#include "fuzz/clock.h"

static bool is_over(const Campaign *campaign) {
    const CampaignLimits *limits = &campaign->limits;
    const Summary *summary = &campaign->summary;
    return stop_requested() || (limits->cases > 0 && summary->tally.cases >= limits->cases) ||
           (limits->seconds > 0 && summary->seconds >= limits->seconds) ||
           (limits->findings > 0 && summary->findings.count >= limits->findings);
}

/* Counts change without a finding's case changing, so its finding.json is written with the summary.
 */
static bool write_reports(const Campaign *campaign, Status *status) {
    Arena arena = {0};
    bool written = true;
    LIST_EACH (finding, campaign->summary.findings) {
        Phrase dir = summary_finding_dir(finding);
        written =
            written && finding_write_json(path_join(&arena, campaign->folder, dir.text), finding,
                                          dir.text, campaign->summary.target, status);
    }
    json_t *summary = summary_json(&campaign->summary);
    written = written &&
              json_write_file(path_join(&arena, campaign->folder, "summary.json"), summary, status);
    json_decref(summary);
    arena_free(&arena);
    return written;
}

static bool run_case(Campaign *campaign, Arena *arena, const Finding **new_finding,
                     Status *status) {
    uint64_t number = campaign->summary.tally.cases;
    Tape tape = tape_from_seed(campaign->summary.seed, number);
    Case subject;
    if (!generate_case(&campaign->generator, &tape, arena, &subject, status))
        return false;
    /* The limit comes after generation, which it must not steer. */
    arena->limit = campaign->memory_limit;
    Judgement judgement;
    judge_run(&subject, &campaign->runner, arena, &judgement);
    if (judgement.verdict == VERDICT_INVALID)
        return FAIL(status, STATUS_INVALID, "case %" PRIu64 ": %s", number, judgement.message);
    tally_add(&campaign->summary.tally, &judgement);
    return !verdict_is_finding(judgement.verdict) ||
           campaign_add_failure(campaign, &subject, &judgement, number, new_finding, status);
}

bool campaign_run(Campaign *campaign, Status *status) {
    campaign->started = clock_seconds();
    bool working = true;
    while (working && !is_over(campaign)) {
        Arena arena = {0};
        const Finding *new_finding = NULL;
        working = run_case(campaign, &arena, &new_finding, status);
        arena_free(&arena);
        campaign->summary.seconds = clock_seconds() - campaign->started;
        working = working && (!new_finding || write_reports(campaign, status));
        if (working && campaign->on_case)
            campaign->on_case(campaign->context, campaign, new_finding);
    }
    /* What was found before an error is still reported, and the first error is the one told. */
    Status later;
    return write_reports(campaign, working ? status : &later) && working;
}
