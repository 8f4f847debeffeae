#include "fuzz/engines/engine.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#include <xxhash.h>

#include "fuzz/engines/exchange.h"
#include "fuzz/resources.h"

static Strings words_of(Arena *arena, const char *const *words, size_t count) {
    return (Strings){arena_copy(arena, words, count * sizeof *words), count, count};
}

static Strings libfuzzer_command(const EngineSetup *setup, Arena *arena) {
    const char *const words[] = {
        setup->harness,
        path_join(arena, setup->work, "tapes"),
        arena_format(arena, "-seed=%" PRIu64, setup->seed % INT32_MAX + 1),
        arena_format(arena, "-max_len=%d", LONGEST_TAPE),
        arena_format(arena, "-timeout=%.0f", ceil(setup->timeout)),
        arena_format(arena, "-artifact_prefix=%s/", setup->work),
        "-len_control=0",
        "-entropic_scale_per_exec_time=1",
        "-reduce_inputs=0",
        "-rss_limit_mb=0",
        "-verbosity=0",
        NULL,
    };
    return words_of(arena, words, COUNT_OF(words));
}

static Strings afl_command(const EngineSetup *setup, Arena *arena) {
    const char *const words[] = {
        "afl-fuzz",
        "-i",
        path_join(arena, setup->work, "tapes"),
        "-o",
        path_join(arena, setup->work, "afl"),
        "-S",
        arena_format(arena, "job%d", setup->job),
        "-s",
        arena_format(arena, "%" PRIu64, setup->seed),
        "-G",
        arena_format(arena, "%d", LONGEST_TAPE),
        "-t",
        arena_format(arena, "%.0f", ceil(1000 * setup->timeout)),
        "--",
        setup->harness,
        NULL,
    };
    return words_of(arena, words, COUNT_OF(words));
}

static const GuidedEngine engines[] = {
    {"libfuzzer", "clang's runtime libraries", libfuzzer_command},
    {"afl", "afl++", afl_command},
};

const GuidedEngine *engine_named(const char *name) {
    for (size_t i = 0; i < COUNT_OF(engines); i++)
        if (strcasecmp(engines[i].name, name) == 0)
            return &engines[i];
    return NULL;
}

bool engine_find_harness(const GuidedEngine *engine, Arena *arena, const char **harness,
                         Status *status) {
    *harness = resource_path(phrase("opsieve-%s", engine->name).text, arena);
    return access(*harness, X_OK) == 0 ||
           FAIL(status, STATUS_MISSING, "%s: not built; install %s and run make", *harness,
                engine->packages);
}

static _Noreturn void become_engine(char *const *command, const char *exchange, int log) {
    static const char *const environment[][2] = {
        /* afl-fuzz refuses to start without the first two. A small quarantine is much quicker. */
        {"ASAN_OPTIONS",
         "abort_on_error=1:symbolize=0:detect_leaks=0:malloc_context_size=0:quarantine_size_mb=8:"
         "handle_abort=1:allocator_release_to_os_interval_ms=-1"},
        {"AFL_NO_UI", "1"},
        {"AFL_NO_AFFINITY", "1"},
        {"AFL_SKIP_CPUFREQ", "1"},
        {"AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES", "1"},
        /* Cutting bytes from a tape shifts every record after them. */
        {"AFL_DISABLE_TRIM", "1"},
        {"AFL_FAST_CAL", "1"},
        {"AFL_AUTORESUME", "1"},
    };
    for (size_t i = 0; i < COUNT_OF(environment); i++)
        setenv(environment[i][0], environment[i][1], 1);
    Arena arena = {0};
    setenv("AFL_CUSTOM_MUTATOR_LIBRARY", resource_path("opsieve-afl-mutator.so", &arena), 1);
    setenv(EXCHANGE_VARIABLE, exchange, 1);
    setpgid(0, 0);
    signal(SIGTERM, SIG_DFL);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    dup2(log, STDOUT_FILENO);
    dup2(log, STDERR_FILENO);
    execvp(command[0], command);
    fprintf(stderr, "%s: %s\n", command[0], strerror(errno));
    _exit(127);
}

bool engine_start(const GuidedEngine *engine, const EngineSetup *setup, const char *log,
                  pid_t *process, Status *status) {
    int file = open(log, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (file < 0)
        return FAIL(status, STATUS_IO, "%s: %s", log, strerror(errno));
    Arena arena = {0};
    Strings command = engine->command(setup, &arena);
    fflush(NULL);
    *process = fork();
    if (*process == 0)
        become_engine((char *const *)command.items, setup->exchange, file);
    bool started = *process > 0 ||
                   FAIL(status, STATUS_IO, "cannot start %s: %s", engine->name, strerror(errno));
    close(file);
    arena_free(&arena);
    return started;
}

/* afl-fuzz must be asked, since its fork server has a session of its own and it holds shared
 * memory. */
void engine_stop(pid_t process) {
    const int most_waits = 1000;
    const useconds_t pause = 5000;
    kill(process, SIGTERM);
    for (int waits = 0; waitpid(process, NULL, WNOHANG) == 0; waits++) {
        if (waits == most_waits)
            kill(-process, SIGKILL);
        usleep(pause);
    }
}

bool tape_write(const char *folder, Bytes tape, Status *status) {
    Arena arena = {0};
    const char *path = path_join(
        &arena, folder, phrase("%016" PRIx64, (uint64_t)XXH3_64bits(tape.data, tape.size)).text);
    bool written = path_exists(path) || file_write(path, tape, status);
    arena_free(&arena);
    return written;
}

bool tapes_copy(const char *from, const char *to, Status *status) {
    Arena arena = {0};
    Strings names = {0};
    bool copied = !path_exists(from) || folder_list(from, &arena, &names, status);
    LIST_EACH (name, names) {
        Arena scratch = {0};
        const char *path = path_join(&scratch, from, *name);
        Bytes tape;
        if (copied && **name != '.' && !path_is_folder(path)) {
            copied = file_read(path, &scratch, &tape, status);
            if (copied && tape.size > 0)
                copied = tape_write(
                    to, (Bytes){tape.data, tape.size < LONGEST_TAPE ? tape.size : LONGEST_TAPE},
                    status);
        }
        arena_free(&scratch);
    }
    arena_free(&arena);
    return copied;
}

bool tapes_gather(const char *work, Status *status) {
    Arena arena = {0};
    const char *tapes = path_join(&arena, work, "tapes");
    const char *afl = path_join(&arena, work, "afl");
    Strings names = {0};
    bool done = folder_make(tapes, status) &&
                (!path_exists(afl) || folder_list(afl, &arena, &names, status));
    LIST_EACH (name, names)
        done = done && tapes_copy(arena_format(&arena, "%s/%s/queue", afl, *name), tapes, status);
    done = done && folder_list(work, &arena, &names, status);
    LIST_EACH (name, names)
        if (strcmp(*name, "tapes") != 0)
            done = done && folder_remove(path_join(&arena, work, *name), status);
    arena_free(&arena);
    return done;
}
