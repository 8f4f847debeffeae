#include "fuzz/cli/batch.h"

#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "fuzz/jobs.h"
#include "fuzz/targets/devices.h"
#include "fuzz/targets/refusal.h"

typedef struct {
    Result result;
    double seconds;
    pid_t job; /* the one that took it */
    _Atomic bool is_done;
} Slot;

/* A job's memory is a copy of its parent's, so what `target` points to is there in both. */
typedef struct {
    _Atomic size_t next;
    _Atomic ExitCode trouble;
    _Atomic bool has_target;
    const TargetKind *kind;
    TargetRecord target;
    Slot slots[];
} Shared;

static bool judge_one(const Batch *batch, LazyTarget *target, size_t index, Slot *slot) {
    double start = clock_seconds();
    const char *path = batch->cases->items[index];
    if (!batch->runs_target)
        check_case(batch->options, path, &slot->result);
    bool is_judged = !batch->runs_target || replay_case(target, path, &slot->result);
    slot->seconds = clock_seconds() - start;
    return is_judged;
}

static ExitCode run_alone(Batch *batch) {
    LazyTarget target = {batch->options, batch->choice, batch->known};
    Slot slot;
    for (size_t index = 0; index < batch->cases->count && judge_one(batch, &target, index, &slot);
         index++) {
        batch->has_target = target.is_started;
        batch->target = target.worker.record;
        batch->take(batch, index, &slot.result, slot.seconds);
    }
    lazy_target_close(&target);
    return target.trouble;
}

static _Noreturn void run_job(const Batch *batch, Shared *shared, int device) {
    Options options = *batch->options;
    options.target_config = config_on_device(&options.target_config, device, &options.arena);
    options.has_named_target = shared->has_target;
    /* The default must not be one target in this job and another in the next. */
    TargetChoice settled = {shared->kind};
    LazyTarget target = {&options, batch->choice || !shared->has_target ? batch->choice : &settled,
                         batch->known};
    for (size_t index;
         shared->trouble == EXIT_CLEAN && (index = shared->next++) < batch->cases->count;) {
        Slot *slot = &shared->slots[index];
        slot->job = getpid();
        bool is_judged = judge_one(batch, &target, index, slot);
        fflush(NULL);
        if (!is_judged)
            break;
        if (target.is_started && !shared->has_target) {
            shared->kind = target.worker.kind;
            shared->target = target.worker.record;
            shared->has_target = true;
        }
        slot->is_done = true;
    }
    lazy_target_close(&target);
    if (target.trouble != EXIT_CLEAN)
        shared->trouble = target.trouble;
    _exit(0);
}

/* Returns how many jobs it started. */
static int start_job(const Batch *batch, Shared *shared, int device) {
    Status status;
    pid_t process = job_fork(&status);
    if (process == 0)
        run_job(batch, shared, device);
    if (process < 0)
        shared->trouble = report_failure(&status);
    return process > 0;
}

/* Returns the change in the number of jobs. One that died costs its case, and is replaced. */
static int reap_job(const Batch *batch, Shared *shared) {
    int outcome;
    pid_t process = waitpid(-1, &outcome, WNOHANG);
    if (process <= 0) {
        job_pause();
        return 0;
    }
    for (size_t index = 0; outcome != 0 && index < batch->cases->count; index++) {
        Slot *slot = &shared->slots[index];
        if (slot->job != process || slot->is_done)
            continue;
        Status status;
        status_set(&status, STATUS_IO, "a job of opsieve itself %s",
                   process_outcome_text(outcome).text);
        slot->result = (Result){0};
        judgement_set_failure(&slot->result.judgement, &status);
        slot->is_done = true;
        return start_job(batch, shared, 0) - 1;
    }
    return -1;
}

/* The first job goes alone until its target answers, so that a missing one is reported once. */
static void run_jobs(Batch *batch, Shared *shared) {
    size_t count = batch->cases->count;
    int jobs = (size_t)batch->options->jobs < count ? batch->options->jobs : (int)count;
    int running = start_job(batch, shared, 0);
    bool has_spread = false;
    for (size_t taken = 0; running > 0;) {
        if (!has_spread && (shared->has_target || !batch->runs_target)) {
            int devices = devices_count(shared->kind, &batch->options->target_config, jobs);
            for (int job = 1; job < jobs; job++)
                running += start_job(batch, shared, job % devices);
            has_spread = true;
        }
        running += reap_job(batch, shared);
        for (; taken < count && (shared->slots[taken].is_done || running == 0); taken++) {
            batch->has_target = shared->has_target;
            batch->target = shared->target;
            if (shared->slots[taken].is_done)
                batch->take(batch, taken, &shared->slots[taken].result,
                            shared->slots[taken].seconds);
        }
    }
}

/* A file of outputs may hold several runners', and each gets a result. */
static ExitCode check_given_outputs(const Batch *batch) {
    Arena arena = {0};
    for (size_t index = 0; index < batch->cases->count; index++) {
        double start = clock_seconds();
        Results results = check_recordings(batch->options, batch->cases->items[index], &arena);
        LIST_EACH (result, results)
            batch->take(batch, index, result, (clock_seconds() - start) / (double)results.count);
    }
    arena_free(&arena);
    return EXIT_CLEAN;
}

ExitCode batch_run(Batch *batch) {
    if (batch->options->outputs.count > 0)
        return check_given_outputs(batch);
    if (batch->options->jobs < 2 || batch->cases->count < 2)
        return run_alone(batch);
    Status status;
    size_t bytes = sizeof(Shared) + batch->cases->count * sizeof(Slot);
    Shared *shared = shared_memory_new(bytes, &status);
    if (!shared)
        return report_failure(&status);
    run_jobs(batch, shared);
    ExitCode trouble = shared->trouble;
    shared_memory_free(shared, bytes);
    return trouble;
}
