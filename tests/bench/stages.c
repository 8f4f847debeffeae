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
#include "fuzz/targets/worker.h"
#include "graph/onnx.h"

enum { MOST_ELEMENTS = 4096 };

/* In shared memory, since a runtime that is called directly may take its process down. */
typedef struct {
    uint64_t next;
    double seconds;
} Count;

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

/* Only the calls into the library are timed, less our encoding of the model. */
static _Noreturn void call_directly(const TargetConfig *config, const GeneratorOptions *options,
                                    const Sample *sample, Count *count) {
    static TargetIdentity identity;
    Status status;
    double start = process_seconds();
    void *target = ort_target.open(config, &identity, &status);
    count->seconds += process_seconds() - start;
    while (target && count->next < sample->small.count) {
        Arena arena = {0};
        Case subject = generate(options, sample->small.items[count->next++], &arena);
        start = process_seconds();
        onnx_write_model(&subject.model, &arena);
        double encoded = process_seconds();
        bool working = ort_target.build(target, &subject, &(BuildOptions){0}, &arena, &status);
        for (size_t run = 0; working && run < case_run_count(&subject); run++)
            working =
                ort_target.run(target, case_run(&subject, run), &arena, &(TensorList){0}, &status);
        ort_target.release(target);
        count->seconds += process_seconds() - encoded - (encoded - start);
        arena_free(&arena);
    }
    _exit(target ? 0 : 2);
}

static double time_runtime_alone(const TargetConfig *config, const GeneratorOptions *options,
                                 const Sample *sample) {
    Status status;
    Count *count = shared_memory_new(sizeof *count, &status);
    for (int outcome = 0; count->next < sample->small.count && WEXITSTATUS(outcome) == 0;
         wait(&outcome))
        if (fork() == 0)
            call_directly(config, options, sample, count);
    return count->seconds;
}

int main(int count, char **words) {
    if (count < 3)
        return 2;
    keep_freed_memory();
    Arena arena = {0};
    TargetConfig config = {count > 3 ? words[3] : NULL, .run_timeout = 10, .build_timeout = 60};
    GeneratorOptions options = generator_defaults();
    const TargetKind *kind = strcmp(words[1], "sim") == 0   ? &sim_target
                             : strcmp(words[1], "ort") == 0 ? &ort_target
                                                            : NULL;
    if (strncmp(words[1], "ort", 3) == 0)
        options.large_cases = ort_target.large_cases;
    Worker worker;
    Status status;
    if (kind == &sim_target && worker_open(&worker, kind, &config, &status)) {
        generator_fit_target(&options, &worker.record.identity);
        worker_close(&worker);
    }
    Sample sample = draw_sample(&options, strtoul(words[2], NULL, 10), &arena);
    bool is_alone = strcmp(words[1], "ort-alone") == 0;
    double small =
        is_alone ? time_runtime_alone(&config, &options, &sample)
                 : time_campaign(kind, &config, &options, sample.small.items, sample.small.count);
    double large =
        kind ? time_campaign(kind, &config, &options, sample.large.items, sample.large.count) : 0;
    printf("{\"cases\": %zu, \"nodes\": %lu, \"seconds\": %f, \"large_seconds\": %f}\n",
           sample.small.count, (unsigned long)sample.nodes, small, large);
    arena_free(&arena);
    return 0;
}
