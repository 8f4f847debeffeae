#include "fuzz/cli/progress.h"

#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include <math.h>

static Phrase time_left(const ProgressLine *line, size_t done, size_t total) {
    if (done == line->done_then || done > total)
        return phrase("%s", "");
    double seconds = (clock_seconds() - line->step_started) * (double)(total - done) /
                     (double)(done - line->done_then);
    return seconds < 100 ? phrase(", about %.0f s left in this step", ceil(seconds))
                         : phrase(", about %.0f min left in this step", seconds / 60);
}

/* A terminal has one line redrawn. A log gets a new one now and then. */
static void show(void *context, const char *step, size_t done, size_t total) {
    const double terminal_interval = 0.25;
    const double log_interval = 5;
    ProgressLine *line = context;
    if (step != line->step || done < line->done_then) {
        line->step = step;
        line->step_started = clock_seconds();
        line->done_then = done;
    }
    bool on_terminal = isatty(STDERR_FILENO);
    if (clock_seconds() - line->last_shown < (on_terminal ? terminal_interval : log_interval))
        return;
    fprintf(stderr, on_terminal ? "\r%s %zu of %zu%s\033[K" : "%s %zu of %zu%s\n", step, done + 1,
            total, time_left(line, done, total).text);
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
