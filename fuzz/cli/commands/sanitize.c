/* `opsieve sanitize`: a CUDA program on the simulated GPU. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "fuzz/cli/commands.h"
#include "fuzz/targets/refusal.h"
#include "fuzz/targets/settings.h"
#include "fuzz/targets/simulated/stand_ins.h"
#include "fuzz/targets/simulated/watch.h"
#include "gpu/log/coverage.h"
#include "reports/text/rows.h"

typedef struct {
    const Options *options;
    Arena arena;
    KnownList known;
    FILE *report; /* or NULL */
    KernelCoverage *coverage;
    GpuLog *log;
    pid_t program;
    int outcome; /* its wait status */
    size_t reported;
    uint64_t accepted;
    uint64_t defects[STATUS_CODES]; /* that are not accepted */
} Session;

static Phrase launches_text(uint64_t count) {
    return phrase("%" PRIu64 " launch%s", count, count == 1 ? "" : "es");
}

static void report_defect(Session *session, const LoggedDefect *defect) {
    Finding finding = defect_finding(defect);
    /* A line for one target's findings says nothing of another program. */
    const KnownEntry *entry = *finding.id ? known_find(&session->known, finding.id, finding.bug,
                                                       &(TargetLabel){"", "", ""})
                                          : NULL;
    DefectRow row = {finding.verdict, defect->kernel, defect->status.message, finding.id};
    if (entry) {
        session->accepted++;
        return;
    }
    session->defects[defect->status.code]++;
    fprintf(stderr, "opsieve: %s: %s%s\n", verdict_name(row.verdict), row.message,
            *row.id ? phrase(" [%s]", row.id).text : "");
    if (session->report)
        row_print_defect(session->report, &row);
    if (session->options->json)
        row_print_defect(stdout, &row);
    fflush(NULL);
}

static void report_new_defects(Session *session) {
    for (LoggedDefect defect; gpu_log_read(session->log, session->reported, &defect);
         session->reported++)
        report_defect(session, &defect);
}

static _Noreturn void become_program(const Session *session, const sigset_t *mask, int errors) {
    const Strings *words = &session->options->arguments;
    Arena arena = {0};
    char **arguments = ARENA_NEW(&arena, char *, words->count + 1);
    memcpy(arguments, words->items, words->count * sizeof *arguments);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signal(SIGXFSZ, SIG_DFL);
    sigprocmask(SIG_SETMASK, mask, NULL);
    if (session->options->json)
        dup2(STDERR_FILENO, STDOUT_FILENO);
    execvp(arguments[0], arguments);
    int cause = errno;
    _exit(write(errors, &cause, sizeof cause) > 0);
}

static bool start_program(Session *session, const sigset_t *mask, Status *status) {
    const char *name = session->options->arguments.items[0];
    int errors[2];
    if (pipe2(errors, O_CLOEXEC) != 0)
        return FAIL(status, STATUS_IO, "cannot run %s: %s", name, strerror(errno));
    session->program = fork();
    int cause = session->program < 0 ? errno : 0;
    if (session->program == 0)
        become_program(session, mask, errors[1]);
    close(errors[1]);
    if (read(errors[0], &cause, sizeof cause) > 0)
        waitpid(session->program, NULL, 0);
    close(errors[0]);
    return cause == 0 || FAIL(status, STATUS_IO, "cannot run %s: %s%s", name, strerror(cause),
                              cause == ENOENT && !strchr(name, '/') && path_exists(name)
                                  ? "; put ./ before a program in this folder"
                                  : "");
}

/* Whole lines, since one that is redrawn would garble the program's own output. */
static void show_progress(const GpuLog *log, double seconds) {
    uint64_t launches = log->launches;
    if (launches == 0)
        return;
    print_clean_line(stderr, "opsieve: %.0f s, %s, the last of %.60s", seconds,
                     launches_text(launches).text, log->last_kernel);
}

static void watch_program(Session *session, const sigset_t *awaited) {
    const struct timespec pause = {.tv_nsec = 20000000};
    const double interval = isatty(STDERR_FILENO) ? 3 : 300;
    double start = clock_seconds();
    double due = start + interval;
    while (waitpid(session->program, &session->outcome, WNOHANG) == 0) {
        siginfo_t sent;
        int number = sigtimedwait(awaited, &sent, &pause);
        /* What the terminal sends has reached the program too. */
        if (number > 0 && number != SIGCHLD && sent.si_code != SI_KERNEL)
            kill(session->program, number);
        report_new_defects(session);
        if (clock_seconds() >= due) {
            show_progress(session->log, clock_seconds() - start);
            due = clock_seconds() + interval;
        }
    }
    report_new_defects(session);
}

static bool run_program(Session *session, Status *status) {
    const int signals[] = {SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGHUP};
    sigset_t awaited;
    sigset_t former;
    sigemptyset(&awaited);
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        sigaddset(&awaited, signals[i]);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &awaited, &former);
    if (!start_program(session, &former, status))
        return false;
    watch_program(session, &awaited);
    return true;
}

static bool join_patterns(const Strings *patterns, GpuSettings *settings, Arena *arena,
                          Status *status) {
    const char *joined = NULL;
    LIST_EACH (pattern, *patterns)
        joined = joined ? arena_format(arena, "%s|%s", joined, *pattern) : *pattern;
    return !joined ||
           snprintf(settings->kernels, sizeof settings->kernels, "@(%s)", joined) <
               (int)sizeof settings->kernels ||
           FAIL(status, STATUS_INVALID, "--kernels: the patterns are too long");
}

static bool open_session(Session *session, Status *status) {
    const double usual_timeout = 60;
    const Options *options = session->options;
    const TargetConfig *config = &options->target_config;
    GpuSettings settings = {.first_launches = options->first_launches,
                            .cores = (unsigned)options->cores,
                            .timeout = options_have(options, "--timeout") ? config->run_timeout
                                                                          : usual_timeout};
    if (!settings_check(config, "program", "checks", status) ||
        !setting_checks(config, &settings.checks, status) ||
        !join_patterns(&options->kernels, &settings, &session->arena, status) ||
        !read_known_file(options, &session->arena, &session->known, status))
        return false;
    session->report = options->report ? fopen(options->report, "we") : NULL;
    if (options->report && !session->report)
        return FAIL(status, STATUS_IO, "%s: %s", options->report, strerror(errno));
    session->coverage = kernel_coverage_new(status);
    if (!session->coverage)
        return false;
    snprintf(settings.coverage_path, sizeof settings.coverage_path, "%s",
             kernel_coverage_path(session->coverage));
    session->log = gpu_log_new(&settings, status);
    return session->log && stand_ins_preload(session->log, status);
}

static void print_totals(const Session *session) {
    const GpuLog *log = session->log;
    uint64_t kernels = 0;
    CoverageItem item;
    for (size_t index = 0; kernel_coverage_read(session->coverage, index, &item); index++)
        kernels += item.line == 0;
    Phrase stand_ins = gpu_log_stand_ins(log);
    if (*stand_ins.text)
        fprintf(stderr, "opsieve: stand-ins computed %s\n", stand_ins.text);
    uint64_t reports = session->reported - session->accepted;
    uint64_t left_out = 0;
    for (StatusCode code = 0; code < STATUS_CODES; code++)
        left_out += log->left_out[code];
    fprintf(stderr, "opsieve: %s of %" PRIu64 " kernel%s on the simulated GPU",
            launches_text(log->launches).text, kernels, plural(kernels));
    if (log->checked_launches < log->launches)
        fprintf(stderr, ", %" PRIu64 " checked", (uint64_t)log->checked_launches);
    fprintf(stderr, ": %" PRIu64 " report%s", reports, plural(reports));
    if (session->accepted > 0)
        fprintf(stderr, ", and %" PRIu64 " known", session->accepted);
    if (left_out > 0)
        fprintf(stderr, "; there was no room for %" PRIu64 " more", left_out);
    fputc('\n', stderr);
}

static bool has_defect(const Session *session, StatusCode code) {
    return session->defects[code] > 0 || session->log->left_out[code] > 0;
}

/* Why a run with no report is no pass, or NULL. */
static const char *idleness(const GpuLog *log) {
    if (log->launches == 0)
        return "no kernel ran, so nothing was checked; a CUDA program must be linked with `-cudart "
               "shared`";
    return log->settings.checks && log->checked_launches == 0
               ? "no kernel that ran matches --kernels, so nothing was checked"
               : NULL;
}

static ExitCode conclude(const Session *session) {
    const int shell_signal_base = 128;
    int outcome = session->outcome;
    if (outcome != 0)
        fprintf(stderr, "opsieve: the program %s\n", process_outcome_text(outcome).text);
    print_totals(session);
    if (has_defect(session, STATUS_UNSAFE) || has_defect(session, STATUS_TIMEOUT))
        return EXIT_FINDING;
    if (has_defect(session, STATUS_UNSUPPORTED))
        return EXIT_TOO_LITTLE_JUDGED;
    if (idleness(session->log)) {
        fprintf(stderr, "opsieve: %s\n", idleness(session->log));
        return EXIT_TOO_LITTLE_JUDGED;
    }
    return (ExitCode)(WIFSIGNALED(outcome) ? shell_signal_base + WTERMSIG(outcome)
                                           : WEXITSTATUS(outcome));
}

ExitCode command_sanitize(const Options *options) {
    Session session = {options};
    Status status;
    ExitCode code = open_session(&session, &status) && run_program(&session, &status)
                        ? conclude(&session)
                        : report_failure(&status);
    if (session.report && (ferror(session.report) | fclose(session.report)) != 0) {
        status_set(&status, STATUS_IO, "%s: cannot be written", options->report);
        code = exit_code_of_both(code, report_failure(&status));
    }
    gpu_log_close(session.log);
    kernel_coverage_close(session.coverage);
    arena_free(&session.arena);
    return code;
}
