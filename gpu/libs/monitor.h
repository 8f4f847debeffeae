/* What the stand-in libraries tell the opsieve that started their process, and what it asks of
 * them. Callers take turns. */
#pragma once

#include "gpu/log/log.h"
#include "gpu/ptx/grid.h"

/* Connects, and listens for defects. False, with a line on standard error, if opsieve did not
 * start this process: the libraries then have no device. It may be called again and again. */
bool monitor_connect(void);

/* Reports to a log from now on, whatever the environment names. */
bool monitor_attach(GpuLog *log, Status *status);

/* Whether the user left the checks on. */
bool monitor_checks(void);

/* Notes a module's kernels, so that those that never run can be named. */
void monitor_note_module(Module *module);

/* Runs a launch with the checks, cores and timeout that the user asked for, and counts it. */
GridEnd monitor_launch(GridLaunch launch);

/* Notes a call of a closed library, whose result is the stand-in's own. */
void monitor_note_stand_in(const char *call);

/* Reports something that cannot be simulated. `subject` is a kernel's name or a call's. */
void monitor_unsupported(const char *subject, const char *reason);
