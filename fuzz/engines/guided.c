#include "fuzz/engines/guided.h"

#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fuzz/clock.h"
#include "fuzz/engines/exchange.h"
#include "fuzz/resources.h"

typedef struct {
    Campaign *campaign;
    const GuidedEngine *engine;
    EngineSetup setup;
    const char *log;
    Exchange *exchange;
    pid_t process;          /* 0 while the engine is not running */
    uint64_t work_at_start; /* the cases and deaths when it was last started */
} Supervisor;

static bool describe_target(Exchange *exchange, const Worker *worker, Status *status) {
    const TargetConfig *config = &worker->config;
    if (snprintf(exchange->target, sizeof exchange->target, "%s:%s", worker->kind->name,
                 worker->record.argument) >= (int)sizeof exchange->target)
        return FAIL(status, STATUS_INVALID, "--target: a guided engine takes up to %zu bytes",
                    sizeof exchange->target - 1);
    exchange->overrides_precision = config->overrides_precision;
    exchange->precision = config->precision;
    for (size_t i = 0; i < config->settings.count; i++) {
        if (i == MOST_SETTINGS || strlen(config->settings.items[i]) >= sizeof exchange->settings[i])
            return FAIL(status, STATUS_INVALID,
                        "--set: a guided engine takes %d settings of up to 255 bytes",
                        MOST_SETTINGS);
        snprintf(exchange->settings[i], sizeof exchange->settings[i], "%s",
                 config->settings.items[i]);
    }
    exchange->faults = target_faults(config);
    exchange->run_timeout = config->run_timeout;
    exchange->build_timeout = config->build_timeout;
    return true;
}

/* The checked-in seeds, the user's corpus, and the seed's first cases, which differ each night. */
static bool gather_tapes(const Supervisor *supervisor, const char *corpus, Arena *arena,
                         Status *status) {
    const uint64_t fresh_tapes = 64;
    const char *tapes = path_join(arena, supervisor->setup.work, "tapes");
    bool gathered = folder_make(tapes, status) &&
                    tapes_copy(resource_path("seeds", arena), tapes, status) &&
                    (!corpus || (folder_make(corpus, status) && tapes_copy(corpus, tapes, status)));
    for (uint64_t number = 0; gathered && number < fresh_tapes; number++) {
        uint8_t bytes[LONGEST_TAPE / 2];
        Tape tape = tape_from_seed(supervisor->setup.seed, number);
        for (size_t at = 0; at < sizeof bytes; at += TAPE_RECORD_BYTES) {
            tape_next_record(&tape);
            memcpy(bytes + at, tape.record, TAPE_RECORD_BYTES);
        }
        gathered = tape_write(tapes, (Bytes){bytes, sizeof bytes}, status);
    }
    return gathered;
}

/* What only a sanitizer sees, or is flaky, does not fail again here. It is kept in the harness's
 * words, and told from others by the place that a sanitizer names. */
static bool take_failure(Campaign *campaign, const FailedTape *failed, const Finding **new_finding,
                         Status *status) {
    Arena arena = {0};
    Tape tape = tape_from_bytes(failed->bytes, failed->size);
    Case subject;
    Judgement judgement = {0};
    bool taken = generate_case(&campaign->generator, &tape, &arena, &subject, status);
    if (taken)
        judge_run(&subject, &campaign->runner, &arena, &judgement);
    if (taken && !verdict_is_finding(judgement.verdict) && verdict_is_finding(failed->verdict) &&
        reference_outputs(&subject, &arena, &judgement.expected, status)) {
        status_set(status, STATUS_CRASH, "in the harness, and not again: %s", failed->message);
        const char *place = strrchr(failed->message, '/');
        snprintf(status->site, sizeof status->site, "%s", place ? place : "the harness");
        judgement_set_failure(&judgement, status);
        judgement.verdict = failed->verdict;
    }
    if (taken && verdict_is_finding(judgement.verdict))
        taken = campaign_add_failure(campaign, &subject, &judgement, failed->number, new_finding,
                                     status);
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

/* Takes one failure, or waits a moment if there is none. */
static bool serve_harness(const Supervisor *supervisor, Status *status) {
    const useconds_t pause = 20000;
    Campaign *campaign = supervisor->campaign;
    Exchange *exchange = supervisor->exchange;
    const Finding *new_finding = NULL;
    bool working = true;
    if (exchange->taken < exchange->queued) {
        working = take_failure(campaign, &exchange->queue[exchange->taken % QUEUED_FAILURES],
                               &new_finding, status);
        exchange->taken++;
    } else {
        usleep(pause);
    }
    campaign->summary.tally = exchange->tally;
    campaign->coverage = exchange->coverage;
    campaign->lacks = exchange->lacks;
    return working && campaign_advance(campaign, new_finding, status);
}

static bool supervise(Supervisor *supervisor, Status *status) {
    Campaign *campaign = supervisor->campaign;
    const Exchange *exchange = supervisor->exchange;
    bool working = true;
    campaign->started = clock_seconds();
    while (working && !campaign_is_over(campaign))
        working = keep_engine_running(supervisor, status) && serve_harness(supervisor, status);
    if (supervisor->process)
        engine_stop(supervisor->process);
    /* The failures that were counted and are still queued. */
    while (working && exchange->taken < exchange->queued && !campaign_has_enough_findings(campaign))
        working = serve_harness(supervisor, status);
    return working;
}

bool guided_campaign_run(Campaign *campaign, const GuidedEngine *engine, const Worker *worker,
                         const char *corpus, Status *status) {
    Arena *arena = &campaign->arena;
    const char *work = path_join(arena, campaign->folder, ".engine");
    /* The harness's worker, if it has one, must be the first to give up on a case. */
    const TargetConfig *config = &worker->config;
    double timeout = worker->kind == &sim_target ? config->run_timeout
                                                 : 5 * config->run_timeout + config->build_timeout;
    Supervisor supervisor = {campaign,
                             engine,
                             {NULL, work, campaign->summary.seed, timeout},
                             path_join(arena, campaign->folder, "engine.log")};
    if (!engine_find_harness(engine, arena, &supervisor.setup.harness, status) ||
        !gather_tapes(&supervisor, corpus, arena, status))
        return false;
    supervisor.exchange = exchange_open(path_join(arena, work, "exchange"), status);
    if (!supervisor.exchange)
        return false;
    supervisor.exchange->generator = campaign->generator;
    supervisor.exchange->most_cases = campaign->limits.cases;
    bool working =
        describe_target(supervisor.exchange, worker, status) && supervise(&supervisor, status);
    exchange_close(supervisor.exchange);
    working = working &&
              (!corpus || tapes_copy(path_join(arena, work, engine->queue), corpus, status)) &&
              folder_remove(work, status);
    return campaign_finish(campaign, working, status);
}
