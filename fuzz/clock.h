/* Time, and the request to stop. */
#pragma once

#include <stdbool.h>

/* Seconds on a clock that only goes forward. */
double clock_seconds(void);

/* From now on, the first Ctrl-C or SIGTERM only sets stop_requested; a second one kills. */
void stop_on_signals(void);

/* Whether the user has asked for the work to end. */
bool stop_requested(void);
