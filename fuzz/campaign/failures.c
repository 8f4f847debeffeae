#include "fuzz/campaign/failures.h"

#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "fuzz/campaign/steering.h"
#include "fuzz/shrink/without.h"
#include "fuzz/triage/triage.h"
#include "graph/edit/edit.h"

enum { MOST_CUTS = 3, MOST_FINDINGS_A_CASE = 1 + MOST_CUTS + MOST_OTHER_FAILURES };

/* One failing case, which may hold several causes. */
typedef struct {
    Job *job;
    const Failure *failure;
    Runner runner;
    TargetRecord target;
    Arena arena;
    Cases others; /* that its shrinking met */
    FindingSlot *counted[MOST_FINDINGS_A_CASE];
    size_t round;
    bool is_cut_short; /* its shrinking, so that the operator at fault is not known */
} Intake;

/* The case enters the tally in the same moment, so no summary has one without the other. The lock
 * must be held. */
static void count_to(Intake *intake, FindingSlot *finding) {
    const Failure *failure = intake->failure;
    CampaignState *state = intake->job->state;
    state_settle(state, intake->job->slot, failure->judgement);
    intake->counted[intake->round] = finding;
    for (size_t round = 0; round < intake->round; round++)
        if (intake->counted[round] == finding)
            return;
    finding->count++;
    if (failure->number < finding->first_case)
        finding->first_case = failure->number;
    if (intake->round > 0)
        return;
    finding->seconds_failing += failure->seconds;
    state->seconds_failing += failure->seconds;
}

/* A finding on its way to the disk. */
typedef struct {
    FindingEntry entry;
    Rank rank;
    bool is_known;
    Phrase id; /* under which it would be stored just now */
} Draft;

/* Whether a case is to be stored. If it is no better than its finding's, it is counted instead. A
 * new one that is past --max-findings is left for --resume. The lock must be held. */
static bool is_wanted(Intake *intake, Draft *draft) {
    CampaignState *state = intake->job->state;
    FindingNames names = names_of(&draft->entry);
    names.is_sure &= !intake->is_cut_short;
    FindingSlot *same = state_match(state, names, &draft->id);
    if (!same)
        return draft->is_known || state_knows_bug(state, names.bug) ||
               !state_has_enough_findings(state);
    slot_narrow(same, &draft->entry);
    if (!intake->is_cut_short && rank_is_better(&draft->rank, &same->rank))
        return true;
    count_to(intake, same);
    return false;
}

/* While the draft was written, another job may have stored the same finding, or taken its id. In
 * that case `is_due` stays true. */
static bool publish(Intake *intake, Draft *draft, const char *folder, bool *is_due,
                    Status *status) {
    CampaignState *state = intake->job->state;
    bool done = true;
    state_lock(state);
    *is_due = is_wanted(intake, draft);
    if (*is_due && strcmp(draft->id.text, draft->entry.id) == 0) {
        *is_due = false;
        done = state->finding_count < MOST_FINDINGS
                   ? store_publish(intake->job->campaign->folder, folder, draft->entry.id, status)
                   : FAIL(status, STATUS_IO, "a campaign holds at most %d findings", MOST_FINDINGS);
        if (done)
            count_to(intake, state_put(state, &draft->entry, &draft->rank, draft->is_known));
    }
    state_unlock(state);
    return done;
}

static bool join(Intake *intake, Triaged *triaged, Status *status) {
    Job *job = intake->job;
    Finding *finding = &triaged->finding;
    Arena *arena = &triaged->arena;
    finding->first_case = intake->failure->number;
    finding->found_after = job->state->seconds_before + state_seconds(job->state);
    Draft draft = {entry_of(finding, "", &intake->target, arena)};
    draft.rank = rank_of(&draft.entry, &triaged->shrunk.subject, arena);
    draft.is_known = job_knows(job, &draft.entry);
    state_lock(job->state);
    bool is_due = is_wanted(intake, &draft);
    state_unlock(job->state);
    bool done = true;
    while (done && is_due) {
        snprintf(finding->id, sizeof finding->id, "%.*s", FINDING_ID_BYTES - 1, draft.id.text);
        const char *folder = store_draft_path(job->campaign->folder, job->index, arena);
        done = triaged_write(triaged, &intake->target, folder, finding_dir(finding->id).text,
                             status) &&
               store_finish_draft(folder, status) &&
               publish(intake, &draft, folder, &is_due, status);
    }
    return done;
}

/* Shrinking does not go on long past the campaign's end. */
static double shrinking_deadline(const Intake *intake) {
    const double usual_time = shrink_budget(0, 0);
    const CampaignState *state = intake->job->state;
    double deadline = clock_seconds() + shrink_budget(intake->failure->seconds,
                                                      worker_usual_seconds(&intake->job->worker));
    return state->limits.seconds > 0
               ? fmin(deadline, state->started + state->limits.seconds + usual_time)
               : deadline;
}

static bool identify(Intake *intake, const Case *subject, const Judgement *judgement,
                     Status *status) {
    Job *job = intake->job;
    CampaignState *state = job->state;
    const Case *evidence = judgement->witness ? judgement->witness : subject;
    FindingSlot *lookalike = steering_lookalike(state, evidence, judgement);
    bool done = true;
    double seconds = 0;
    if (!lookalike || (state->phase == CAMPAIGN_RUNNING &&
                       steering_shrinks(state, lookalike, evidence, judgement))) {
        double start = clock_seconds();
        double deadline = shrinking_deadline(intake);
        Triaged triaged;
        const Shrunk *shrunk = &triaged.shrunk;
        triage(subject, judgement, &intake->runner, deadline, job->campaign->memory_limit,
               &triaged);
        intake->is_cut_short = shrunk->is_cut_short;
        /* It would be a second name for a finding. */
        lookalike = intake->is_cut_short
                        ? steering_lookalike(state, &shrunk->subject, &shrunk->judgement)
                        : NULL;
        /* What is left of a failing case runs in the process that the case may have spoiled. */
        bool is_aftermath = intake->round > 0 && shrunk->repeats.reproduced == 0;
        done = lookalike || is_aftermath || join(intake, &triaged, status);
        for (size_t i = 0; intake->round == 0 && i < shrunk->other_count; i++)
            LIST_PUSH(&intake->arena, intake->others,
                      case_copy(&shrunk->others[i].subject, &intake->arena));
        triaged_free(&triaged);
        seconds = clock_seconds() - start;
    }
    state_lock(state);
    if (lookalike)
        count_to(intake, lookalike);
    if (intake->counted[intake->round] && intake->counted[intake->round]->count > 1)
        state->seconds_shrinking += seconds;
    state_unlock(state);
    return done;
}

/* Takes a case that was made from the failing one. `fails` is false if it passes. */
static bool identify_next(Intake *intake, const Case *subject, bool *fails, Status *status) {
    Judgement judgement = {VERDICT_PASS};
    if (!stop_requested() && intake->job->state->phase == CAMPAIGN_RUNNING)
        judge_run(subject, &intake->runner, &intake->arena, &judgement);
    *fails = verdict_is_finding(judgement.verdict);
    intake->round += *fails;
    return !*fails || identify(intake, subject, &judgement, status);
}

bool job_take_failure(Job *job, const Failure *failure, Status *status) {
    Intake intake = {
        job, failure, job->runner, job->worker.record, {.limit = job->campaign->memory_limit}};
    intake.runner.options.threads = failure->threads;
    if (failure->threads) {
        LIST_DETACH(&intake.arena, intake.target.settings);
        LIST_PUSH(&intake.arena, intake.target.settings,
                  arena_format(&intake.arena, THREADS_SETTING "%d", failure->threads));
    }
    double start = clock_seconds();
    job->slot->holds_failure = true;
    bool done = identify(&intake, failure->subject, failure->judgement, status);
    intake.runner.log = NULL;
    /* A common bug would hide a rare one that lies in the same case. */
    Case rest = *failure->subject;
    bool fails = true;
    while (done && fails && intake.counted[intake.round] && !intake.is_cut_short &&
           intake.round < MOST_CUTS) {
        Case whole = rest;
        fails =
            case_without_op(&whole, intake.counted[intake.round]->main_op, &intake.arena, &rest);
        done = !fails || identify_next(&intake, &rest, &fails, status);
    }
    for (size_t i = 0; done && !intake.is_cut_short && i < intake.others.count; i++)
        done = state_is_over(job->state) ||
               identify_next(&intake, &intake.others.items[i], &fails, status);
    job->slot->holds_failure = false;
    /* The failure may have spoiled the heap, and an innocent case would die of that. */
    worker_refresh(&job->worker);
    arena_free(&intake.arena);
    job->slot->spent.on_failures += clock_seconds() - start;
    return done;
}
