/* The commands, and what they share. Each returns the process's exit code. */
#pragma once

#include "fuzz/cli/options.h"
#include "fuzz/targets/worker/worker.h"

typedef enum {
    EXIT_CLEAN,
    EXIT_FINDING,
    EXIT_ERROR,
    EXIT_TOO_LITTLE_JUDGED,
    EXIT_CANNOT_BISECT = 125
} ExitCode;

ExitCode command_fuzz(const Options *options);
ExitCode command_gen(const Options *options);
ExitCode command_replay(const Options *options);
ExitCode replay_on_several_targets(const Options *options);
ExitCode command_check(const Options *options);
ExitCode command_shrink(const Options *options);
ExitCode command_compare(const Options *options);
ExitCode command_sanitize(const Options *options);
ExitCode command_show(const Options *options);
ExitCode command_report(const Options *options);
ExitCode command_list(const Options *options);

/* Prints a failure as one line on standard error, and returns the exit code that it calls for. */
ExitCode report_failure(const Status *status);

/* The exit code for cases that were judged. */
ExitCode exit_code_for(const Tally *tally, const Options *options);

/* Where text for people goes: standard output, unless that is kept for JSON. */
FILE *text_stream(const Options *options);

/* Starts a target, or the default one for NULL, and says which it is, with `detail` after it. */
bool start_target(const Options *options, const TargetChoice *choice, const char *detail,
                  Worker *worker, Status *status);

/* The one case that a command's argument names. */
bool find_one_case(const char *path, Arena *arena, const char **found, Status *status);

/* The code to exit with, of two: a lower one takes precedence, other than 0. */
ExitCode exit_code_of_both(ExitCode first, ExitCode second);

/* Says what shapes and seed a bare model's inputs were made with, if any were. */
void note_made_up_inputs(const Options *options, const char *path, const Case *subject);

/* Says which target is in use, with `detail` after it. */
void print_target_line(const Options *options, const TargetRecord *target, const char *detail);

/* Gives the generator the aim of --like, --require and --val-range, and checks that it can be met.
 */
bool aim_generator(const Options *options, Arena *arena, GeneratorOptions *generator,
                   Status *status);

/* Reads the file of --known, if one was named. */
bool read_known_file(const Options *options, Arena *arena, KnownList *known, Status *status);
