/* The fuzz target over the choice tape, for libFuzzer and AFL++ alike. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "fuzz/campaign/campaign.h"
#include "fuzz/engines/exchange.h"
#include "fuzz/engines/mutate.h"
#include "fuzz/targets/registry.h"
#include "fuzz/targets/worker/worker.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
void __sanitizer_report_error_summary(const char *summary);

/* The basic blocks that run on the simulated GPU come after a case's own features. */
enum { COUNTERS = FEATURE_COUNTERS + BLOCK_FLAGS };

#ifdef OPSIEVE_AFL
void __sanitizer_cov_trace_pc_guard_init(uint32_t *start, uint32_t *stop);
void __sanitizer_cov_trace_pc_guard(uint32_t *guard);

/* AFL++ takes these for so many more edges. */
static uint32_t feature_guards[COUNTERS];

__attribute__((constructor(101))) static void register_features(void) {
    __sanitizer_cov_trace_pc_guard_init(feature_guards, feature_guards + COUNTERS);
}

static void count_feature(uint32_t feature) {
    __sanitizer_cov_trace_pc_guard(&feature_guards[feature]);
}
#elif defined(OPSIEVE_EDGES_ONLY)
/* For choosing the checked-in seeds, which are few because they need only reach the code. */
static void count_feature(uint32_t feature) {
    (void)feature;
}
#else
__attribute__((used,
               section("__libfuzzer_extra_counters"))) static uint8_t feature_counters[COUNTERS];

static void count_feature(uint32_t feature) {
    feature_counters[feature] = 1;
}

/* Weak, for an engine that takes libFuzzer's targets and has no mutator to lend. */
__attribute__((weak)) size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    uint64_t random = (uint64_t)seed << 32;
    if (LLVMFuzzerMutate && random_next(&random) % 3 == 0)
        return LLVMFuzzerMutate(data, size, capacity);
    return mutate_records(data, size, capacity, &random);
}
#endif

/* An engine gives a fuzz target nowhere else to keep its state. */
static struct {
    Exchange *exchange;
    bool stands_alone;
    Arena arena;
    Worker worker;
    const TargetKind *kind;
    TargetIdentity identity; /* of a target that runs here */
    Runner runner;
    bool seen_in_case[FEATURE_COUNTERS];
} harness;

/* How often a case has a feature means little, and would fill the corpus. */
static void note_feature(uint32_t feature) {
    if (!harness.seen_in_case[feature])
        count_feature(feature);
    harness.seen_in_case[feature] = true;
}

static void note_basic_blocks(GpuLog *log) {
    bool *flags = log->basic_blocks;
    for (bool *next = flags; (next = memchr(next, true, (size_t)(flags + BLOCK_FLAGS - next)));) {
        count_feature(FEATURE_COUNTERS + (uint32_t)(next - flags));
        *next = false;
    }
}

static bool accepts_race(void *races, const char *id, const char *bug) {
    KnownRace *race = races;
    while (*race->id && strcasecmp(race->id, id) != 0 && strcasecmp(race->id, bug) != 0)
        race++;
    race->was_met = *race->id;
    return race->was_met;
}

static void note_failure(Verdict verdict, const char *message) {
    FailedTape *current = &harness.exchange->current;
    current->verdict = verdict;
    snprintf(current->message, sizeof current->message, "%s", message);
}

void __sanitizer_report_error_summary(const char *summary) {
    fprintf(stderr, "%s\n", summary);
    if (harness.exchange)
        note_failure(VERDICT_CRASH, summary);
}

/* Coverage is counted only in this process. */
static bool run_in_process(void *target, const Case *subject, const BuildOptions *options,
                           Arena *arena, TensorList *outputs, Status *status) {
    bool done = harness.kind->build(target, subject, options, arena, status);
    for (size_t run = 0; done && run < case_run_count(subject); run++)
        done = harness.kind->run(target, case_run(subject, run), arena, &outputs[run], status);
    harness.kind->release(target);
    if (!done && status->code == STATUS_INVALID)
        status->code = STATUS_REJECTED;
    return done;
}

static Strings read_texts(char texts[MOST_SETTINGS][SETTING_BYTES]) {
    Strings list = {0};
    for (size_t i = 0; i < MOST_SETTINGS && *texts[i]; i++)
        LIST_PUSH(&harness.arena, list, texts[i]);
    return list;
}

static bool load_aim(Exchange *exchange, Status *status) {
    AimFlags flags = {exchange->like, read_texts(exchange->requirements),
                      read_texts(exchange->ranges)};
    exchange->generator.aim = aim_load(&flags, &harness.arena, status);
    return exchange->generator.aim != NULL;
}

static bool open_target(Exchange *exchange, Status *status) {
    TargetConfig config = {.settings = read_texts(exchange->settings),
                           .overrides_precision = exchange->overrides_precision,
                           .precision = exchange->precision,
                           .run_timeout = exchange->run_timeout,
                           .build_timeout = exchange->build_timeout,
                           .gpu = exchange->gpu,
                           .required = &exchange->generator.aim->required};
    for (Fault fault = 0; fault < FAULT_COUNT; fault++)
        if (INJECTED(exchange->faults, fault))
            LIST_PUSH(&harness.arena, config.faults, fault_infos[fault].name);
    const TargetKind *kind;
    if (!target_parse(exchange->target, &kind, &config.argument, status))
        return false;
    harness.kind = kind;
    if (!(kind->flags & TARGET_IS_INSTRUMENTED)) {
        if (!worker_open(&harness.worker, kind, &config, status))
            return false;
        harness.worker.known_races = (RaceFilter){accepts_race, exchange->known_races};
        harness.runner = worker_runner(&harness.worker);
        return true;
    }
    harness.runner = (Runner){run_in_process, kind->open(&config, &harness.identity, status),
                              &harness.identity.traits};
    harness.identity.traits.precision = exchange->precision;
    return harness.runner.context != NULL;
}

static Exchange *start(void) {
    Status status;
    const char *path = getenv(EXCHANGE_VARIABLE);
    harness.stands_alone = !path;
    Exchange *exchange =
        path ? exchange_open(path, &status) : arena_zeroed(&harness.arena, exchange_bytes());
    if (!path) {
        exchange->generator = generator_defaults();
        const TargetKind *const *kind = target_kinds;
        while (!((*kind)->flags & TARGET_IS_INSTRUMENTED))
            kind++;
        snprintf(exchange->target, sizeof exchange->target, "%s", (*kind)->name);
    }
    if (!exchange || !load_aim(exchange, &status) || !open_target(exchange, &status)) {
        fprintf(stderr, "opsieve: %s\n", status.message);
        exit(2);
    }
    unsupported_start(&exchange->unsupported, &exchange->generator, harness.kind,
                      &harness.worker.record.identity);
    exchange_note_death(exchange);
    return exchange;
}

static uint64_t signature_of(const Case *subject, const Judgement *judgement) {
    Finding unshrunk = finding_describe(subject, judgement);
    return XXH3_64bits(unshrunk.id, strlen(unshrunk.id));
}

static void judge_tape(Exchange *exchange, Arena *arena) {
    const FailedTape *current = &exchange->current;
    Tape tape = tape_from_bytes(current->bytes, current->size);
    Case subject;
    Status status;
    if (!generate_case(&exchange->generator, &tape, arena, &subject, &status))
        abort();
    if (unsupported_skip(&exchange->unsupported, &subject, arena))
        return;
    memset(harness.seen_in_case, 0, sizeof harness.seen_in_case);
    coverage_add(exchange_coverage(exchange), &subject, note_feature, arena);
    harness.runner.options.quick =
        XXH3_64bits(current->bytes, current->size) % CASES_A_THOROUGH_ONE != 0;
    Judgement judgement;
    judge_run(&subject, &harness.runner, arena, &judgement);
    if (harness.worker.config.gpu_log)
        note_basic_blocks(harness.worker.config.gpu_log);
    tally_add(&exchange->tally, &judgement);
    if (judgement.verdict != VERDICT_UNSUPPORTED)
        operator_counts_add(&exchange->operators, &subject, arena);
    unsupported_learn(&exchange->unsupported, &subject, &judgement, &harness.runner, arena);
    if (!verdict_is_finding(judgement.verdict))
        return;
    if (harness.stands_alone) {
        fprintf(stderr, "opsieve: %s: %s\n", verdict_name(judgement.verdict), judgement.message);
        abort();
    }
    note_failure(judgement.verdict, judgement.message);
    exchange_report(exchange, signature_of(&subject, &judgement));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!harness.exchange)
        harness.exchange = start();
    Exchange *exchange = harness.exchange;
    FailedTape *current = &exchange->current;
    current->number = exchange->tally.cases;
    current->size = size < LONGEST_TAPE ? size : LONGEST_TAPE;
    current->verdict = VERDICT_PASS;
    current->message[0] = '\0';
    if (current->size > 0)
        memcpy(current->bytes, data, current->size);
    if ((exchange->most_cases > 0 && exchange->tally.cases >= exchange->most_cases) ||
        exchange_is_fatal(exchange))
        return 0;
    Arena arena = {0};
    exchange->running = true;
    judge_tape(exchange, &arena);
    exchange->running = false;
    arena_free(&arena);
    return 0;
}
