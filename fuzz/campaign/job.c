#include "fuzz/campaign/job.h"

#include <inttypes.h>

#include "base/clock.h"
#include "fuzz/campaign/spoiler.h"
#include "fuzz/campaign/steering.h"
#include "fuzz/targets/devices.h"
#include "graph/case_check.h"
#include "graph/formats/case_files.h"

/* Cases that were not run, in a row. */
typedef struct {
    uint64_t lacking;
    uint64_t steered;
} Skips;

/* Shrinking and replay run thoroughly, and the simulator's checker often sees the cause of what was
 * only a wrong value. */
static void judge_again(const Job *job, const Case *subject, Arena *arena, Judgement *failure) {
    Judgement again;
    judge_run(subject, &job->runner, arena, &again);
    if (verdict_is_finding(again.verdict))
        *failure = again;
}

/* With no judgement, the case was skipped; with an `error`, opsieve itself failed on it. */
static bool settle(const Job *job, const Judgement *judgement, const char *error) {
    board_lock(job->board);
    if (error)
        board_settle_error(job->board, job->slot, error);
    else
        board_settle(job->board, job->slot, judgement);
    /* A worker may tell what it is only with its first answer. */
    if (job->index == 0 && judgement && job->slot->tally.verdicts[VERDICT_PASS] <= 1)
        job->board->identity = job->worker.record.identity;
    board_unlock(job->board);
    return true;
}

static bool judge_case(Job *job, Case *subject, Suspects *suspects, Arena *arena, Status *status) {
    JobSlot *slot = job->slot;
    double start = clock_seconds();
    Judgement judgement;
    Runner runner = job->runner;
    /* Hashed, so that every shard has its part of the thorough ones. */
    runner.options.quick = random_next(&(uint64_t){slot->number}) % CASES_A_THOROUGH_ONE != 0;
    judge_run(subject, &runner, arena, &judgement);
    if (!judgement_kept_target(&judgement, status))
        return false;
    lacks_learn(&slot->lacks, subject, judgement.verdict, &runner, arena);
    if (judgement.verdict != VERDICT_UNSUPPORTED) {
        coverage_add(&job->board->coverage, subject, NULL, arena);
        operator_counts_add(&slot->operators, subject, arena);
    }
    slot->holds_failure = verdict_is_finding(judgement.verdict);
    bool left_out_checks = runner.options.quick && job->worker.kind->flags & TARGET_IS_DEFAULT;
    if (left_out_checks && slot->holds_failure && judgement.verdict != VERDICT_TIMEOUT)
        judge_again(job, subject, arena, &judgement);
    if (judgement.verdict == VERDICT_INVALID && !case_check(subject, arena, status))
        return settle(job, NULL, status->message);
    /* It is valid, so it was only past the memory limit. */
    if (judgement.verdict == VERDICT_INVALID)
        judgement.verdict = VERDICT_UNSUPPORTED;
    suspects_add(suspects, slot->number);
    if (!slot->holds_failure)
        return settle(job, &judgement, NULL);
    Failure failure = {subject, &judgement, slot->number, clock_seconds() - start};
    blame_spoiler(job, suspects, arena, &failure);
    suspects->count = 0;
    return job_add_failure(job, &failure, status);
}

static bool run_case(Job *job, Skips *skips, Suspects *suspects, Arena *arena, Status *status) {
    const uint64_t most_lacking = 20000;
    /* Where nearly every case looks like the costly one, skipping would only idle. */
    const uint64_t most_steered = 32;
    Tape tape = tape_from_seed(job->campaign->seed, job->slot->number);
    Case subject;
    if (!generate_case(&job->board->generator, &tape, arena, &subject, status))
        return false;
    if (lacks_skip(&job->slot->lacks, &subject, arena))
        return ++skips->lacking < most_lacking
                   ? settle(job, NULL, NULL)
                   : FAIL(status, STATUS_MISSING,
                          "the target lacks all that these operators, types and opsets allow");
    if (++skips->steered <= most_steered && steering_skips(job->board, &subject, arena))
        return settle(job, NULL, NULL);
    *skips = (Skips){0};
    /* The limit comes after generation, which it must not steer. */
    arena->limit = job->campaign->memory_limit;
    return judge_case(job, &subject, suspects, arena, status);
}

static bool run_random(Job *job, Status *status) {
    Skips skips = {0};
    Suspects suspects = {0};
    bool working = true;
    while (working && board_claim(job->board, job->slot)) {
        Arena arena = {0};
        working = run_case(job, &skips, &suspects, &arena, status);
        arena_free(&arena);
    }
    return working;
}

const CaseSource random_source = {"random", .run = run_random};

/* One pass of a flaky case proves nothing. */
static KnownState recheck(const Job *job, const char *folder) {
    const int flaky_tries = 20;
    json_t *stored = finding_read_json(folder);
    int tries = repeats_are_sure(finding_repeats(stored)) ? 1 : flaky_tries;
    json_decref(stored);
    Judgement judgement = {VERDICT_PASS};
    for (; tries > 0 && judgement.verdict == VERDICT_PASS; tries--) {
        Arena arena = {.limit = job->campaign->memory_limit};
        Case subject;
        Status ignored;
        if (case_read(folder, &arena, &subject, &ignored))
            judge_run(&subject, &job->runner, &arena, &judgement);
        else
            judgement.verdict = VERDICT_INVALID;
        arena_free(&arena);
    }
    return known_state_after(judgement.verdict);
}

static void recheck_known(const Job *job) {
    json_t *target = json_object();
    json_add_target(target, &job->worker.record);
    const KnownList *known = &job->campaign->known;
    for (size_t i = (size_t)job->index;
         i < known->entries.count && job->board->phase == BOARD_RUNNING;
         i += (size_t)job->board->job_count) {
        KnownEntry *entry = &known->entries.items[i];
        if (!entry->folder || entry->state != KNOWN_UNSEEN || !known_applies(entry, target))
            continue;
        /* Set first, so that a job that dies of this case is not given it again. */
        entry->state = KNOWN_UNJUDGED;
        entry->state = recheck(job, entry->folder);
    }
    json_decref(target);
}

void job_run(const Campaign *campaign, int index) {
    Board *board = campaign->board;
    Job job = {campaign, board, &board->jobs[index], index};
    Arena arena = {0};
    Status status;
    TargetConfig config = config_on_device(&campaign->config, index % campaign->devices, &arena);
    stop_on_signal(JOB_STOP_SIGNAL);
    if (!worker_open(&job.worker, campaign->kind, &config, &status)) {
        board_fail(board, &status);
        return;
    }
    /* A finding is of the target, whichever of its devices it came from. */
    job.worker.record.settings = campaign->config.settings;
    job.runner = worker_runner(&job.worker);
    if (board->phase == BOARD_OPENING) {
        board->kind = job.worker.kind;
        board->identity = job.worker.record.identity;
        board->phase = BOARD_OPENED;
    }
    while (board->phase == BOARD_OPENED)
        job_pause();
    recheck_known(&job);
    if (board->phase == BOARD_RUNNING && !campaign->source.run(&job, &status))
        board_fail(board, &status);
    worker_close(&job.worker);
    arena_free(&arena);
}
