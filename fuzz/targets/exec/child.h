/* A command in a process group of its own, spoken to in lines. */
#pragma once
#include <sys/types.h>

#include "base/status.h"

enum { LONGEST_LINE = 1 << 16, TAIL_BYTES = 400 };

typedef struct {
    pid_t process; /* 0 once it has been ended */
    int input;
    int output;
    int errors;
    int lifeline; /* waiting ends when this closes */
    int log;
    size_t logged;
    char tail[TAIL_BYTES + 1];  /* the end of the log */
    char pending[LONGEST_LINE]; /* output that is not a whole line yet */
    size_t pending_size;
    size_t line_size;  /* of the line that was returned last, at the front of `pending` */
    bool missed_input; /* it had gone before the last line was sent */
    int outcome;       /* its wait status, once it has been ended */
} Child;

/* Starts `sh -c command`. What it prints on standard error goes to the file `log`, or to ours. */
bool child_start(Child *child, const char *command, const char *log, int lifeline, Status *status);

/* Sends a line. If it has died, the next child_read_line tells. */
void child_write_line(Child *child, const char *line);

/* Waits for a line of its standard output, which lasts until the next call. Returns NULL if it has
 * ended or closed that, the lifeline has closed, or `deadline` on clock_seconds has passed. */
const char *child_read_line(Child *child, double deadline);

/* Adds a line to the log. */
void child_log_line(Child *child, const char *line);

/* Whether it has yet to read what it was sent. */
bool child_has_unread_input(const Child *child);

/* Closes its input, gives it `grace` seconds, and then kills it and all that it started. */
void child_end(Child *child, double grace);
