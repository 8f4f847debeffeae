#include "fuzz/campaign/campaign.h"

#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "fuzz/campaign/checkpoint.h"
#include "fuzz/campaign/job.h"
#include "fuzz/campaign/resume.h"
#include "fuzz/targets/devices.h"
#include "fuzz/targets/refusal.h"
#include "reports/out_folder.h"
#include "reports/publish.h"

/* Work that is done again and again, but never for more than a small share of a core. */
typedef struct {
    double least_interval;
    double times_its_cost;
    double due;
} Chore;

typedef struct {
    Campaign *campaign;
    Chore sample;
    Chore checkpoint;
    Chore news; /* a checkpoint for a new finding */
    Chore pages;
    size_t announced; /* how many of the findings */
    size_t deaths;
    double stopped; /* when the jobs were told to; 0 until then */
} Supervisor;

/* `start` is on the process's own clock, which a busy machine does not stretch. */
static void chore_done(Chore *chore, clock_t start) {
    chore->due =
        clock_seconds() + fmax(chore->least_interval,
                               chore->times_its_cost * (double)(clock() - start) / CLOCKS_PER_SEC);
}

bool campaign_open(Campaign *campaign, bool resumes, Status *status) {
    const char *folder = campaign->folder;
    if (!store_lock(folder, &campaign->arena, &campaign->lock, status) ||
        !publish_check_pages(folder, status))
        return false;
    if (!summary_exists(folder))
        return out_folder_make(folder, status);
    if (!resumes)
        return FAIL(status, STATUS_IO,
                    "%s: holds results already (summary.json); add --resume to go on with that "
                    "campaign, or name another folder",
                    folder);
    campaign->previous = ARENA_NEW(&campaign->arena, Summary, 1);
    return summary_read(folder, &campaign->arena, campaign->previous, status);
}

static bool start_job(Campaign *campaign, int index, Status *status) {
    pid_t process = job_fork(status);
    if (process == 0) {
        job_run(campaign, index);
        _exit(0);
    }
    campaign->processes[index] = process > 0 ? process : 0;
    return process > 0;
}

/* Whether a job's process has ended. */
static bool reap(Campaign *campaign, int index, int *outcome) {
    if (!campaign->processes[index] || waitpid(campaign->processes[index], outcome, WNOHANG) == 0)
        return false;
    campaign->processes[index] = 0;
    return true;
}

static bool state_is_sound(CampaignState *state, Status *status) {
    state_lock(state);
    bool is_sound = state->failure.code == STATUS_OK;
    if (!is_sound)
        *status = state->failure;
    state_unlock(state);
    return is_sound;
}

/* The jobs write into the entries what becomes of their stored cases. */
static bool share_known(Campaign *campaign, Status *status) {
    size_t count = campaign->known.entries.count;
    campaign->shared_known = shared_memory_new(count * sizeof(KnownEntry), status);
    if (!campaign->shared_known)
        return false;
    for (size_t i = 0; i < count; i++)
        campaign->shared_known[i] = campaign->known.entries.items[i];
    campaign->known.entries.items = campaign->shared_known;
    return true;
}

static bool share_kernel_coverage(Campaign *campaign, Status *status) {
    GpuChoice *gpu = &campaign->config.gpu;
    if (!gpu->is_simulated)
        return true;
    campaign->kernel_coverage = kernel_coverage_new(status);
    if (campaign->kernel_coverage)
        snprintf(gpu->coverage_path, sizeof gpu->coverage_path, "%s",
                 kernel_coverage_path(campaign->kernel_coverage));
    return campaign->kernel_coverage != NULL;
}

bool campaign_start_target(Campaign *campaign, Status *status) {
    campaign->processes = ARENA_NEW(&campaign->arena, pid_t, campaign->jobs);
    campaign->devices = 1;
    CampaignState *state = campaign->state = state_new(campaign->jobs, status);
    if (!state || !share_known(campaign, status) || !share_kernel_coverage(campaign, status) ||
        !start_job(campaign, 0, status))
        return false;
    int outcome = 0;
    while (state->phase == CAMPAIGN_OPENING && !reap(campaign, 0, &outcome))
        job_pause();
    if (!state_is_sound(state, status))
        return false;
    if (state->phase != CAMPAIGN_OPENED)
        return FAIL(status, STATUS_IO, "the first job %s", process_outcome_text(outcome).text);
    campaign->kind = state->kind;
    campaign->target = target_record(campaign->kind, &campaign->config);
    campaign->target.identity = state->identity;
    campaign->devices = devices_count(campaign->kind, &campaign->config, campaign->jobs);
    return true;
}

/* A bug of opsieve's own, or the kernel's hunt for memory, costs one case and not the night. */
static bool replace_job(Supervisor *supervisor, int index, int outcome, Status *status) {
    const size_t most_deaths = 100;
    CampaignState *state = supervisor->campaign->state;
    JobSlot *slot = &state->jobs[index];
    Phrase cause = phrase("a job of opsieve itself %s", process_outcome_text(outcome).text);
    state_lock(state);
    bool had_case = slot->is_busy || slot->holds_failure;
    slot->holds_failure = false;
    if (had_case)
        state_settle_death(state, slot, cause.text);
    state_unlock(state);
    if (++supervisor->deaths > (had_case ? most_deaths : (size_t)state->job_count))
        return FAIL(status, STATUS_IO, "%s", cause.text);
    return start_job(supervisor->campaign, index, status);
}

/* After the request to stop, shrinking gets a moment to finish, so that the finding has its true
 * id. A case that is cut off is run again by --resume. */
static void hurry(const Supervisor *supervisor, int index) {
    const double time_to_finish = 3;
    const Campaign *campaign = supervisor->campaign;
    if (clock_seconds() - supervisor->stopped > time_to_finish)
        kill(campaign->processes[index],
             campaign->state->jobs[index].holds_failure ? JOB_STOP_SIGNAL : SIGKILL);
}

/* Returns whether any job is still running. */
static bool tend_jobs(Supervisor *supervisor) {
    Campaign *campaign = supervisor->campaign;
    CampaignState *state = campaign->state;
    if (stop_requested())
        state->phase = CAMPAIGN_STOPPING;
    if (state->phase == CAMPAIGN_STOPPING && supervisor->stopped == 0)
        supervisor->stopped = clock_seconds();
    bool is_running = false;
    for (int index = 0; index < campaign->jobs; index++) {
        int outcome = 0;
        Status status;
        if (reap(campaign, index, &outcome) && outcome != 0 && supervisor->stopped == 0 &&
            !replace_job(supervisor, index, outcome, &status))
            state_fail(state, &status);
        if (campaign->processes[index] && supervisor->stopped > 0)
            hurry(supervisor, index);
        is_running |= campaign->processes[index] != 0;
    }
    return is_running;
}

/* A bug is spoken of once, when the summary on disk names its first finding. */
static void announce(Supervisor *supervisor, const CampaignProgress *progress) {
    const Campaign *campaign = supervisor->campaign;
    if (!campaign->on_progress)
        return;
    const FindingEntries *findings = &campaign->summary->findings;
    while (supervisor->announced < findings->count) {
        const FindingEntry *next = &findings->items[supervisor->announced++];
        const FindingEntry *first = findings->items;
        while (strcmp(entry_bug(first), entry_bug(next)) != 0)
            first++;
        if (first == next)
            campaign->on_progress(campaign->context, progress, next);
    }
    campaign->on_progress(campaign->context, progress, NULL);
}

static bool keep_reports(Supervisor *supervisor, Status *status) {
    Campaign *campaign = supervisor->campaign;
    CampaignProgress progress = checkpoint_progress(campaign);
    double now = clock_seconds();
    clock_t start = clock();
    if (now >= supervisor->sample.due) {
        progress_add(&campaign->progress, (ProgressPoint){progress.seconds, progress.tally.cases},
                     &campaign->arena);
        chore_done(&supervisor->sample, start);
    }
    if ((progress.findings > campaign->entries.count && now >= supervisor->news.due) ||
        now >= supervisor->checkpoint.due) {
        if (!checkpoint_write(campaign, "running", status))
            return false;
        chore_done(&supervisor->checkpoint, start);
        chore_done(&supervisor->news, start);
    }
    announce(supervisor, &progress);
    if (now < supervisor->pages.due)
        return true;
    start = clock();
    bool written = publish_pages(campaign->folder, campaign->summary, status);
    chore_done(&supervisor->pages, start);
    return written;
}

static void supervise(Supervisor *supervisor) {
    Campaign *campaign = supervisor->campaign;
    CampaignState *state = campaign->state;
    Status status;
    state->started = clock_seconds();
    state->phase = CAMPAIGN_RUNNING;
    chore_done(&supervisor->checkpoint, clock());
    chore_done(&supervisor->pages, clock());
    bool working = true;
    for (int index = 1; working && index < campaign->jobs; index++)
        working = start_job(campaign, index, &status);
    do {
        working = working && keep_reports(supervisor, &status);
        if (!working)
            state_fail(state, &status);
        job_pause();
    } while (tend_jobs(supervisor));
}

bool campaign_run(Campaign *campaign, Status *status) {
    const CaseSource *source = &campaign->source;
    CampaignState *state = campaign->state;
    bool has_work;
    if (!resume_restore(campaign, &has_work, status) ||
        !checkpoint_write(campaign, "running", status))
        return false;
    Supervisor supervisor = {
        campaign,        .sample = {0.1, 100}, .checkpoint = {0.5, 100},
        .news = {0, 25}, .pages = {5, 100},    .announced = campaign->entries.count};
    if (has_work && source->prepare && !source->prepare(campaign, status))
        state_fail(state, status);
    else if (has_work)
        supervise(&supervisor);
    /* The cause that came first is the one that is reported. */
    if (!store_recover(campaign->folder, status) ||
        (source->finish && !source->finish(campaign, status)))
        state_fail(state, status);
    const char *outcome = !state_is_sound(state, status) ? "failed"
                          : stop_requested()             ? "stopped"
                                                         : "finished";
    if (!checkpoint_write(campaign, outcome, status) ||
        !publish_findings(campaign->folder, campaign->summary, status) ||
        !publish_pages(campaign->folder, campaign->summary, status))
        state_fail(state, status);
    CampaignProgress progress = checkpoint_progress(campaign);
    announce(&supervisor, &progress);
    return state_is_sound(state, status);
}

void campaign_close(Campaign *campaign) {
    if (campaign->state) {
        campaign->state->phase = CAMPAIGN_STOPPING;
        for (int index = 0; index < campaign->jobs; index++)
            if (campaign->processes[index])
                waitpid(campaign->processes[index], NULL, 0);
    }
    state_free(campaign->state);
    kernel_coverage_close(campaign->kernel_coverage);
    shared_memory_free(campaign->shared_known, campaign->known.entries.count * sizeof(KnownEntry));
    store_unlock(&campaign->lock);
    arena_free(&campaign->summary_arena);
    arena_free(&campaign->arena);
}
