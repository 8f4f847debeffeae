#include "fuzz/campaign/job.h"

#include <string.h>

#include "base/clock.h"
#include "fuzz/targets/devices.h"
#include "fuzz/triage/history.h"
#include "fuzz/triage/triage.h"
#include "graph/formats/case_files.h"

/* A listed finding's case, on this job's target. It must not move. */
typedef struct {
    Arena arena;
    FindingEntry stored;
    Case subject;
    Rerun rerun;
    Runner runner;
    Judgement judgement;
} Recheck;

/* One pass of a flaky case proves nothing. */
static void recheck_start(const Job *job, const char *folder, Recheck *recheck) {
    const int flaky_tries = 20;
    *recheck = (Recheck){{.limit = job->campaign->memory_limit}, .rerun = {&job->runner}};
    Status ignored;
    entry_peek(folder, &recheck->arena, &recheck->stored);
    if (!case_read(folder, &recheck->arena, &recheck->subject, &ignored) ||
        !history_read(folder, &recheck->stored, &recheck->arena, &recheck->rerun.history,
                      &ignored)) {
        recheck->judgement.verdict = VERDICT_INVALID;
        return;
    }
    recheck->runner = runner_as_stored(&recheck->rerun, &recheck->stored);
    int tries = repeats_are_sure(recheck->stored.diagnosis.repeats) ? 1 : flaky_tries;
    for (; tries > 0 && recheck->judgement.verdict == VERDICT_PASS; tries--)
        judge_run(&recheck->subject, &recheck->runner, &recheck->arena, &recheck->judgement);
}

static void recheck_known(const Job *job, Arena *arena) {
    TargetLabel target = target_label(&job->worker.record, arena);
    const KnownList *known = &job->campaign->known;
    for (size_t i = (size_t)job->index;
         i < known->entries.count && job->state->phase == CAMPAIGN_RUNNING;
         i += (size_t)job->state->job_count) {
        KnownEntry *entry = &known->entries.items[i];
        if (!entry->folder || entry->state != KNOWN_UNSEEN || !known_applies(entry, &target))
            continue;
        /* Set first, so that a job that dies of this case is not given it again. */
        entry->state = KNOWN_UNJUDGED;
        Recheck recheck;
        recheck_start(job, entry->folder, &recheck);
        entry->is_triaged =
            *entry->bug && strcmp(recheck.stored.target.version, target.version) == 0;
        entry->state = known_state_after(recheck.judgement.verdict);
        arena_free(&recheck.arena);
    }
}

static bool may_share_a_bug(const char *folder, const FindingEntry *finding) {
    Arena arena = {0};
    FindingEntry stored;
    entry_peek(folder, &arena, &stored);
    bool may_share = !*stored.verdict || strcmp(stored.verdict, finding->verdict) == 0 ||
                     (*stored.property && *finding->property);
    arena_free(&arena);
    return may_share;
}

static void learn_bug(const Job *job, KnownEntry *entry) {
    Recheck recheck;
    recheck_start(job, entry->folder, &recheck);
    if (failure_is_recorded(&recheck.stored, &recheck.judgement)) {
        Phrase bug =
            triage_bug(&recheck.subject, &recheck.judgement, &recheck.runner,
                       shrink_budget(0, worker_usual_seconds(&job->worker)), recheck.arena.limit);
        g_strlcpy(entry->bug, bug.text, sizeof entry->bug);
    }
    arena_free(&recheck.arena);
}

/* A case that an older opsieve stored names no bug, and another version of the target may crash at
 * other addresses. Such cases are triaged only once there is a finding that they could accept. */
bool job_knows(const Job *job, const FindingEntry *finding) {
    const KnownList *known = &job->campaign->known;
    bool is_known = known_find(known, finding->id, finding->bug, &finding->target);
    for (size_t i = 0; !is_known && i < known->entries.count && !stop_requested(); i++) {
        KnownEntry *entry = &known->entries.items[i];
        if (entry->state == KNOWN_FAILS && !entry->is_triaged && entry->folder &&
            may_share_a_bug(entry->folder, finding)) {
            entry->is_triaged = true;
            learn_bug(job, entry);
        }
        is_known =
            known_names(entry, finding->id, finding->bug) && known_applies(entry, &finding->target);
    }
    return is_known;
}

bool job_accepts_race(void *context, const char *id, const char *bug) {
    const Job *job = context;
    Arena arena = {0};
    TargetLabel target = target_label(&job->worker.record, &arena);
    KnownEntry *entry = known_find(&job->campaign->known, id, bug, &target);
    arena_free(&arena);
    if (entry)
        entry->state = KNOWN_FAILS;
    return entry != NULL;
}

void job_run(const Campaign *campaign, int index) {
    CampaignState *state = campaign->state;
    Job job = {campaign, state, &state->jobs[index], index};
    Arena arena = {0};
    Status status;
    TargetConfig config = config_on_device(&campaign->config, index % campaign->devices, &arena);
    stop_on_signal(JOB_STOP_SIGNAL);
    if (!worker_open(&job.worker, campaign->kind, &config, &status)) {
        state_fail(state, &status);
        return;
    }
    /* A finding is of the target, whichever of its devices it came from. */
    job.worker.record.settings = campaign->config.settings;
    job.runner = worker_runner(&job.worker);
    if (state->phase == CAMPAIGN_OPENING) {
        state->kind = job.worker.kind;
        state->identity = job.worker.record.identity;
        state->phase = CAMPAIGN_OPENED;
    }
    while (state->phase == CAMPAIGN_OPENED)
        job_pause();
    recheck_known(&job, &arena);
    job.worker.known_races = (RaceFilter){job_accepts_race, &job};
    if (state->phase == CAMPAIGN_RUNNING && !campaign->source.run(&job, &status))
        state_fail(state, &status);
    worker_close(&job.worker);
    arena_free(&arena);
}
