#include "fuzz/targets/worker/worker.h"

#include <glib.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "fuzz/jobs.h"
#include "fuzz/targets/registry.h"
#include "fuzz/targets/worker/case_log.h"
#include "fuzz/targets/worker/process.h"
#include "gpu/driver/driver.h"
#include "graph/formats/onnx.h"
#include "props/compare/rewriter.h"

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
        if (process_start(worker, status))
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

static void send_case(Worker *worker, const Case *subject, const BuildOptions *options) {
    worker->outstanding = (Outstanding){subject, options, clock_seconds()};
    Arena scratch = {0};
    Message message = {&scratch};
    message_put(&message, options, sizeof *options);
    message_put_case(&message, subject);
    if (worker->log)
        case_log_add(worker->log, &message);
    /* If this fails, the answer that does not come tells why. */
    message_send(worker->socket, &message, clock_seconds() + worker->config.build_timeout);
    arena_free(&scratch);
}

static bool receive_answers(Worker *worker, const Case *subject, const BuildOptions *options,
                            Arena *arena, TensorList *outputs, Status *status) {
    const TargetConfig *config = &worker->config;
    Message message = {arena};
    bool runs_too = worker->kind->flags & TARGET_IS_COMMAND;
    double timeout = config->build_timeout +
                     (runs_too ? config->run_timeout * (double)case_run_count(subject) : 0);
    if (!process_await(worker, runs_too ? "a case" : "the build",
                       patience(worker, options, timeout), &message, status))
        return false;
    bool rewrites = worker->kind->flags & TARGET_REWRITES;
    size_t runs = rewrites ? 1 : case_run_count(subject);
    for (size_t run = 0; run < runs; run++) {
        TensorList received;
        if (!process_await(worker, "a run", patience(worker, options, config->run_timeout),
                           &message, status))
            return runs > 1 && FAIL_IN(status, "run %zu", run);
        if (!message_get_tensors(&message, &received) ||
            !outputs_are_whole(&received, rewrites ? 1 : subject->model.graph.outputs.count)) {
            process_report_loss(worker, RECEIVE_BROKEN, "a run", 0, status);
            return false;
        }
        outputs[run] = received;
    }
    return true;
}

/* Every experiment passes here, so none can break what the user requires. */
static bool may_run(const Worker *worker, const Case *subject, Status *status) {
    const Requirements *required = worker->config.required;
    if (!onnx_can_write(&subject->model, status))
        return false;
    if (worker->record.identity.traits.is_fused &&
        !(required && required->model && case_is_of_model(subject, required->model)))
        return FAIL(status, STATUS_UNSUPPORTED, "%s is a fused kernel, and this is not its model",
                    worker->record.identity.name);
    return !required || requirements_check(required, subject, status);
}

/* Of the outstanding case. */
static bool take_outcome(Worker *worker, Arena *arena, TensorList *outputs, Status *status) {
    Outstanding sent = worker->outstanding;
    worker->outstanding = (Outstanding){0};
    GpuLog *log = worker->config.gpu_log;
    bool answered = receive_answers(worker, sent.subject, sent.options, arena, outputs, status);
    output_drain(&worker->output);
    if (log)
        worker->record.identity.traits.stand_ins = gpu_log_stand_ins(log);
    if (answered) {
        worker->cases_answered++;
        worker->seconds_answering += clock_seconds() - sent.sent_at;
    }
    /* The simulated GPU knows the cause better than the target. */
    bool has_faulted = log && log->has_faulted;
    if (log && !watch_finds_nothing(log, worker->known_races, status)) {
        if (worker->process && has_faulted)
            process_end(worker, 0);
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
        process_end(worker, 0);
    return note_missing(worker, status);
}

void worker_send_early(Worker *worker, const Case *subject, const BuildOptions *options) {
    Status ignored;
    if (worker->process && may_run(worker, subject, &ignored))
        send_case(worker, subject, options);
}

void worker_drop_outstanding(Worker *worker) {
    const Case *subject = worker->outstanding.subject;
    if (!subject)
        return;
    Arena arena = {0};
    Status ignored;
    take_outcome(worker, &arena, ARENA_NEW(&arena, TensorList, case_run_count(subject)), &ignored);
    arena_free(&arena);
}

static bool run_in_worker(void *context, const Case *subject, const BuildOptions *options,
                          Arena *arena, TensorList *outputs, Status *status) {
    Worker *worker = context;
    Outstanding early = worker->outstanding;
    if (!early.subject || early.subject != subject || early.options != options) {
        worker_drop_outstanding(worker);
        if (!may_run(worker, subject, status))
            return false;
        if (!worker->process && !process_start(worker, status))
            return note_missing(worker, status);
        send_case(worker, subject, options);
    }
    return take_outcome(worker, arena, outputs, status);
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
        process_end(worker, 0);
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
        process_end(worker, time_to_close);
    if (worker->fork_server)
        process_end_fork_server(worker);
    shared_memory_free(worker->remains, sizeof *worker->remains);
    output_close(&worker->output);
    case_log_free(worker->log);
    gpu_log_close(worker->config.gpu_log);
}
