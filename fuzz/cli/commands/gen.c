/* `opsieve gen`. */
#include <inttypes.h>

#include "fuzz/cli/commands.h"
#include "graph/formats/case_files.h"
#include "reports/out_folder.h"
#include "reports/text/rows.h"

static const char *case_path(const Options *options, uint64_t number, Arena *arena) {
    return path_join(arena, options->out, phrase("case_%06" PRIu64, number).text);
}

static bool write_case(const Options *options, const GeneratorOptions *generator, uint64_t number,
                       Status *status) {
    Arena arena = {0};
    Tape tape = tape_from_seed(options->seed, number);
    const char *folder = case_path(options, number, &arena);
    Case subject;
    TensorList *outputs = NULL;
    bool written = generate_case(generator, &tape, &arena, &subject, status) &&
                   reference_outputs(&subject, &arena, &outputs, status) &&
                   case_write(folder, &subject, status) &&
                   case_write_outputs(folder, &subject, "output", outputs, status);
    arena_free(&arena);
    return written;
}

/* Cases that were left behind would make the folder be refused when the command is given again. */
static void remove_cases(const Options *options, uint64_t count) {
    for (uint64_t number = 0; number < count; number++) {
        Arena arena = {0};
        Status ignored;
        folder_remove(case_path(options, number, &arena), &ignored);
        arena_free(&arena);
    }
}

static ExitCode write_cases(const Options *options, Arena *arena) {
    Status status;
    GeneratorOptions generator;
    if (!aim_generator(options, arena, &generator, &status) ||
        !out_folder_make(options->out, &status))
        return report_failure(&status);
    for (uint64_t number = 0; number < options->limits.cases; number++) {
        if (write_case(options, &generator, number, &status))
            continue;
        remove_cases(options, number + 1);
        return report_failure(&status);
    }
    if (options->json) {
        row_print_generated(stdout, options->out, options->seed, options->limits.cases);
    } else {
        print_clean_line(stdout, "wrote %" PRIu64 " cases of seed %" PRIu64 " to %s",
                         options->limits.cases, options->seed, options->out);
    }
    return EXIT_CLEAN;
}

ExitCode command_gen(const Options *options) {
    Arena arena = {0};
    ExitCode code = write_cases(options, &arena);
    arena_free(&arena);
    return code;
}
