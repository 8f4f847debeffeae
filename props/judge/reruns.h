/* A race spoils only one run in many, so a case that could race is run again and again. */
#pragma once

#include "props/runner.h"
#include "props/trial.h"

/* A race that spoils one run in a hundred is then missed less than once in a hundred. */
enum { MOST_RERUNS = 512 };

/* How many times more to perform the runs of a case that passed; 0 if it ran on one thread, or is
 * too small for threads to share. */
size_t reruns_needed(const Trial *trial, const Runner *runner);
