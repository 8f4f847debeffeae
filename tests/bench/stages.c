/* Usage: stages generate|sim|ort|ort-alone CASES [LIBRARY]
 * Prints the CPU time of one stage over seed 1's small default cases, as JSON. Nothing is shrunk.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "fuzz/campaign/campaign.h"
#include "fuzz/jobs.h"
#include "fuzz/targets/registry.h"
#include "fuzz/targets/worker/worker.h"
#include "graph/formats/onnx.h"

enum { MOST_ELEMENTS = 4096 };

static double process_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static double children_seconds(void) {
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           1e-6 * (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
}

static bool is_small(const Case *subject, Arena *arena) {
    for (size_t lane = FIRST_RUN_LANE; lane < subject->lanes.count; lane++) {
        Inference inference;
        Status ignored;
        case_infer(subject, lane, arena, &inference, &ignored);
        for (size_t id = 0; id < subject->model.values.count; id++)
            if (inference.facts[id].known &&
                tensor_count(&inference.facts[id].tensor) > MOST_ELEMENTS)
                return false;
    }
    return true;
}

static Case generate(const GeneratorOptions *options, uint64_t number, Arena *arena) {
    Tape tape = tape_from_seed(1, number);
    Case subject;
    Status status;
    if (!generate_case(options, &tape, arena, &subject, &status))
        abort();
    return subject;
}

/* Sorts the numbers of the first cases by their size, before any clock runs. */
typedef struct {
    LIST(uint64_t) small;
    LIST(uint64_t) large;
    uint64_t nodes;
} Sample;

static Sample draw_sample(const GeneratorOptions *options, size_t count, Arena *arena) {
    Sample sample = {0};
    for (uint64_t number = 0; sample.small.count < count; number++) {
        Arena scratch = {0};
        Case subject = generate(options, number, &scratch);
        if (is_small(&subject, &scratch)) {
            LIST_PUSH(arena, sample.small, number);
            sample.nodes += graph_node_count(&subject.model.graph);
        } else {
            LIST_PUSH(arena, sample.large, number);
        }
        arena_free(&scratch);
    }
    return sample;
}

/* With no `kind`, only generation and the reference. The time is ours and the worker's. */
static double time_campaign(const TargetKind *kind, const TargetConfig *config,
                            const GeneratorOptions *options, const uint64_t *numbers,
                            size_t count) {
    double start = process_seconds() + children_seconds();
    Worker worker;
    Status status;
    if (kind && !worker_open(&worker, kind, config, &status)) {
        fprintf(stderr, "%s\n", status.message);
        exit(2);
    }
    for (size_t i = 0; i < count; i++) {
        Arena arena = {0};
        Case subject = generate(options, numbers[i], &arena);
        if (kind) {
            Runner runner = worker_runner(&worker);
            runner.options.quick = i % CASES_A_THOROUGH_ONE != 0;
            judge_run(&subject, &runner, &arena, &(Judgement){0});
        }
        arena_free(&arena);
    }
    if (kind)
        worker_close(&worker);
    return process_seconds() + children_seconds() - start;
}

/* The time within ONNX Runtime's calls, in whichever process they are made. */
static double *library_seconds;

/* Less our encoding of the model, which is part of a build. */
static bool timed_build(void *target, const Case *subject, const BuildOptions *options,
                        Arena *arena, Status *status) {
    double start = process_seconds();
    onnx_write_model(&subject->model, arena);
    double encoded = process_seconds();
    bool built = target_named("ort")->build(target, subject, options, arena, status);
    *library_seconds += process_seconds() - encoded - (encoded - start);
    return built;
}

static bool timed_run(void *target, const TensorList *inputs, Arena *arena, TensorList *outputs,
                      Status *status) {
    double start = process_seconds();
    bool ran = target_named("ort")->run(target, inputs, arena, outputs, status);
    *library_seconds += process_seconds() - start;
    return ran;
}

static void timed_release(void *target) {
    double start = process_seconds();
    target_named("ort")->release(target);
    *library_seconds += process_seconds() - start;
}

static _Noreturn void call_directly(const TargetConfig *config, const GeneratorOptions *options,
                                    const Sample *sample, size_t *next) {
    static TargetIdentity identity;
    Status status;
    double start = process_seconds();
    void *target = target_named("ort")->open(config, &identity, &status);
    *library_seconds += process_seconds() - start;
    while (target && *next < sample->small.count) {
        Arena arena = {0};
        Case subject = generate(options, sample->small.items[(*next)++], &arena);
        bool working = timed_build(target, &subject, &(BuildOptions){0}, &arena, &status);
        for (size_t run = 0; working && run < case_run_count(&subject); run++)
            working = timed_run(target, case_run(&subject, run), &arena, &(TensorList){0}, &status);
        timed_release(target);
        arena_free(&arena);
    }
    _exit(target ? 0 : 2);
}

static double time_runtime_alone(const TargetConfig *config, const GeneratorOptions *options,
                                 const Sample *sample) {
    Status status;
    /* Shared, since a runtime that is called directly may take its process down. */
    size_t *next = shared_memory_new(sizeof *next, &status);
    for (int outcome = 0; *next < sample->small.count && WEXITSTATUS(outcome) == 0; wait(&outcome))
        if (fork() == 0)
            call_directly(config, options, sample, next);
    return *library_seconds;
}

int main(int count, char **words) {
    if (count < 3)
        return 2;
    keep_freed_memory();
    Arena arena = {0};
    TargetConfig config = {count > 3 ? words[3] : NULL, .run_timeout = 10, .build_timeout = 60};
    GeneratorOptions options = generator_defaults();
    TargetKind timed_ort = *target_named("ort");
    timed_ort.build = timed_build;
    timed_ort.run = timed_run;
    timed_ort.release = timed_release;
    const TargetKind *kind = strcmp(words[1], "sim") == 0   ? target_named("sim")
                             : strcmp(words[1], "ort") == 0 ? &timed_ort
                                                            : NULL;
    if (strncmp(words[1], "ort", 3) == 0)
        options.large_cases = target_named("ort")->large_cases;
    Worker worker;
    Status status;
    library_seconds = shared_memory_new(sizeof *library_seconds, &status);
    if (kind == target_named("sim") && worker_open(&worker, kind, &config, &status)) {
        generator_fit_target(&options, kind, &worker.record.identity);
        worker_close(&worker);
    }
    Sample sample = draw_sample(&options, strtoul(words[2], NULL, 10), &arena);
    bool is_alone = strcmp(words[1], "ort-alone") == 0;
    double small =
        is_alone ? time_runtime_alone(&config, &options, &sample)
                 : time_campaign(kind, &config, &options, sample.small.items, sample.small.count);
    double in_library = *library_seconds;
    double large =
        kind ? time_campaign(kind, &config, &options, sample.large.items, sample.large.count) : 0;
    printf("{\"cases\": %zu, \"nodes\": %lu, \"seconds\": %f, \"library_seconds\": %f, "
           "\"large_seconds\": %f}\n",
           sample.small.count, (unsigned long)sample.nodes, small, in_library, large);
    arena_free(&arena);
    return 0;
}
