#include "fuzz/campaign/triage.h"

#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "fuzz/campaign/steering.h"
#include "fuzz/shrink/outcome.h"
#include "fuzz/shrink/without.h"

enum { MOST_CAUSES_A_CASE = 4 };

/* One failing case, which may hold several causes. */
typedef struct {
    Job *job;
    const Failure *failure;
    Cause *counted[MOST_CAUSES_A_CASE];
    size_t round;
    bool is_cut_short; /* its shrinking, so that the operator at fault is not known */
} Triage;

/* The case enters the tally in the same moment, so no summary has one without the other. The lock
 * must be held. */
static void count_to(Triage *triage, Cause *cause) {
    const Failure *failure = triage->failure;
    CampaignState *state = triage->job->state;
    state_settle(state, triage->job->slot, failure->judgement);
    triage->counted[triage->round] = cause;
    for (size_t round = 0; round < triage->round; round++)
        if (triage->counted[round] == cause)
            return;
    cause->count++;
    if (failure->number < cause->first_case)
        cause->first_case = failure->number;
    if (triage->round > 0)
        return;
    cause->seconds_failing += failure->seconds;
    state->seconds_failing += failure->seconds;
}

/* Whether a case is to be stored. If it is no better than its finding's, it is counted instead. A
 * new one that is past --max-findings is left for --resume. The lock must be held. */
static bool is_wanted(Triage *triage, const FindingEntry *entry, const Rank *rank, bool is_known) {
    CampaignState *state = triage->job->state;
    Cause *cause = state_find(state, entry->id);
    if (!cause)
        return is_known || !state_has_enough_findings(state);
    cause_narrow(cause, entry);
    if (rank_is_better(rank, &cause->rank))
        return true;
    count_to(triage, cause);
    return false;
}

/* Another job may have stored the same finding while the draft was written. */
static bool publish(Triage *triage, const char *draft, const FindingEntry *entry, const Rank *rank,
                    bool is_known, Status *status) {
    CampaignState *state = triage->job->state;
    const char *id = entry->id;
    bool done = true;
    state_lock(state);
    if (is_wanted(triage, entry, rank, is_known)) {
        done = state->cause_count < MOST_CAUSES
                   ? store_publish(triage->job->campaign->folder, draft, id, status)
                   : FAIL(status, STATUS_IO, "a campaign holds at most %d findings", MOST_CAUSES);
        if (done)
            count_to(triage, state_put(state, entry, rank, is_known));
    }
    state_unlock(state);
    return done;
}

static bool join(Triage *triage, Shrunk *shrunk, Status *status) {
    Job *job = triage->job;
    const Campaign *campaign = job->campaign;
    Finding finding = shrunk_describe(shrunk);
    finding.first_case = triage->failure->number;
    finding.found_after = job->state->seconds_before + state_seconds(job->state);
    Phrase dir = finding_dir(finding.id);
    FindingEntry entry = entry_of(&finding, dir.text, &job->worker.record, &shrunk->arena);
    Rank rank = rank_of(&entry, &shrunk->subject, &shrunk->arena);
    bool is_known = known_find(&campaign->known, finding.id, &entry.target) != NULL;
    state_lock(job->state);
    bool stores = is_wanted(triage, &entry, &rank, is_known);
    state_unlock(job->state);
    const char *draft =
        stores ? store_draft_path(campaign->folder, job->index, &shrunk->arena) : NULL;
    return !stores || (shrunk_write(shrunk, &finding, &job->runner, &job->worker.record, draft,
                                    dir.text, status) &&
                       store_finish_draft(draft, status) &&
                       publish(triage, draft, &entry, &rank, is_known, status));
}

/* Shrinking does not go on long past the campaign's end. */
static double shrinking_deadline(const Triage *triage) {
    const double usual_time = shrink_budget(0, 0);
    const CampaignState *state = triage->job->state;
    double deadline = clock_seconds() + shrink_budget(triage->failure->seconds,
                                                      worker_usual_seconds(&triage->job->worker));
    return state->limits.seconds > 0
               ? fmin(deadline, state->started + state->limits.seconds + usual_time)
               : deadline;
}

/* Whether the case still fails with an operator cut out. */
static bool fails_without(const Job *job, OpKind op, Case *subject, Arena *arena,
                          Judgement *judgement) {
    Case rest;
    if (stop_requested() || !case_without_op(subject, op, arena, &rest))
        return false;
    *subject = rest;
    judge_run(subject, &job->runner, arena, judgement);
    return verdict_is_finding(judgement->verdict);
}

/* A result of the wrong shape makes whichever operator reads it fail, each in its own way. A wrong
 * value can likewise break a reader's own property, where the reference leaves the result open. */
static bool is_the_cause(const Judgement *earlier, const Judgement *failure) {
    return earlier->verdict == VERDICT_WRONG &&
           ((earlier->property && strcmp(earlier->property, "shape-type") == 0) ||
            (failure->verdict == VERDICT_WRONG && !failure->disagrees && earlier->disagrees));
}

/* Puts in a shrunk case's place what it is without its last operator, if that holds the cause. */
static void trace_to_cause(const Job *job, double deadline, Shrunk *shrunk) {
    const Graph *graph = &shrunk->subject.model.graph;
    if (graph->nodes.count < 2 || shrunk->judgement.verdict == VERDICT_TIMEOUT)
        return;
    Arena arena = {.limit = job->campaign->memory_limit};
    Case rest = shrunk->subject;
    Judgement judgement;
    if (fails_without(job, graph->nodes.items[graph->nodes.count - 1].op, &rest, &arena,
                      &judgement) &&
        is_the_cause(&judgement, &shrunk->judgement)) {
        Shrunk cause;
        shrink_case(&rest, &judgement, &job->runner, deadline, arena.limit, &cause);
        arena_free(&shrunk->arena);
        *shrunk = cause;
    }
    arena_free(&arena);
}

static bool identify(Triage *triage, const Case *subject, const Judgement *judgement,
                     Status *status) {
    Job *job = triage->job;
    CampaignState *state = job->state;
    const Case *evidence = judgement->witness ? judgement->witness : subject;
    Cause *lookalike = steering_lookalike(state, evidence, judgement);
    bool done = true;
    double seconds = 0;
    if (!lookalike || (state->phase == CAMPAIGN_RUNNING &&
                       steering_shrinks(state, lookalike, evidence, judgement))) {
        double start = clock_seconds();
        double deadline = shrinking_deadline(triage);
        Shrunk shrunk;
        shrink_case(subject, judgement, &job->runner, deadline, job->campaign->memory_limit,
                    &shrunk);
        trace_to_cause(job, deadline, &shrunk);
        triage->is_cut_short = stop_requested() || clock_seconds() >= deadline;
        /* It would be a second name for a finding. */
        lookalike = triage->is_cut_short
                        ? steering_lookalike(state, &shrunk.subject, &shrunk.judgement)
                        : NULL;
        /* What is left of a failing case runs in the process that the case may have spoiled. */
        bool is_aftermath = triage->round > 0 && shrunk.repeats.reproduced == 0;
        done = lookalike || is_aftermath || join(triage, &shrunk, status);
        arena_free(&shrunk.arena);
        seconds = clock_seconds() - start;
    }
    state_lock(state);
    if (lookalike)
        count_to(triage, lookalike);
    if (triage->counted[triage->round] && triage->counted[triage->round]->count > 1)
        state->seconds_shrinking += seconds;
    state_unlock(state);
    return done;
}

bool triage_failure(Job *job, const Failure *failure, Status *status) {
    Triage triage = {job, failure};
    Arena arena = {.limit = job->campaign->memory_limit};
    Case subject = *failure->subject;
    Judgement judgement = *failure->judgement;
    job->slot->holds_failure = true;
    bool done = identify(&triage, &subject, &judgement, status);
    /* A common bug would hide a rare one that lies in the same case. */
    while (
        done && triage.counted[triage.round] && !triage.is_cut_short &&
        triage.round + 1 < MOST_CAUSES_A_CASE && job->state->phase == CAMPAIGN_RUNNING &&
        fails_without(job, triage.counted[triage.round]->main_op, &subject, &arena, &judgement)) {
        triage.round++;
        done = identify(&triage, &subject, &judgement, status);
    }
    job->slot->holds_failure = false;
    /* The failure may have spoiled the heap, and an innocent case would die of that. */
    worker_refresh(&job->worker);
    arena_free(&arena);
    return done;
}
