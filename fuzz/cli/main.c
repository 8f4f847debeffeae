#include <errno.h>

#include <glib.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "fuzz/cli/commands.h"
#include "fuzz/cli/flags.h"

typedef struct {
    const char *name;
    CommandBit bit;
    const char *usage;
    size_t least_arguments;
    size_t most_arguments;
    const char *summary;
    ExitCode (*run)(const Options *options);
} Command;

/* clang-format off */
static const Command commands[] = {
    {"fuzz", FOR_FUZZ, "--out DIR", 0, 0,
     "generate, judge, shrink and report, until a limit or Ctrl-C", command_fuzz},
    {"gen", FOR_GEN, "--out DIR --cases N", 0, 0,
     "write generated cases, with the reference's outputs", command_gen},
    {"replay", FOR_REPLAY, "PATH...", 1, SIZE_MAX,
     "run cases on a target and judge it", command_replay},
    {"check", FOR_CHECK, "PATH...", 1, SIZE_MAX,
     "judge the outputs stored in cases; runs no target", command_check},
    {"shrink", FOR_SHRINK, "PATH --out DIR", 1, 1,
     "minimize a failing case into a finding", command_shrink},
    {"compare", FOR_COMPARE, "BEFORE AFTER", 2, 2,
     "judge whether a rewritten model computes what the original does", command_compare},
    {"sanitize", FOR_SANITIZE, "-- COMMAND...", 1, SIZE_MAX,
     "run a CUDA program on the simulated GPU, with its checks", command_sanitize},
    {"show", FOR_SHOW, "PATH", 1, 1,
     "print a case: graph, shapes, profile and values", command_show},
    {"report", FOR_REPORT, "DIR... --out DIR", 1, SIZE_MAX, "merge campaigns into one, with duplicates joined", command_report},
    {"list", FOR_LIST, "ops|props|targets|faults", 1, 1,
     "print what this build knows", command_list},
};
/* clang-format on */

static void print_overview(void) {
    puts(
        "opsieve finds wrong answers in ONNX kernels, and hands back the smallest case of each.\n");
    for (const Command *command = commands; command < commands + COUNT_OF(commands); command++)
        printf("  %-31s%s\n", phrase("%s %s", command->name, command->usage).text,
               command->summary);
    puts("\nA PATH is a case, or a folder to search for cases. `opsieve COMMAND --help` lists the "
         "flags.\n"
         "Exit codes: 0 passed, 1 a finding, 2 bad usage or input, 3 too little was judged.");
}

static void print_version(bool json) {
    puts(json ? "{\"name\": \"opsieve\", \"version\": \"" OPSIEVE_VERSION "\"}"
              : "opsieve " OPSIEVE_VERSION);
}

static bool check_arguments(const Command *command, const Options *options, Status *status) {
    const Strings *arguments = &options->arguments;
    if (arguments->count > command->most_arguments)
        return FAIL(status, STATUS_INVALID, "unexpected argument %s; usage: opsieve %s %s",
                    arguments->items[command->most_arguments], command->name, command->usage);
    bool lacks_a_flag = (strstr(command->usage, "--out") && !options->out) ||
                        (strstr(command->usage, "--cases") && options->limits.cases == 0);
    if (arguments->count < command->least_arguments || lacks_a_flag)
        return FAIL(status, STATUS_INVALID, "usage: opsieve %s %s", command->name, command->usage);
    return true;
}

static ExitCode run_command(const Command *command, int count, char **words) {
    Options options;
    Status status;
    ExitCode code = EXIT_CLEAN;
    bool parsed = options_parse(command->name, command->bit, count, words, &options, &status);
    if (parsed && options.help) {
        printf("usage: opsieve %s %s [flags]\n%s\n\n", command->name, command->usage,
               command->summary);
        flags_print_help(stdout, command->bit);
    } else if (parsed && options.version) {
        print_version(options.json);
    } else {
        code = parsed && check_arguments(command, &options, &status) ? command->run(&options)
                                                                     : report_failure(&status);
    }
    /* git would take any other code for a bad commit. */
    for (int i = 0; code > EXIT_FINDING && i < count && strcmp(words[i], "--") != 0; i++)
        if (strcmp(words[i], "--bisect") == 0)
            code = EXIT_CANNOT_BISECT;
    arena_free(&options.arena);
    return code;
}

static ExitCode dispatch(int count, char **words) {
    const char *first = count > 1 ? words[1] : "";
    for (const Command *command = commands; command < commands + COUNT_OF(commands); command++)
        if (strcmp(command->name, first) == 0)
            return run_command(command, count - 2, words + 2);
    if (strcmp(first, "--version") == 0) {
        print_version(count > 2 && strcmp(words[2], "--json") == 0);
        return EXIT_CLEAN;
    }
    if (count == 1 || strcmp(first, "--help") == 0 || strcmp(first, "-h") == 0 ||
        strcmp(first, "help") == 0) {
        print_overview();
        return count == 1 ? EXIT_ERROR : EXIT_CLEAN;
    }
    Status status;
    status_set(&status, STATUS_INVALID, "unknown %s %s; see `opsieve --help`",
               *first == '-' ? "flag" : "command", first);
    return report_failure(&status);
}

static void exit_for_memory(void) {
    fflush(stdout);
    fputs("opsieve: " OUT_OF_MEMORY_TEXT "\n", stderr);
    _exit(EXIT_ERROR);
}

/* GLib's allocator gives up with a fatal message. */
static void take_fatal_message(const char *domain, GLogLevelFlags level, const char *message,
                               void *context) {
    if (strstr(message, "failed to allocate"))
        out_of_memory();
    g_log_default_handler(domain, level, message, context);
}

int main(int count, char **words) {
    on_out_of_memory(exit_for_memory);
    g_log_set_default_handler(take_fatal_message, NULL);
    keep_freed_memory();

    /* A file past a quota is then an error like a full disk. */
    signal(SIGXFSZ, SIG_IGN);
    ExitCode code = dispatch(count, words);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return (int)code;
    fprintf(stderr, "opsieve: standard output: %s\n", strerror(errno));
    return code == EXIT_FINDING ? EXIT_FINDING : EXIT_ERROR;
}
