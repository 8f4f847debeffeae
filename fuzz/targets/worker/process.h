/* A worker's process: starting it, waiting for its answers, and telling how it ended. */
#pragma once
#include "fuzz/targets/worker/channel.h"
#include "fuzz/targets/worker/worker.h"

/* Starts one, as a copy of the fork server where there is one. */
bool process_start(Worker *worker, Status *status);

/* Gives it `grace` seconds to end by itself. Returns its wait status. */
int process_end(Worker *worker, double grace);

void process_end_fork_server(Worker *worker);

/* Returns true with the payload still to be read. `stage` is for a message, as in "a run". */
bool process_await(Worker *worker, const char *stage, double timeout, Message *answer,
                   Status *status);

/* Ends a process whose answer did not come whole, and says why as a crash or a time-out. */
void process_report_loss(Worker *worker, Reception reception, const char *stage, double timeout,
                         Status *status);
