/* How far long work has come, on standard error. */
#pragma once
#include "props/runner.h"

typedef struct {
    Progress progress;
    double last_shown;
    bool is_drawn;
    const char *step;
    double step_started;
    size_t done_then;
} ProgressLine;

/* Shows nothing until the work has taken a moment. `line` must outlive the result. */
const Progress *progress_line_start(ProgressLine *line);

/* Wipes the line from a terminal. */
void progress_line_end(ProgressLine *line);
