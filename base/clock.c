#include "base/clock.h"

#include <signal.h>
#include <stddef.h>
#include <time.h>

static volatile sig_atomic_t stopping;

double clock_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* `timeout` and Slurm may send one signal twice, to the process and to its group. */
static void note_signal(int number) {
    const double least_gap = 0.5;
    static double first;
    if (!stopping)
        first = clock_seconds();
    stopping = 1;
    if (number == SIGUSR1 || clock_seconds() - first < least_gap)
        return;
    signal(number, SIG_DFL);
    raise(number);
}

void stop_on_signal(int number) {
    sigaction(number, &(struct sigaction){.sa_handler = note_signal, .sa_flags = SA_RESTART}, NULL);
}

void stop_on_signals(void) {
    stop_on_signal(SIGINT);
    stop_on_signal(SIGTERM);
    /* nohup has the last word. */
    if (signal(SIGHUP, SIG_IGN) != SIG_IGN)
        stop_on_signal(SIGHUP);
}

bool stop_requested(void) {
    return stopping;
}
