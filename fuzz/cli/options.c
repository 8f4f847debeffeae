#include "fuzz/cli/options.h"

#include <glib.h>
#include <math.h>
#include <string.h>
#include <sys/random.h>

#include "fuzz/cli/flags.h"

static void note_guess(void *stream, const NamedTensor *tensor) {
    print_clean_line(stream, "%-11s %s is taken for %s, by its position; NAME=FILE says otherwise",
                     "note", tensor->file, tensor->name);
    fflush(stream);
}

/* A model may end in .pb too, so the last word stays an argument if there is no other. */
static bool continues_files(const Options *options, const Flag *flag, int words_left,
                            const char *word) {
    return flag->more == MORE_FILES && *word != '-' &&
           name_matches(word, "*.@([nN][pP][yYzZ]|[pP][bB]|[jJ][sS][oO][nN])") &&
           (words_left > 1 || options->arguments.count > 0);
}

static Options default_options(void) {
    /* Short enough to type, and to survive a JSON reader that has only doubles. */
    uint32_t seed = 0;
    if (getrandom(&seed, sizeof seed, 0) != sizeof seed)
        seed = 1;
    return (Options){
        .generator = generator_defaults(),
        .seed = seed,
        .shard = {0, 1},
        .jobs = 1,
    };
}

/* Another entry, or the rest of one that the shell split at a space. */
static bool continues_list(const char *list, const char *word) {
    const char *opening = strrchr(list, '[');
    return (opening && !strchr(opening, ']')) ||
           (*word != '-' && strpbrk(word, ":[") && !path_exists(word));
}

static bool finish_options(Options *options, CommandBit command, Status *status) {
    const double least_build_timeout = 10;
    TargetConfig *config = &options->target_config;
    const double usual_timeout = 30;
    const double least_memory = 1 << 30;
    options->feed.on_guess = note_guess;
    options->feed.context = options->json ? stderr : stdout;
    if (!options_have(options, "--memory"))
        options->memory = (size_t)fmax(least_memory, (double)machine_memory() / 2 / options->jobs);
    config->gpu.cores = (unsigned)fmax(1, floor((double)g_get_num_processors() / options->jobs));
    config->adapts_timeouts =
        command == FOR_FUZZ && config->run_timeout == 0 && config->build_timeout == 0;
    if (config->run_timeout == 0)
        config->run_timeout = usual_timeout;
    if (config->build_timeout == 0)
        config->build_timeout = fmax(least_build_timeout, 4 * config->run_timeout);
    /* One campaign's report is then brought up to date where it lies. */
    if (options->accept && !options->out && options->arguments.count == 1)
        options->out = options->arguments.items[0];
    return options->targets.count < 2 || (command == FOR_REPLAY && !options->bisect) ||
           FAIL(status, STATUS_INVALID,
                "--target: only one can be named, except to `replay` without --bisect");
}

bool options_parse(const char *command_name, CommandBit command, int count, char **words,
                   Options *options, Status *status) {
    *options = default_options();
    bool only_arguments = false;
    for (int i = 0; i < count; i++) {
        const char *word = strcmp(words[i], "-h") == 0 && !only_arguments ? "--help" : words[i];
        if (only_arguments || word[0] != '-') {
            LIST_PUSH(&options->arena, options->arguments, word);
            /* The flags that follow a program are its own. */
            only_arguments |= command == FOR_SANITIZE;
            continue;
        }
        only_arguments = strcmp(word, "--") == 0;
        if (only_arguments)
            continue;
        size_t length = strcspn(word, "=");
        const Flag *flag = flag_find(word, command);
        if (!flag)
            return FAIL(status, STATUS_INVALID, "unknown flag %.*s for %s; see `opsieve %s --help`",
                        (int)length, word, command_name, command_name);
        const char *value = word[length] ? word + length + 1 : NULL;
        if (flag->read && !value && i + 1 < count && strncmp(words[i + 1], "--", 2) != 0)
            value = words[++i];
        while (flag->more == MORE_LISTS && value && i + 1 < count &&
               continues_list(value, words[i + 1]))
            value = arena_format(&options->arena, "%s %s", value, words[++i]);
        if (!flag->read != !value)
            return FAIL(status, STATUS_INVALID, value ? "%s takes no value" : "%s needs a value",
                        flag->name);
        if (!flag->read)
            *(bool *)((char *)options + flag->switch_offset) = true;
        else if (!flag->read(options, value, status))
            return FAIL_IN(status, "%s %s", flag->name, value);
        while (i + 1 < count && continues_files(options, flag, count - i - 1, words[i + 1]))
            flag->read(options, words[++i], status);
        LIST_PUSH(&options->arena, options->given, flag->name);
    }
    return finish_options(options, command, status);
}
