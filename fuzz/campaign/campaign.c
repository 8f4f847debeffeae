#include "fuzz/campaign/campaign.h"

#include <inttypes.h>

#include "fuzz/clock.h"

bool campaign_has_enough_findings(const Campaign *campaign) {
    return campaign->limits.findings > 0 &&
           campaign->summary.findings.count >= campaign->limits.findings;
}

bool campaign_is_over(const Campaign *campaign) {
    const CampaignLimits *limits = &campaign->limits;
    const Summary *summary = &campaign->summary;
    return stop_requested() || (limits->cases > 0 && summary->tally.cases >= limits->cases) ||
           (limits->seconds > 0 && summary->seconds >= limits->seconds) ||
           campaign_has_enough_findings(campaign);
}

json_t *campaign_json(const Campaign *campaign) {
    json_t *root = summary_json(&campaign->summary);
    json_object_set_new(root, "lacks", lacks_json(&campaign->lacks));
    json_object_set_new(root, "never_reached",
                        coverage_json(&campaign->coverage, &campaign->generator));
    return root;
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
    json_t *summary = campaign_json(campaign);
    written = written &&
              json_write_file(path_join(&arena, campaign->folder, "summary.json"), summary, status);
    json_decref(summary);
    arena_free(&arena);
    return written;
}

/* Shrinking and replay run thoroughly, and the simulator's checker often sees the cause of what was
 * only a wrong value. */
static void judge_again(const Campaign *campaign, const Case *subject, Arena *arena,
                        Judgement *failure) {
    Judgement again;
    judge_run(subject, &campaign->runner, arena, &again);
    if (verdict_is_finding(again.verdict))
        *failure = again;
}

static bool run_case(Campaign *campaign, Arena *arena, const Finding **new_finding,
                     Status *status) {
    const uint64_t most_skipped_in_a_row = 20000;
    uint64_t number = campaign->next_case++;
    Tape tape = tape_from_seed(campaign->summary.seed, number);
    Case subject;
    if (!generate_case(&campaign->generator, &tape, arena, &subject, status))
        return false;
    if (lacks_skip(&campaign->lacks, &subject, arena))
        return ++campaign->skipped_in_a_row < most_skipped_in_a_row ||
               FAIL(status, STATUS_MISSING,
                    "the target lacks all that these operators, types and opsets allow");
    campaign->skipped_in_a_row = 0;
    /* The limit comes after generation, which it must not steer. */
    arena->limit = campaign->memory_limit;
    Judgement judgement;
    Runner runner = campaign->runner;
    runner.options.quick = number % CASES_A_THOROUGH_ONE != 0;
    judge_run(&subject, &runner, arena, &judgement);
    if (!judgement_kept_target(&judgement, status))
        return false;
    lacks_learn(&campaign->lacks, &subject, judgement.verdict, &runner, arena);
    if (judgement.verdict != VERDICT_UNSUPPORTED)
        coverage_add(&campaign->coverage, &subject, NULL, arena);
    if (runner.options.quick && verdict_is_finding(judgement.verdict))
        judge_again(campaign, &subject, arena, &judgement);
    if (judgement.verdict == VERDICT_INVALID && !case_check(&subject, arena, status))
        return FAIL_IN(status, "case %" PRIu64, number);
    /* It is valid, so it was only past the memory limit. */
    if (judgement.verdict == VERDICT_INVALID)
        judgement.verdict = VERDICT_UNSUPPORTED;
    tally_add(&campaign->summary.tally, &judgement);
    return !verdict_is_finding(judgement.verdict) ||
           campaign_add_failure(campaign, &subject, &judgement, number, new_finding, status);
}

bool campaign_advance(Campaign *campaign, const Finding *new_finding, Status *status) {
    campaign->summary.seconds = clock_seconds() - campaign->started;
    if (new_finding && !write_reports(campaign, status))
        return false;
    if (campaign->on_case)
        campaign->on_case(campaign->context, campaign, new_finding);
    return true;
}

bool campaign_finish(const Campaign *campaign, bool working, Status *status) {
    Status later;
    return write_reports(campaign, working ? status : &later) && working;
}

bool campaign_run(Campaign *campaign, Status *status) {
    campaign->started = clock_seconds();
    bool working = true;
    while (working && !campaign_is_over(campaign)) {
        Arena arena = {0};
        const Finding *new_finding = NULL;
        working = run_case(campaign, &arena, &new_finding, status) &&
                  campaign_advance(campaign, new_finding, status);
        arena_free(&arena);
    }
    return campaign_finish(campaign, working, status);
}
