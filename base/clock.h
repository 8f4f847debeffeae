/* Time, and the request to stop. */
#pragma once

#include <stdbool.h>

/* Seconds on a clock that only goes forward. */
double clock_seconds(void);

/* From now on, the first Ctrl-C, SIGTERM or SIGHUP only sets stop_requested; a second one kills. */
void stop_on_signals(void);

/* The same for one signal. SIGUSR1 never kills. */
void stop_on_signal(int number);

/* Whether the user has asked for the work to end. */
bool stop_requested(void);
