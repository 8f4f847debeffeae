#include "fuzz/campaign/job.h"

#include "base/clock.h"
#include "fuzz/targets/devices.h"
#include "graph/formats/case_files.h"

/* One pass of a flaky case proves nothing. */
static KnownState recheck(const Job *job, const char *folder) {
    const int flaky_tries = 20;
    Arena entry_arena = {0};
    FindingEntry stored;
    entry_peek(folder, &entry_arena, &stored);
    int tries = repeats_are_sure(stored.diagnosis.repeats) ? 1 : flaky_tries;
    arena_free(&entry_arena);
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
        entry->state = recheck(job, entry->folder);
    }
}

bool job_accepts_race(void *context, const char *id) {
    const Job *job = context;
    Arena arena = {0};
    TargetLabel target = target_label(&job->worker.record, &arena);
    KnownEntry *entry = known_find(&job->campaign->known, id, &target);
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
