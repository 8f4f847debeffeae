#include "fuzz/targets/worker/process.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "fuzz/targets/refusal.h"
#include "fuzz/targets/vulkan.h"
#include "fuzz/targets/worker/case_log.h"
#include "fuzz/targets/worker/fork_server.h"
#include "fuzz/targets/worker/serve.h"

/* With which a worker ends when opsieve's own code in it finds no memory. That is no finding. */
enum { EXIT_OUT_OF_MEMORY = 231 };

static void exit_for_memory(void) {
    _exit(EXIT_OUT_OF_MEMORY);
}

int process_end(Worker *worker, double grace) {
    const useconds_t pause = 200;
    const double time_to_clean_up = 5;
    double deadline =
        clock_seconds() + (worker->kind->flags & TARGET_IS_COMMAND ? time_to_clean_up : grace);
    shutdown(worker->socket, SHUT_RDWR);
    close(worker->socket);
    /* It stays a zombie until its group is killed, so that the group's number is still its own. */
    siginfo_t info = {0};
    while (waitid(P_PID, (id_t)worker->process, &info, WEXITED | WNOHANG | WNOWAIT) == 0 &&
           info.si_pid == 0 && clock_seconds() < deadline)
        usleep(pause);
    kill(-worker->process, SIGKILL);
    kill(worker->process, SIGKILL);
    int outcome = 0;
    waitpid(worker->process, &outcome, 0);
    worker->process = 0;
    worker->outstanding = (Outstanding){0};
    output_drain(&worker->output);
    worker->record.identity.traits.optimizers[0] = '\0';
    if (worker->log)
        case_log_restart(worker->log);
    return outcome;
}

void process_report_loss(Worker *worker, Reception reception, const char *stage, double timeout,
                         Status *status) {
    const double time_to_die = 2;
    int outcome = process_end(worker, reception == RECEIVE_CLOSED ? time_to_die : 0);
    if (WIFEXITED(outcome) && WEXITSTATUS(outcome) == EXIT_OUT_OF_MEMORY) {
        status_set(status, STATUS_IO, OUT_OF_MEMORY_TEXT);
        return;
    }
    const GpuLog *log = worker->config.gpu_log;
    /* Lavapipe may take a minute to compile a shader, and cannot be told from a hang. */
    bool is_software = strstr(worker->record.identity.device, SOFTWARE_DEVICE_NOTE);
    if (reception == RECEIVE_LATE && (is_software || (log && watch_is_advancing(log, timeout)))) {
        status_set(status, STATUS_UNSUPPORTED,
                   "the %s was still at work after %g s; give it a longer --timeout",
                   is_software ? "software device" : "simulated GPU", timeout);
        return;
    }
    char *activity = worker->config.activity;
    activity[ACTIVITY_BYTES - 1] = '\0';
    Phrase place = *activity ? phrase("%s, in %s", stage, activity) : phrase("%s", stage);
    Phrase cause = process_outcome_text(outcome);
    if (reception == RECEIVE_LATE)
        cause = phrase("gave no answer within %g s", timeout);
    if (reception == RECEIVE_BROKEN)
        cause = phrase("sent a broken answer");
    status_set(status, reception == RECEIVE_LATE ? STATUS_TIMEOUT : STATUS_CRASH,
               "the target %s during %s", cause.text, place.text);
    snprintf(status->site, sizeof status->site, "%d %s", reception == RECEIVE_CLOSED ? outcome : -1,
             place.text);
    Traceback *trace = &status->trace;
    crash_take_trace(&worker->remains->crash, trace);
    /* An assertion that names its line says more than the frames that it aborts in. */
    if (*trace->place && strchr(activity, ':'))
        snprintf(trace->place, sizeof trace->place, "%s", activity);
    text_clean(trace->place);
}

#define END_TEXT(array) ((array)[sizeof(array) - 1] = '\0')

static bool take_forms(TargetTraits *traits) {
    if (traits->form_count < 0 || traits->form_count > MOST_FORMS)
        return false;
    for (int i = 0; i < traits->form_count; i++) {
        END_TEXT(traits->forms[i].name);
        if (!precision_is_named(traits->forms[i].precision))
            return false;
    }
    return true;
}

static bool take_identity(Worker *worker, Message *answer) {
    TargetIdentity identity;
    if (!message_get(answer, &identity, sizeof identity) ||
        !precision_is_named(identity.traits.precision) || !take_forms(&identity.traits))
        return false;
    identity.pack_size = CLAMP(identity.pack_size, 0, SLOW_BUILDERS_PACK);
    END_TEXT(identity.name);
    END_TEXT(identity.version);
    END_TEXT(identity.device);
    END_TEXT(identity.signature.attributes);
    END_TEXT(identity.traits.optimizers);
    END_TEXT(identity.traits.stand_ins.text);
    if (worker->config.overrides_precision)
        identity.traits.precision = worker->config.precision;
    if (worker->config.gpu_log)
        watch_label(worker->config.gpu_log, &identity);
    worker->record.identity = identity;
    return true;
}

static void work_until_answered(Meanwhile meanwhile, int socket) {
    const int slow_milliseconds = 1;
    bool has_come;
    while (!(has_come = message_comes(socket, 0)) && meanwhile.work(meanwhile.context, false))
        continue;
    has_come = has_come || message_comes(socket, slow_milliseconds);
    while (!has_come && meanwhile.work(meanwhile.context, true))
        has_come = message_comes(socket, 0);
}

bool process_await(Worker *worker, const char *stage, double timeout, Message *answer,
                   Status *status) {
    if (worker->meanwhile.work)
        work_until_answered(worker->meanwhile, worker->socket);
    Reception reception =
        message_receive(worker->socket, clock_seconds() + timeout, answer->arena, answer);
    AnswerHead head;
    bool has_head = reception == RECEIVED && message_get(answer, &head, sizeof head) &&
                    (!head.has_identity || take_identity(worker, answer));
    if (has_head && head.code == STATUS_OK)
        return true;
    if (has_head && head.code < STATUS_CODES && message_get(answer, status, sizeof *status) &&
        status->code == head.code) {
        END_TEXT(status->message);
        END_TEXT(status->site);
        END_TEXT(status->trace.place);
        END_TEXT(status->trace.gist);
        END_TEXT(status->trace.op);
        status->trace.is_of_onnx = *(const char *)&status->trace.is_of_onnx != 0;
        END_TEXT(status->trace.stack);
        return false;
    }
    process_report_loss(worker, reception == RECEIVED ? RECEIVE_BROKEN : reception, stage, timeout,
                        status);
    return false;
}

static _Noreturn void become_worker(Worker *worker, int socket, pid_t parent) {
    /* A group of its own keeps Ctrl-C for the parent, and lets all that it starts be killed. */
    setpgid(0, 0);
    signal(SIGINT, SIG_IGN);
    signal(SIGTERM, SIG_IGN);
    signal(SIGTTOU, SIG_IGN);
    if (!(worker->kind->flags & TARGET_IS_COMMAND))
        prctl(PR_SET_PDEATHSIG, SIGKILL);
    /* Shrinking a crash repeats it hundreds of times. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});

    on_out_of_memory(exit_for_memory);
    output_enter(&worker->output);
    /* Another worker's socket, or a campaign's lock, must not be kept open from here. */
    worker->config.lifeline = STDERR_FILENO + 1;
    if (socket != worker->config.lifeline)
        dup3(socket, worker->config.lifeline, O_CLOEXEC);
    syscall(SYS_close_range, worker->config.lifeline + 1, ~0U, 0);
    if (getppid() == parent)
        serve_cases(worker->kind, &worker->config, &worker->remains->crash);
    _exit(0);
}

/* Makes a new process's sockets, and forgets what the last one was doing. */
static bool prepare_start(Worker *worker, int sockets[2], Status *status) {
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
        return FAIL(status, STATUS_IO, "cannot start a worker: %s", strerror(errno));
    /* While its outputs fit in here, a worker goes on to the next run. The kernel caps the size. */
    for (int i = 0; i < 2; i++)
        setsockopt(sockets[i], SOL_SOCKET, SO_SNDBUF, &(int){8 << 20}, sizeof(int));
    worker->config.activity[0] = '\0';
    return true;
}

static bool start_afresh(Worker *worker, Status *status) {
    int sockets[2];
    if (!prepare_start(worker, sockets, status))
        return false;
    fflush(NULL);
    pid_t parent = getpid();
    pid_t process = fork();
    if (process == 0) {
        close(sockets[0]);
        become_worker(worker, sockets[1], parent);
    }
    close(sockets[1]);
    if (process < 0) {
        close(sockets[0]);
        return FAIL(status, STATUS_IO, "cannot start a worker: %s", strerror(errno));
    }
    worker->process = process;
    worker->socket = sockets[0];
    Arena arena = {0};
    Message answer = {&arena};
    bool started = process_await(worker, "start-up", worker->config.build_timeout, &answer, status);
    arena_free(&arena);
    if (started)
        return true;
    if (worker->process)
        process_end(worker, 0);
    if (status->code != STATUS_INVALID && status->code != STATUS_IO)
        status->code = STATUS_MISSING;
    return false;
}

void process_end_fork_server(Worker *worker) {
    close(worker->fork_server_socket);
    kill(worker->fork_server, SIGKILL);
    waitpid(worker->fork_server, NULL, 0);
    worker->fork_server = 0;
}

static bool start_copy(Worker *worker, Status *status) {
    int sockets[2];
    if (!prepare_start(worker, sockets, status))
        return false;
    worker->process = fork_server_request(worker->fork_server_socket, sockets[1]);
    worker->socket = sockets[0];
    close(sockets[1]);
    if (worker->process)
        return true;
    close(sockets[0]);
    process_end_fork_server(worker);
    return FAIL(status, STATUS_IO, "cannot copy the worker");
}

static bool start_process(Worker *worker, Status *status) {
    if (worker->fork_server && start_copy(worker, status))
        return true;
    if (!start_afresh(worker, status))
        return false;
    if (!worker->record.identity.may_be_copied)
        return true;
    worker->fork_server = worker->process;
    worker->fork_server_socket = worker->socket;
    return start_copy(worker, status);
}

bool process_start(Worker *worker, Status *status) {
    double start = clock_seconds();
    bool started = start_process(worker, status);
    output_drain(&worker->output);
    worker->seconds_to_start = clock_seconds() - start;
    return started;
}
