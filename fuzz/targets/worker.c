#include "fuzz/targets/worker.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fuzz/clock.h"
#include "fuzz/targets/channel.h"
#include "fuzz/targets/serve.h"

/* Gives the process until `deadline` to end by itself. Returns its wait status. */
static int end_process(Worker *worker, double deadline) {
    const useconds_t pause = 200;
    int outcome = 0;
    close(worker->socket);
    pid_t ended = waitpid(worker->process, &outcome, WNOHANG);
    for (; ended == 0 && clock_seconds() < deadline; usleep(pause))
        ended = waitpid(worker->process, &outcome, WNOHANG);
    if (ended == 0) {
        kill(worker->process, SIGKILL);
        waitpid(worker->process, &outcome, 0);
    }
    worker->process = 0;
    return outcome;
}

static void report_loss(Worker *worker, Reception reception, const char *stage, double timeout,
                        Status *status) {
    const double time_to_die = 2;
    int outcome =
        end_process(worker, clock_seconds() + (reception == RECEIVE_CLOSED ? time_to_die : 0));
    char *activity = worker->config.activity;
    activity[ACTIVITY_BYTES - 1] = '\0';
    Phrase place = *activity ? phrase("%s, in %s", stage, activity) : phrase("%s", stage);
    Phrase cause = WIFSIGNALED(outcome) ? phrase("died of signal %d (%s)", WTERMSIG(outcome),
                                                 strsignal(WTERMSIG(outcome)))
                                        : phrase("exited with status %d", WEXITSTATUS(outcome));
    if (reception == RECEIVE_LATE)
        cause = phrase("gave no answer within %g s", timeout);
    if (reception == RECEIVE_BROKEN)
        cause = phrase("sent a broken answer");
    status_set(status, reception == RECEIVE_LATE ? STATUS_TIMEOUT : STATUS_CRASH,
               "the target %s during %s", cause.text, place.text);
    snprintf(status->site, sizeof status->site, "%d %s", reception == RECEIVE_CLOSED ? outcome : -1,
             place.text);
}

/* Returns true with the payload still to be read. */
static bool await_answer(Worker *worker, const char *stage, double timeout, Message *answer,
                         Status *status) {
    Reception reception =
        message_receive(worker->socket, clock_seconds() + timeout, answer->arena, answer);
    StatusCode code = STATUS_CODES;
    if (reception == RECEIVED && message_get(answer, &code, sizeof code) && code == STATUS_OK)
        return true;
    if (code < STATUS_CODES && message_get(answer, status, sizeof *status) &&
        status->code == code) {
        status->message[sizeof status->message - 1] = status->site[sizeof status->site - 1] = '\0';
        return false;
    }
    report_loss(worker, reception == RECEIVED ? RECEIVE_BROKEN : reception, stage, timeout, status);
    return false;
}

static _Noreturn void become_worker(const Worker *worker, int socket, pid_t parent) {
    /* Ctrl-C reaches the whole process group, and is the parent's to act on. */
    signal(SIGINT, SIG_IGN);
    signal(SIGTERM, SIG_IGN);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    /* Shrinking a crash repeats it hundreds of times. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    dup2(STDERR_FILENO, STDOUT_FILENO);
    if (getppid() == parent)
        serve_cases(worker->kind, &worker->config, socket);
    _exit(0);
}

static bool start_process(Worker *worker, Status *status) {
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
        return FAIL(status, STATUS_IO, "cannot start a worker: %s", strerror(errno));
    worker->config.activity[0] = '\0';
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
    bool started =
        await_answer(worker, "start-up", worker->config.build_timeout, &answer, status) &&
        message_get(&answer, &worker->record.identity, sizeof worker->record.identity);
    arena_free(&arena);
    if (!started && worker->process)
        end_process(worker, 0);
    return started;
}

bool worker_open(Worker *worker, const TargetKind *kind, const TargetConfig *config,
                 Status *status) {
    *worker = (Worker){kind, *config, {.settings = config->settings, .faults = config->faults}};
    worker->config.activity =
        mmap(NULL, ACTIVITY_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (worker->config.activity == MAP_FAILED)
        return FAIL(status, STATUS_IO, "cannot start a worker: %s", strerror(errno));
    for (const TargetKind *const *next = target_kinds; *next; next++) {
        worker->kind = kind ? kind : *next;
        if (start_process(worker, status))
            return true;
        if (kind || status->code == STATUS_INVALID || status->code == STATUS_IO)
            break;
    }
    worker_close(worker);
    if (status->code != STATUS_INVALID && status->code != STATUS_IO) {
        status->code = STATUS_MISSING;
        status_prefix(status, "the target %s is not available", worker->kind->name);
    }
    return false;
}

static bool outputs_are_whole(const TensorList *outputs, size_t count) {
    LIST_EACH (output, *outputs)
        if (!output->data)
            return false;
    return outputs->count == count;
}

static bool exchange(Worker *worker, const Case *subject, bool thorough, Arena *arena,
                     TensorList *outputs, Status *status) {
    const TargetConfig *config = &worker->config;
    Message message = {arena};
    message_put(&message, &thorough, sizeof thorough);
    message_put_case(&message, subject);
    /* If this fails, the answer that does not come tells why. */
    message_send(worker->socket, &message, clock_seconds() + config->build_timeout);
    if (!await_answer(worker, "the build", config->build_timeout, &message, status))
        return false;
    for (size_t run = 0; run < case_run_count(subject); run++) {
        TensorList received;
        if (!await_answer(worker, "a run", config->run_timeout, &message, status))
            return case_run_count(subject) > 1 && FAIL_IN(status, "run %zu", run);
        if (!message_get_tensors(&message, &received) ||
            !outputs_are_whole(&received, subject->model.graph.outputs.count)) {
            report_loss(worker, RECEIVE_BROKEN, "a run", 0, status);
            return false;
        }
        outputs[run] = received;
    }
    return true;
}

static bool run_in_worker(void *context, const Case *subject, bool thorough, Arena *arena,
                          TensorList *outputs, Status *status) {
    Worker *worker = context;
    if (!worker->process && !start_process(worker, status))
        return false;
    if (exchange(worker, subject, thorough, arena, outputs, status))
        return true;
    /* The case was checked, so a target that calls it invalid has rejected it. */
    if (status->code == STATUS_INVALID || status->code == STATUS_UNDECIDED)
        status->code = STATUS_REJECTED;
    /* After an illegal access, a CUDA context fails every call and a heap may be spoiled. Only the
     * simulator's checker stops one before it happens. */
    bool was_stopped =
        thorough && worker->kind == &sim_target && worker->config.settings.count == 0;
    if (status->code == STATUS_UNSAFE && worker->process && !was_stopped)
        end_process(worker, 0);
    return false;
}

Runner worker_runner(Worker *worker) {
    return (Runner){run_in_worker, worker};
}

void worker_close(Worker *worker) {
    const double time_to_close = 5;
    if (worker->process)
        end_process(worker, clock_seconds() + time_to_close);
    munmap(worker->config.activity, ACTIVITY_BYTES);
}
