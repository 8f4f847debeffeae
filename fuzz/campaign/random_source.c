/* The cases of a seed, in order. */
#include <string.h>

#include "base/clock.h"
#include "fuzz/campaign/failures.h"
#include "fuzz/campaign/packing.h"
#include "fuzz/campaign/steering.h"
#include "graph/check/case_check.h"

enum { RERUNS_A_CASE = 32 };

/* Cases that were not run, in a row. */
typedef struct {
    uint64_t unsupported; /* those that the target refused do not end the row */
    uint64_t steered;
} Skips;

/* Shrinking and replay run thoroughly, and the simulator's checker often sees the cause of what was
 * only a wrong value. */
static bool judge_again(const Job *job, const Case *subject, Arena *arena, Judgement *failure) {
    Judgement again;
    judge_run(subject, &job->runner, arena, &again);
    if (verdict_is_finding(again.verdict))
        *failure = again;
    return verdict_is_finding(again.verdict);
}

/* With no judgement, the case was skipped; with an `error`, opsieve itself failed on it. */
static bool settle(const Job *job, const Judgement *judgement, const char *error) {
    state_lock(job->state);
    if (error)
        state_settle_error(job->state, job->slot, error);
    else
        state_settle(job->state, job->slot, judgement);
    /* A worker may tell what it is only with its first answer. */
    if (job->index == 0 && judgement && job->slot->tally.verdicts[VERDICT_PASS] <= 1)
        job->state->identity = job->worker.record.identity;
    state_unlock(job->state);
    return true;
}

static bool judge_case(Job *job, Upcoming *taken, Status *status) {
    Case *subject = &taken->subject;
    Arena *arena = &taken->arena;
    JobSlot *slot = job->slot;
    double start = clock_seconds();
    Judgement judgement;
    Runner runner = job->runner;
    /* Hashed, so that every shard has its part of the thorough ones. */
    runner.options.quick = !runner.traits->is_fused &&
                           random_next(&(uint64_t){slot->number}) % CASES_A_THOROUGH_ONE != 0;
    /* Many cases can show one race, so none needs to be rerun until it is sure to. */
    runner.options.most_reruns = RERUNS_A_CASE;
    runner.options.threads = taken->threads;
    if (!passes_in_pack(taken, &runner, &judgement)) {
        worker_send_early(&job->worker, subject, &runner.options);
        judge_run(subject, &runner, arena, &judgement);
        worker_drop_outstanding(&job->worker);
    }
    slot->spent.on_large_cases += taken->is_large ? taken->seconds + clock_seconds() - start : 0;
    if (!judgement_kept_target(&judgement, status))
        return false;
    unsupported_learn(&slot->unsupported, subject, &judgement, &runner, arena);
    if (judgement.verdict != VERDICT_UNSUPPORTED) {
        coverage_add(job->state->coverage, subject, NULL, arena);
        operator_counts_add(&slot->operators, subject, arena);
    }
    slot->holds_failure = verdict_is_finding(judgement.verdict);
    bool left_out_checks = runner.options.quick && job->worker.record.is_built_in;
    if (left_out_checks && slot->holds_failure && judgement.verdict != VERDICT_TIMEOUT)
        judge_again(job, subject, arena, &judgement);
    if (judgement.verdict == VERDICT_INVALID && !case_check(subject, arena, status) &&
        strcmp(status->site, MEMORY_LIMIT_SITE) != 0)
        return settle(job, NULL, status->message);
    /* It is valid, so it was only past the memory limit. */
    if (judgement.verdict == VERDICT_INVALID)
        judgement.verdict = VERDICT_UNSUPPORTED;
    if (!slot->holds_failure)
        return settle(job, &judgement, NULL);
    Failure failure = {subject, &judgement, slot->number, clock_seconds() - start};
    /* Most failures need no threads, and are then surer without them. */
    if (runner.options.threads && !judge_again(job, subject, arena, &judgement))
        failure.threads = runner.options.threads;
    return job_take_failure(job, &failure, status);
}

static bool run_case(Packer *packer, Upcoming *taken, Skips *skips, Status *status) {
    const uint64_t most_unsupported = 50000;
    /* Where nearly every case looks like the costly one, skipping would only idle. */
    const uint64_t most_steered = 32;
    Job *job = packer->ahead->job;
    Arena *arena = &taken->arena;
    if (unsupported_skip(&job->slot->unsupported, &taken->subject, arena))
        return ++skips->unsupported < most_unsupported
                   ? settle(job, NULL, NULL)
                   : FAIL(status, STATUS_MISSING,
                          "the target lacks all that these operators, types and opsets allow%s",
                          job->slot->unsupported.has_preconditions
                              ? ", or needs shapes that only --like and --require can aim at"
                              : "");
    if (++skips->steered <= most_steered && steering_skips(job->state, &taken->subject, arena))
        return settle(job, NULL, NULL);
    skips->steered = 0;
    packer_run(packer, taken);
    /* The limit comes after generation, which it must not steer. */
    arena->limit = job->campaign->memory_limit;
    const Tally *tally = &job->slot->tally;
    uint64_t refused = tally->verdicts[VERDICT_UNSUPPORTED];
    bool working = judge_case(job, taken, status);
    if (tally->verdicts[VERDICT_UNSUPPORTED] == refused)
        skips->unsupported = 0;
    return working;
}

static bool run_random(Job *job, Status *status) {
    Skips skips = {0};
    unsupported_start(&job->slot->unsupported, &job->state->generator, job->worker.kind,
                      &job->worker.record.identity);
    bool working = true;
    Lookahead ahead = {job};
    Packer packer = {&ahead};
    lookahead_start(&ahead);
    while (working && state_claim(job->state, job->slot)) {
        Upcoming taken;
        working =
            lookahead_take(&ahead, &taken, status) && run_case(&packer, &taken, &skips, status);
        arena_free(&taken.arena);
    }
    lookahead_end(&ahead);
    return working;
}

const CaseSource random_source = {"random", .run = run_random};
