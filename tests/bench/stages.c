/* Usage: stages CASES LIBRARY
 * Prints, as JSON, the time that ONNX Runtime alone takes for the first cases that a default
 * campaign of seed 1 generates for it: one build of each, and its runs. A case that it lacks counts
 * for nothing.
 */
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "fuzz/gen/generate.h"
#include "fuzz/jobs.h"
#include "fuzz/targets/registry.h"
#include "graph/formats/onnx.h"

enum { SECONDS_UNTIL_A_HANG = 5 };

/* Shared, since a runtime that is called directly may take its process down. */
typedef struct {
    uint64_t next;
    double seconds;
} Timing;

static void time_case(const TargetKind *kind, void *target, Case *subject, Arena *arena,
                      Timing *timing) {
    /* Our encoding of the model is no part of the runtime's time. */
    subject->model.file = &(ModelFile){.bytes = onnx_write_model(&subject->model, arena),
                                       .outputs = subject->model.graph.outputs.count};
    Status status;
    double start = clock_seconds();
    bool working = kind->build(target, subject, &(BuildOptions){0}, arena, &status);
    for (size_t run = 0; working && run < case_run_count(subject); run++)
        working = kind->run(target, case_run(subject, run), arena, &(TensorList){0}, &status);
    kind->release(target);
    timing->seconds += working || status.code != STATUS_UNSUPPORTED ? clock_seconds() - start : 0;
    subject->model.file = NULL;
}

static _Noreturn void call_directly(const char *library, uint64_t count, Timing *timing) {
    static TargetIdentity identity;
    static char activity[ACTIVITY_BYTES];
    const TargetKind *kind = target_named("ort");
    TargetConfig config = {library, .activity = activity};
    GeneratorOptions options = generator_defaults();
    options.large_cases = kind->large_cases;
    Status status;
    void *target = kind->open(&config, &identity, &status);
    while (target && timing->next < count) {
        Arena arena = {0};
        Tape tape = tape_from_seed(1, timing->next++);
        Case subject;
        alarm(SECONDS_UNTIL_A_HANG);
        if (!generate_case(&options, &tape, &arena, &subject, &status))
            _exit(2);
        time_case(kind, target, &subject, &arena, timing);
        arena_free(&arena);
    }
    _exit(target ? 0 : 2);
}

int main(int count, char **words) {
    Status status;
    Timing *timing = count == 3 ? shared_memory_new(sizeof *timing, &status) : NULL;
    if (!timing)
        return 2;
    keep_freed_memory();
    uint64_t cases = strtoull(words[1], NULL, 10);
    int outcome = 0;
    for (; timing->next < cases && WEXITSTATUS(outcome) == 0; wait(&outcome))
        if (fork() == 0)
            call_directly(words[2], cases, timing);
    printf("{\"seconds\": %f}\n", timing->seconds);
    return WEXITSTATUS(outcome);
}
