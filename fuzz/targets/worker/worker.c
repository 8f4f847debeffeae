#include "fuzz/targets/worker/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <math.h>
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
#include "fuzz/jobs.h"
#include "fuzz/targets/refusal.h"
#include "fuzz/targets/registry.h"
#include "fuzz/targets/vulkan.h"
#include "fuzz/targets/worker/case_log.h"
#include "fuzz/targets/worker/fork_server.h"
#include "fuzz/targets/worker/serve.h"
#include "gpu/driver/driver.h"
#include "graph/formats/onnx.h"
#include "props/compare/rewriter.h"

/* With which a worker ends when opsieve's own code in it finds no memory. That is no finding. */
enum { EXIT_OUT_OF_MEMORY = 231 };

static void exit_for_memory(void) {
    _exit(EXIT_OUT_OF_MEMORY);
}

/* Gives the process `grace` seconds to end by itself. Returns its wait status. */
static int end_process(Worker *worker, double grace) {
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
    output_drain(&worker->output);
    worker->record.identity.traits.optimizers[0] = '\0';
    if (worker->log)
        case_log_restart(worker->log);
    return outcome;
}

static void report_loss(Worker *worker, Reception reception, const char *stage, double timeout,
                        Status *status) {
    const double time_to_die = 2;
    int outcome = end_process(worker, reception == RECEIVE_CLOSED ? time_to_die : 0);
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

/* Returns true with the payload still to be read. */
static bool await_answer(Worker *worker, const char *stage, double timeout, Message *answer,
                         Status *status) {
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
    report_loss(worker, reception == RECEIVED ? RECEIVE_BROKEN : reception, stage, timeout, status);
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
    bool started = await_answer(worker, "start-up", worker->config.build_timeout, &answer, status);
    arena_free(&arena);
    if (started)
        return true;
    if (worker->process)
        end_process(worker, 0);
    if (status->code != STATUS_INVALID && status->code != STATUS_IO)
        status->code = STATUS_MISSING;
    return false;
}

static void end_fork_server(Worker *worker) {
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
    end_fork_server(worker);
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

static bool start_timed(Worker *worker, Status *status) {
    double start = clock_seconds();
    bool started = start_process(worker, status);
    output_drain(&worker->output);
    worker->seconds_to_start = clock_seconds() - start;
    return started;
}

static bool note_missing(const Worker *worker, Status *status) {
    return status->code == STATUS_MISSING &&
           FAIL_IN(status, "the target %s is not available", worker->kind->name);
}

bool worker_open(Worker *worker, const TargetKind *kind, const TargetConfig *config,
                 Status *status) {
    *worker = (Worker){kind, *config};
    if (kind && config->faults.count > 0 && !(kind->flags & TARGET_TAKES_FAULTS))
        return FAIL(status, STATUS_INVALID, "--inject: the target %s has no faults to switch on",
                    kind->name);
    if (kind && config->gpu.is_simulated && kind->flags & TARGET_NEVER_CALLS_CUDA)
        return FAIL(status, STATUS_INVALID, "--gpu sim: the target %s makes no CUDA calls",
                    kind->name);
    worker->remains = shared_memory_new(sizeof *worker->remains, status);
    if (!worker->remains)
        return false;
    worker->config.activity = worker->remains->activity;
    bool is_foreign = kind && !(kind->flags & TARGET_IS_BUILT_IN);
    bool is_command = kind && kind->flags & TARGET_IS_COMMAND;
    worker->log = is_foreign && !is_command ? case_log_new() : NULL;
    /* A command keeps its log by itself, whole. */
    if ((is_foreign && !(is_command && config->log) &&
         !output_open(&worker->output, config->log, status)) ||
        (config->gpu.is_simulated && !watch_start(kind, &worker->config, status))) {
        worker_close(worker);
        return false;
    }
    Phrase passed_over = {""};
    for (const TargetKind *const *next = target_kinds; (*next)->flags & TARGET_IS_DEFAULT; next++) {
        worker->kind = kind ? kind : *next;
        worker->record = target_record(worker->kind, config);
        worker->record.passed_over = passed_over;
        if (start_timed(worker, status))
            return true;
        if (g_str_has_prefix(status->message, GPU_WITHOUT_CODE))
            passed_over = phrase("%s", status->message);
        /* A setting that one default lacks may be the next one's. */
        if (kind || config->gpu.is_simulated || status->code == STATUS_IO)
            break;
    }
    worker_close(worker);
    return note_missing(worker, status);
}

static bool outputs_are_whole(const TensorList *outputs, size_t count) {
    LIST_EACH (output, *outputs)
        if (!output->data)
            return false;
    return outputs->count == count;
}

/* A hang would else cost a campaign of millisecond cases minutes, and each candidate as much. */
static double patience(const Worker *worker, const BuildOptions *options, double timeout) {
    const uint64_t enough_cases = 50;
    const double least_case = 0.025;
    if (worker->cases_answered < (options->patience ? 1 : enough_cases))
        return timeout;
    double usual = worker_usual_seconds(worker);
    if (options->patience)
        return fmin(timeout, options->patience * fmax(least_case, usual));
    return worker->config.adapts_timeouts && !(worker->kind->flags & TARGET_IS_BUILT_IN)
               ? fmin(timeout, ceil(fmax(5, 1000 * usual)))
               : timeout;
}

static bool exchange(Worker *worker, const Case *subject, const BuildOptions *options, Arena *arena,
                     TensorList *outputs, Status *status) {
    const TargetConfig *config = &worker->config;
    Arena scratch = {0};
    Message message = {&scratch};
    message_put(&message, options, sizeof *options);
    message_put_case(&message, subject);
    if (worker->log)
        case_log_add(worker->log, &message);
    /* If this fails, the answer that does not come tells why. */
    message_send(worker->socket, &message, clock_seconds() + config->build_timeout);
    arena_free(&scratch);
    if (worker->meanwhile.work)
        worker->meanwhile.work(worker->meanwhile.context);
    message = (Message){arena};
    bool runs_too = worker->kind->flags & TARGET_IS_COMMAND;
    double timeout = config->build_timeout +
                     (runs_too ? config->run_timeout * (double)case_run_count(subject) : 0);
    if (!await_answer(worker, runs_too ? "a case" : "the build", patience(worker, options, timeout),
                      &message, status))
        return false;
    bool rewrites = worker->kind->flags & TARGET_REWRITES;
    size_t runs = rewrites ? 1 : case_run_count(subject);
    for (size_t run = 0; run < runs; run++) {
        TensorList received;
        if (!await_answer(worker, "a run", patience(worker, options, config->run_timeout), &message,
                          status))
            return runs > 1 && FAIL_IN(status, "run %zu", run);
        if (!message_get_tensors(&message, &received) ||
            !outputs_are_whole(&received, rewrites ? 1 : subject->model.graph.outputs.count)) {
            report_loss(worker, RECEIVE_BROKEN, "a run", 0, status);
            return false;
        }
        outputs[run] = received;
    }
    return true;
}

/* Every experiment passes here, so none can break what the user requires. */
static bool may_run(const Worker *worker, const Case *subject, Status *status) {
    const Requirements *required = worker->config.required;
    if (worker->record.identity.traits.is_fused &&
        !(required && required->model && case_is_of_model(subject, required->model)))
        return FAIL(status, STATUS_UNSUPPORTED, "%s is a fused kernel, and this is not its model",
                    worker->record.identity.name);
    return !required || requirements_check(required, subject, status);
}

static bool run_in_worker(void *context, const Case *subject, const BuildOptions *options,
                          Arena *arena, TensorList *outputs, Status *status) {
    Worker *worker = context;
    if (!onnx_can_write(&subject->model, status) || !may_run(worker, subject, status))
        return false;
    if (!worker->process && !start_timed(worker, status))
        return note_missing(worker, status);
    double start = clock_seconds();
    GpuLog *log = worker->config.gpu_log;
    bool answered = exchange(worker, subject, options, arena, outputs, status);
    output_drain(&worker->output);
    if (log)
        worker->record.identity.traits.stand_ins = gpu_log_stand_ins(log);
    if (answered) {
        worker->cases_answered++;
        worker->seconds_answering += clock_seconds() - start;
    }
    /* The simulated GPU knows the cause better than the target. */
    bool has_faulted = log && log->has_faulted;
    if (log && !watch_finds_nothing(log, worker->known_races, status)) {
        if (worker->process && has_faulted)
            end_process(worker, 0);
        return false;
    }
    if (answered)
        return true;
    /* The case was checked, so a target that calls it invalid has rejected it. */
    if (status->code == STATUS_INVALID || status->code == STATUS_UNDECIDED)
        status->code = STATUS_REJECTED;
    /* After an illegal access, a CUDA context fails every call and a heap may be spoiled. */
    bool is_spoiled =
        status->code == STATUS_UNSAFE && !worker->record.identity.stops_illegal_access;
    if (worker->process && (is_spoiled || status->code == STATUS_CRASH ||
                            status->code == STATUS_TIMEOUT || status->code == STATUS_MISSING))
        end_process(worker, 0);
    return note_missing(worker, status);
}

static bool rewrite_in_worker(void *context, const Case *subject, const BuildOptions *options,
                              Arena *arena, Bytes *after, Status *status) {
    TensorList *answer = ARENA_NEW(arena, TensorList, 1);
    if (!run_in_worker(context, subject, options, arena, answer, status))
        return false;
    *after = (Bytes){answer->items[0].data, tensor_bytes(&answer->items[0])};
    return true;
}

static bool run_rewritten(void *context, const Case *subject, const BuildOptions *options,
                          Arena *arena, TensorList *outputs, Status *status) {
    Bytes after;
    return rewrite_in_worker(context, subject, options, arena, &after, status) &&
           rewritten_outputs(subject, after, arena, outputs, status);
}

/* A command is promised to be started again only after a crash or a time-out, and our own engine
 * keeps nothing from case to case. */
static void restart(void *context) {
    Worker *worker = context;
    if (worker->process && !(worker->kind->flags & (TARGET_IS_COMMAND | TARGET_IS_BUILT_IN)) &&
        !worker->record.identity.stops_illegal_access)
        end_process(worker, 0);
}

void worker_refresh(Worker *worker) {
    const double quick_start = 1;
    if (worker->fork_server || worker->seconds_to_start < quick_start)
        restart(worker);
}

Runner worker_runner(Worker *worker) {
    bool rewrites = worker->kind->flags & TARGET_REWRITES;
    return (Runner){rewrites ? run_rewritten : run_in_worker,
                    worker,
                    &worker->record.identity.traits,
                    .restart = restart,
                    .rewrite = rewrites ? rewrite_in_worker : NULL,
                    .log = worker->log,
                    .required = worker->config.required};
}

void worker_close(Worker *worker) {
    const double time_to_close = 5;
    if (worker->process)
        end_process(worker, time_to_close);
    if (worker->fork_server)
        end_fork_server(worker);
    shared_memory_free(worker->remains, sizeof *worker->remains);
    output_close(&worker->output);
    case_log_free(worker->log);
    gpu_log_close(worker->config.gpu_log);
}
