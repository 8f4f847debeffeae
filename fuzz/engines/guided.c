#include "fuzz/engines/guided.h"

#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "fuzz/campaign/failures.h"
#include "fuzz/campaign/job.h"
#include "fuzz/engines/exchange.h"
#include "fuzz/resources.h"

/* One job's engine. */
typedef struct {
    Job *job;
    const GuidedEngine *engine;
    EngineSetup setup;
    const char *log;
    Exchange *exchange;
    pid_t process;          /* 0 while the engine is not running */
    uint64_t work_at_start; /* the cases and deaths when it was last started */
} Supervisor;

static const char *work_folder(const Campaign *campaign, Arena *arena) {
    return path_join(arena, campaign->folder, ".engine");
}

/* Engines of one seed must not repeat each other, in another job, another shard or after --resume.
 */
static uint64_t engine_seed(const Campaign *campaign, int job) {
    return campaign->seed +
           MOST_JOBS *
               (campaign->shard.index + (uint64_t)(1000 * campaign->state->seconds_before)) +
           101 * (uint64_t)job;
}

/* An id does not tell a race from the other unsafe findings, so all of those go. */
static bool describe_known_races(Exchange *exchange, const Job *job, Arena *arena, Status *status) {
    TargetLabel target = target_label(&job->worker.record, arena);
    Phrase unsafe = phrase("?(" BUG_PREFIX ")%s-*", verdict_name(VERDICT_UNSAFE));
    size_t count = 0;
    LIST_EACH (entry, job->campaign->known.entries) {
        if (!exchange->gpu.is_simulated || !name_matches(entry->id, unsafe.text) ||
            !known_applies(entry, &target))
            continue;
        if (count + 1 == MOST_KNOWN_RACES)
            return FAIL(status, STATUS_INVALID,
                        "--known: a guided engine takes up to %zu unsafe findings", count);
        snprintf(exchange->known_races[count++].id, FINDING_ID_BYTES, "%s", entry->id);
    }
    return true;
}

static bool copy_texts(char texts[MOST_SETTINGS][SETTING_BYTES], const Strings *list,
                       const char *flag, Status *status) {
    for (size_t i = 0; i < list->count; i++)
        if (i == MOST_SETTINGS ||
            g_strlcpy(texts[i], list->items[i], SETTING_BYTES) >= SETTING_BYTES)
            return FAIL(status, STATUS_INVALID,
                        "%s: a guided engine takes %d settings of up to %d bytes", flag,
                        MOST_SETTINGS, SETTING_BYTES - 1);
    return true;
}

static bool describe_generator(Exchange *exchange, const GeneratorOptions *generator,
                               Status *status) {
    const AimFlags *aim = &generator->aim->flags;
    exchange->generator = *generator;
    g_strlcpy(exchange->like, aim->like ? aim->like : "", sizeof exchange->like);
    return copy_texts(exchange->requirements, &aim->requirements, "--require", status) &&
           copy_texts(exchange->ranges, &aim->ranges, "--val-range", status);
}

static bool describe_target(Exchange *exchange, const Worker *worker, Status *status) {
    const TargetConfig *config = &worker->config;
    if (snprintf(exchange->target, sizeof exchange->target, "%s:%s", worker->kind->name,
                 worker->record.argument) >= (int)sizeof exchange->target)
        return FAIL(status, STATUS_INVALID, "--target: a guided engine takes up to %zu bytes",
                    sizeof exchange->target - 1);
    exchange->overrides_precision = config->overrides_precision;
    exchange->precision = config->precision;
    exchange->faults = target_faults(config);
    exchange->gpu = config->gpu;
    exchange->run_timeout = config->run_timeout;
    exchange->build_timeout = config->build_timeout;
    return copy_texts(exchange->settings, &config->settings, "--set", status);
}

/* What a campaign that was cut off had kept, the checked-in seeds, the user's corpus, and the
 * seed's first cases, which differ each night. */
static bool gather_tapes(Campaign *campaign, Status *status) {
    const uint64_t fresh_tapes = 64;
    const char *corpus = campaign->corpus;
    const char *work = work_folder(campaign, &campaign->arena);
    const char *tapes = path_join(&campaign->arena, work, "tapes");
    bool gathered = tapes_gather(work, status) &&
                    tapes_copy(resource_path("seeds", &campaign->arena), tapes, status) &&
                    (!corpus || (folder_make(corpus, status) && tapes_copy(corpus, tapes, status)));
    for (uint64_t number = 0; gathered && number < fresh_tapes; number++) {
        uint8_t bytes[LONGEST_TAPE / 2];
        Tape tape =
            tape_from_seed(campaign->seed, number * campaign->shard.count + campaign->shard.index);
        for (size_t at = 0; at < sizeof bytes; at += TAPE_RECORD_BYTES) {
            tape_next_record(&tape);
            memcpy(bytes + at, tape.record, TAPE_RECORD_BYTES);
        }
        gathered = tape_write(tapes, (Bytes){bytes, sizeof bytes}, status);
    }
    return gathered;
}

/* A campaign that was stopped keeps its tapes for --resume. */
static bool keep_tapes(Campaign *campaign, Status *status) {
    const char *work = work_folder(campaign, &campaign->arena);
    return tapes_gather(work, status) &&
           (!campaign->corpus ||
            (folder_make(campaign->corpus, status) &&
             tapes_copy(path_join(&campaign->arena, work, "tapes"), campaign->corpus, status))) &&
           (stop_requested() || campaign->state->failure.code != STATUS_OK ||
            folder_remove(work, status));
}

/* What only a sanitizer sees, or is flaky, does not fail again here. It is kept in the harness's
 * words, and told from others by the place that a sanitizer names. */
static bool take_failure(Job *job, const FailedTape *failed, Status *status) {
    Arena arena = {0};
    Tape tape = tape_from_bytes(failed->bytes, failed->size);
    Case subject;
    Judgement judgement = {0};
    bool taken = generate_case(&job->state->generator, &tape, &arena, &subject, status);
    if (taken)
        judge_run(&subject, &job->runner, &arena, &judgement);
    if (taken && !verdict_is_finding(judgement.verdict) && verdict_is_finding(failed->verdict) &&
        reference_outputs(&subject, &arena, &judgement.expected, status)) {
        status_set(status, STATUS_CRASH, "in the harness, and not again: %s", failed->message);
        const char *place = strrchr(failed->message, '/');
        snprintf(status->site, sizeof status->site, "%s", place ? place : "the harness");
        judgement_set_failure(&judgement, status);
        judgement.verdict = failed->verdict;
    }
    if (taken && verdict_is_finding(judgement.verdict))
        taken = job_take_failure(job, &(Failure){&subject, &judgement, failed->number}, status);
    arena_free(&arena);
    return taken;
}

/* libFuzzer ends at each crash, and is started again on the tapes that it has kept. */
static bool keep_engine_running(Supervisor *supervisor, Status *status) {
    if (supervisor->process && waitpid(supervisor->process, NULL, WNOHANG) == 0)
        return true;
    Exchange *exchange = supervisor->exchange;
    bool has_ended = supervisor->process != 0;
    supervisor->process = 0;
    exchange_note_death(exchange);
    uint64_t work = exchange->tally.cases + exchange->deaths;
    if (has_ended && work == supervisor->work_at_start)
        return FAIL(status, STATUS_IO, "%s ended without running a case; see %s",
                    supervisor->engine->name, supervisor->log);
    supervisor->work_at_start = work;
    supervisor->setup.seed += has_ended;
    return engine_start(supervisor->engine, &supervisor->setup, supervisor->log,
                        &supervisor->process, status);
}

static void publish_counts(const Supervisor *supervisor) {
    const Exchange *exchange = supervisor->exchange;
    Job *job = supervisor->job;
    state_lock(job->state);
    job->slot->tally = exchange->tally;
    state_unlock(job->state);
    job->slot->unsupported = exchange->unsupported;
    job->slot->operators = exchange->operators;
    for (const KnownRace *race = exchange->known_races; *race->id; race++)
        if (race->was_met)
            job_accepts_race(job, race->id, "");
    coverage_merge(job->state->coverage, exchange_coverage(supervisor->exchange));
}

/* Takes one failure, or waits a moment if there is none. */
static bool serve_harness(const Supervisor *supervisor, Status *status) {
    const useconds_t pause = 20000;
    Exchange *exchange = supervisor->exchange;
    bool has_failure = exchange->taken < exchange->queued;
    if (!has_failure)
        usleep(pause);
    publish_counts(supervisor);
    if (!has_failure)
        return true;
    /* Taken first, so that a job that dies of it is not given it again. */
    FailedTape failed = exchange->queue[exchange->taken % QUEUED_FAILURES];
    exchange->taken++;
    return take_failure(supervisor->job, &failed, status);
}

static bool supervise(Supervisor *supervisor, Status *status) {
    CampaignState *state = supervisor->job->state;
    const Exchange *exchange = supervisor->exchange;
    bool working = true;
    while (working && !state_is_over(state) &&
           (exchange->most_cases == 0 || exchange->tally.cases < exchange->most_cases))
        working = keep_engine_running(supervisor, status) && serve_harness(supervisor, status);
    if (supervisor->process)
        engine_stop(supervisor->process);
    publish_counts(supervisor);
    /* The failures that were counted and are still queued. */
    while (working && exchange->taken < exchange->queued && !stop_requested() &&
           !state_has_enough_findings(state))
        working = serve_harness(supervisor, status);
    return working;
}

static bool run_engine(Job *job, Status *status) {
    const Campaign *campaign = job->campaign;
    uint64_t cases = job->state->limits.cases;
    uint64_t share = cases / (uint64_t)campaign->jobs +
                     ((uint64_t)job->index < cases % (uint64_t)campaign->jobs);
    if (cases > 0 && share == 0)
        return true;
    Arena arena = {0};
    const char *work = work_folder(campaign, &arena);
    /* The harness's worker, if it has one, must be the first to give up on a case. */
    const TargetConfig *config = &job->worker.config;
    double timeout = job->worker.kind->flags & TARGET_IS_INSTRUMENTED
                         ? config->run_timeout
                         : 5 * config->run_timeout + config->build_timeout;
    Supervisor supervisor = {job,
                             campaign->source.context,
                             {NULL, work, arena_format(&arena, "%s/exchange-%d", work, job->index),
                              job->index, engine_seed(campaign, job->index), timeout},
                             path_join(&arena, campaign->folder, "engine.log")};
    if (engine_find_harness(supervisor.engine, &arena, &supervisor.setup.harness, status))
        supervisor.exchange = exchange_open(supervisor.setup.exchange, status);
    bool working = supervisor.exchange != NULL;
    if (working) {
        supervisor.exchange->most_cases = share;
        working = describe_generator(supervisor.exchange, &job->state->generator, status) &&
                  describe_target(supervisor.exchange, &job->worker, status) &&
                  describe_known_races(supervisor.exchange, job, &arena, status) &&
                  supervise(&supervisor, status);
        exchange_close(supervisor.exchange);
    }
    arena_free(&arena);
    return working;
}

CaseSource guided_source(const GuidedEngine *engine) {
    return (CaseSource){engine->name, engine, gather_tapes, run_engine, keep_tapes};
}
