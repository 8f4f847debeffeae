/* A target in a process of its own, so that its crash or hang is a verdict and not the end. */
#pragma once

#include <sys/types.h>

#include "fuzz/targets/simulated/watch.h"
#include "fuzz/targets/target.h"
#include "fuzz/targets/worker/crash.h"
#include "fuzz/targets/worker/output.h"
#include "props/judge/judge.h"

/* What outlives a worker's process. */
typedef struct {
    char activity[ACTIVITY_BYTES];
    CrashRecord crash;
} Remains;

/* Optional. Called again and again while an answer is awaited, until it returns false. If the
 * answer is still not there a moment later, the same happens with `is_slow`. */
typedef struct {
    bool (*work)(void *context, bool is_slow);
    void *context;
} Meanwhile;

/* A case that was sent, and whose answers are not yet read. */
typedef struct {
    const Case *subject; /* NULL if there is none */
    const BuildOptions *options;
    double sent_at;
} Outstanding;

typedef struct {
    const TargetKind *kind;
    TargetConfig config;
    TargetRecord record;
    RaceFilter known_races; /* on the simulated GPU, they do not keep values from being judged */
    pid_t process;          /* 0 while there is none; the next case starts one */
    int socket;
    Meanwhile meanwhile;
    Outstanding outstanding;
    Remains *remains;
    WorkerOutput output;
    CaseLog *log;      /* NULL unless a case could leave something behind for the next */
    pid_t fork_server; /* 0 unless each process is a copy of this one */
    int fork_server_socket;
    uint64_t cases_answered;
    double seconds_answering;
    double seconds_to_start; /* the last time */
} Worker;

/* Starts a worker and opens its target. With no `kind`, it takes the first that is there. */
bool worker_open(Worker *worker, const TargetKind *kind, const TargetConfig *config,
                 Status *status);

/* Runs cases in the worker, which must outlive the runner. */
Runner worker_runner(Worker *worker);

/* Lets the target begin on a case while the caller computes its reference. A run of this very case
 * with these very options then takes the answers. Both must last until worker_drop_outstanding. */
void worker_send_early(Worker *worker, const Case *subject, const BuildOptions *options);

/* Waits for the answers to a case that was sent early and never run, and drops them. */
void worker_drop_outstanding(Worker *worker);

/* The mean time of the cases that it has answered. */
static inline double worker_usual_seconds(const Worker *worker) {
    return worker->cases_answered ? worker->seconds_answering / (double)worker->cases_answered : 0;
}

/* Gives the next case a new process, unless starting one is slow, as it is on a GPU. */
void worker_refresh(Worker *worker);

/* Ends the process of a worker that was opened. */
void worker_close(Worker *worker);
