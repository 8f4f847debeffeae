/* From failures to findings. */
#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "fuzz/campaign/job.h"
#include "fuzz/campaign/steering.h"
#include "fuzz/shrink/outcome.h"
#include "fuzz/shrink/without.h"
#include "reports/stored/fields.h"

enum { MOST_DEFECTS_A_CASE = 4 };

/* One failing case, which may hold several defects. */
typedef struct {
    Job *job;
    const Failure *failure;
    Defect *counted[MOST_DEFECTS_A_CASE];
    size_t round;
    bool is_cut_short; /* its shrinking, so that the operator at fault is not known */
} Triage;

/* The case enters the tally in the same moment, so no summary has one without the other. The lock
 * must be held. */
static void count_to(Triage *triage, Defect *defect) {
    const Failure *failure = triage->failure;
    Board *board = triage->job->board;
    board_settle(board, triage->job->slot, failure->judgement);
    triage->counted[triage->round] = defect;
    for (size_t round = 0; round < triage->round; round++)
        if (triage->counted[round] == defect)
            return;
    defect->count++;
    if (failure->number < defect->first_case)
        defect->first_case = failure->number;
    if (triage->round > 0)
        return;
    defect->seconds_failing += failure->seconds;
    board->seconds_failing += failure->seconds;
}

/* Whether a case is to be stored. If it is no better than its finding's, it is counted instead. A
 * new one that is past --max-findings is left for --resume. The lock must be held. */
static bool is_wanted(Triage *triage, const json_t *entry, const Rank *rank, bool is_known) {
    Board *board = triage->job->board;
    Defect *defect = board_find(board, field_text(entry, "id"));
    if (!defect)
        return is_known || !board_has_enough_findings(board);
    defect_narrow(defect, entry);
    if (rank_is_better(rank, &defect->rank))
        return true;
    count_to(triage, defect);
    return false;
}

/* Another job may have stored the same finding while the draft was written. */
static bool publish(Triage *triage, const char *draft, const json_t *entry, const Rank *rank,
                    bool is_known, Status *status) {
    Board *board = triage->job->board;
    const char *id = field_text(entry, "id");
    bool done = true;
    board_lock(board);
    if (is_wanted(triage, entry, rank, is_known)) {
        done = board->defect_count < MOST_DEFECTS
                   ? store_publish(triage->job->campaign->folder, draft, id, status)
                   : FAIL(status, STATUS_IO, "a campaign holds at most %d findings", MOST_DEFECTS);
        if (done)
            count_to(triage, board_put(board, entry, rank, is_known));
    }
    board_unlock(board);
    return done;
}

static bool join(Triage *triage, Shrunk *shrunk, Status *status) {
    Job *job = triage->job;
    const Campaign *campaign = job->campaign;
    Finding finding = shrunk_describe(shrunk);
    finding.first_case = triage->failure->number;
    finding.found_after = job->board->seconds_before + board_seconds(job->board);
    Phrase dir = finding_dir(finding.id);
    json_t *entry = finding_file_json(&finding, dir.text, &job->worker.record);
    Rank rank = rank_of(entry, &shrunk->subject, &shrunk->arena);
    bool is_known = known_find(&campaign->known, finding.id, entry) != NULL;
    board_lock(job->board);
    bool stores = is_wanted(triage, entry, &rank, is_known);
    board_unlock(job->board);
    const char *draft =
        stores ? store_draft_path(campaign->folder, job->index, &shrunk->arena) : NULL;
    bool done = !stores || (shrunk_write(shrunk, &finding, &job->runner, &job->worker.record, draft,
                                         dir.text, status) &&
                            store_finish_draft(draft, status) &&
                            publish(triage, draft, entry, &rank, is_known, status));
    json_decref(entry);
    return done;
}

/* A slow failure, such as a hang, gets time for some candidates, but not long past the end. */
static double shrinking_deadline(const Triage *triage) {
    const double usual_time = 20;
    const double least_candidates = 30;
    const Board *board = triage->job->board;
    double deadline =
        clock_seconds() + fmax(usual_time, least_candidates * triage->failure->seconds);
    return board->limits.seconds > 0
               ? fmin(deadline, board->started + board->limits.seconds + usual_time)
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
    Board *board = job->board;
    const Case *evidence = judgement->witness ? judgement->witness : subject;
    Defect *lookalike = steering_lookalike(board, evidence, judgement);
    bool done = true;
    double seconds = 0;
    if (!lookalike || (board->phase == BOARD_RUNNING &&
                       steering_shrinks(board, lookalike, evidence, judgement))) {
        double start = clock_seconds();
        double deadline = shrinking_deadline(triage);
        Shrunk shrunk;
        shrink_case(subject, judgement, &job->runner, deadline, job->campaign->memory_limit,
                    &shrunk);
        trace_to_cause(job, deadline, &shrunk);
        triage->is_cut_short = stop_requested() || clock_seconds() >= deadline;
        /* It would be a second name for a finding. */
        lookalike = triage->is_cut_short
                        ? steering_lookalike(board, &shrunk.subject, &shrunk.judgement)
                        : NULL;
        /* What is left of a failing case runs in the process that the case may have spoiled. */
        bool is_aftermath = triage->round > 0 && shrunk.repeats.reproduced == 0;
        done = lookalike || is_aftermath || join(triage, &shrunk, status);
        arena_free(&shrunk.arena);
        seconds = clock_seconds() - start;
    }
    board_lock(board);
    if (lookalike)
        count_to(triage, lookalike);
    if (triage->counted[triage->round] && triage->counted[triage->round]->count > 1)
        board->seconds_shrinking += seconds;
    board_unlock(board);
    return done;
}

bool job_add_failure(Job *job, const Failure *failure, Status *status) {
    Triage triage = {job, failure};
    Arena arena = {.limit = job->campaign->memory_limit};
    Case subject = *failure->subject;
    Judgement judgement = *failure->judgement;
    job->slot->holds_failure = true;
    bool done = identify(&triage, &subject, &judgement, status);
    /* A common bug would hide a rare one that lies in the same case. */
    while (
        done && triage.counted[triage.round] && !triage.is_cut_short &&
        triage.round + 1 < MOST_DEFECTS_A_CASE && job->board->phase == BOARD_RUNNING &&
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
