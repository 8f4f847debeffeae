#include "fuzz/cli/progress.h"

#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"

/* A terminal has one line redrawn. A log gets a new one now and then. */
static void show(void *context, const char *step, size_t done, size_t total) {
    const double terminal_interval = 0.25;
    const double log_interval = 5;
    ProgressLine *line = context;
    bool on_terminal = isatty(STDERR_FILENO);
    if (clock_seconds() - line->last_shown < (on_terminal ? terminal_interval : log_interval))
        return;
    fprintf(stderr, on_terminal ? "\r%s %zu of %zu\033[K" : "%s %zu of %zu\n", step, done + 1,
            total);
    line->last_shown = clock_seconds();
    line->is_drawn = on_terminal;
}

const Progress *progress_line_start(ProgressLine *line) {
    *line = (ProgressLine){{show, line}, clock_seconds()};
    return &line->progress;
}

void progress_line_end(ProgressLine *line) {
    if (line->is_drawn)
        fputs("\r\033[K", stderr);
    line->is_drawn = false;
}
