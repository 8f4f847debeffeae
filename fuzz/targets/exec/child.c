#include "fuzz/targets/exec/child.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/files.h"
#include "base/text.h"
#include "fuzz/targets/target.h"

enum { LOG_TERMINAL_BYTES = 64 << 10, POLL_MILLISECONDS = 50 };

static void write_all(int file, const char *bytes, size_t size) {
    for (ssize_t step = 0; size > 0 && (step >= 0 || errno == EINTR);) {
        step = write(file, bytes, size);
        bytes += step > 0 ? step : 0;
        size -= step > 0 ? (size_t)step : 0;
    }
}

/* A flood fills neither the disk nor the terminal, and its end is still kept for a message. */
static void log_bytes(Child *child, const char *bytes, size_t size) {
    const char notice[] = "\nopsieve: the rest of the worker's output is left out\n";
    size_t limit = child->log == STDERR_FILENO ? LOG_TERMINAL_BYTES : LOG_FILE_BYTES;
    if (child->logged < limit) {
        write_all(child->log, bytes, size);
        child->logged += size;
        if (child->logged >= limit)
            write_all(child->log, notice, strlen(notice));
    }
    size_t added = size < TAIL_BYTES ? size : TAIL_BYTES;
    size_t length = strlen(child->tail);
    size_t kept = length + added > TAIL_BYTES ? TAIL_BYTES - added : length;
    memmove(child->tail, child->tail + length - kept, kept);
    for (size_t i = 0; i < added; i++) {
        char byte = bytes[size - added + i];
        child->tail[kept + i] = (char)(byte == '\n' || byte == '\0' ? ' ' : byte);
    }
    child->tail[kept + added] = '\0';
}

void child_log_line(Child *child, const char *line) {
    log_bytes(child, line, strlen(line));
    log_bytes(child, "\n", 1);
}

static bool drain_errors(Child *child) {
    char bytes[LONGEST_LINE];
    ssize_t got = child->errors < 0 ? 0 : read(child->errors, bytes, sizeof bytes);
    if (got > 0)
        log_bytes(child, bytes, (size_t)got);
    if (got == 0 && child->errors >= 0) {
        close(child->errors);
        child->errors = -1;
    }
    return got > 0;
}

static _Noreturn void become_command(const char *command, int pipes[3][2]) {
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signal(SIGINT, SIG_DFL);
    signal(SIGTERM, SIG_DFL);
    signal(SIGPIPE, SIG_DFL);
    for (int stream = 0; stream < 3; stream++)
        dup2(pipes[stream][stream != STDIN_FILENO], stream);
    execl("/bin/sh", "sh", "-c", command, (char *)NULL);
    _exit(127);
}

bool child_start(Child *child, const char *command, const char *log, int lifeline, Status *status) {
    *child = (Child){.lifeline = lifeline,
                     .log = log ? open(log, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666)
                                : STDERR_FILENO};
    struct stat facts;
    if (child->log < 0)
        return FAIL(status, STATUS_IO, "%s: %s", log, strerror(errno));
    if (log && fstat(child->log, &facts) == 0)
        child->logged = (size_t)facts.st_size;
    /* Whatever leaves the process group comes back to us when its parent dies. */
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    signal(SIGPIPE, SIG_IGN);
    int pipes[3][2];
    bool piped = pipe2(pipes[0], O_CLOEXEC) == 0 && pipe2(pipes[1], O_CLOEXEC) == 0 &&
                 pipe2(pipes[2], O_CLOEXEC) == 0;
    pid_t process = piped ? fork() : -1;
    if (process < 0)
        return FAIL(status, STATUS_IO, "cannot start a command: %s", strerror(errno));
    if (process == 0)
        become_command(command, pipes);
    setpgid(process, process);
    for (int stream = 0; stream < 3; stream++) {
        close(pipes[stream][stream != STDIN_FILENO]);
        fcntl(pipes[stream][stream == STDIN_FILENO], F_SETFL, O_NONBLOCK);
    }
    child->process = process;
    child->input = pipes[STDIN_FILENO][1];
    child->output = pipes[STDOUT_FILENO][0];
    child->errors = pipes[STDERR_FILENO][0];
    return true;
}

void child_write_line(Child *child, const char *line) {
    child->missed_input = dprintf(child->input, "%s\n", line) < 0;
}

bool child_has_unread_input(const Child *child) {
    int unread = 0;
    return child->missed_input || (ioctl(child->input, FIONREAD, &unread) == 0 && unread > 0);
}

/* It is left a zombie, so that its number cannot pass to another process before the kill. */
static bool has_exited(const Child *child) {
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)child->process, &info, WEXITED | WNOHANG | WNOWAIT) != 0 ||
           info.si_pid != 0;
}

const char *child_read_line(Child *child, double deadline) {
    child->pending_size -= child->line_size;
    memmove(child->pending, child->pending + child->line_size, child->pending_size);
    child->line_size = 0;
    for (;;) {
        char *end = memchr(child->pending, '\n', child->pending_size);
        if (end) {
            child->line_size = (size_t)(end - child->pending) + 1;
            end[end > child->pending && end[-1] == '\r' ? -1 : 0] = '\0';
            return child->pending;
        }
        if (child->pending_size == sizeof child->pending) {
            log_bytes(child, child->pending, child->pending_size);
            child->pending_size = 0;
        }
        if (clock_seconds() >= deadline)
            return NULL;
        bool was_gone = has_exited(child);
        struct pollfd watched[] = {{child->output, POLLIN, 0},
                                   {child->errors, POLLIN, 0},
                                   {child->lifeline, POLLRDHUP, 0}};
        poll(watched, COUNT_OF(watched), was_gone ? 0 : POLL_MILLISECONDS);
        if (watched[1].revents)
            drain_errors(child);
        ssize_t got = read(child->output, child->pending + child->pending_size,
                           sizeof child->pending - child->pending_size);
        if (watched[2].revents || got == 0 || (got < 0 && was_gone))
            return NULL;
        child->pending_size += got > 0 ? (size_t)got : 0;
    }
}

static pid_t parent_of(const char *process) {
    char line[512] = "";
    FILE *file = fopen(phrase("/proc/%s/stat", process).text, "re");
    if (file && !fgets(line, sizeof line, file))
        line[0] = '\0';
    if (file)
        fclose(file);
    /* "PID (NAME) S PARENT", where the name may hold anything. */
    const char *name_end = strrchr(line, ')');
    return name_end && strlen(name_end) > strlen(") S ")
               ? (pid_t)strtol(name_end + strlen(") S "), NULL, 10)
               : 0;
}

/* Every child of this process is the command's orphan. Each that dies may hand us more. */
static void kill_orphans(void) {
    const int most_rounds = 500;
    const useconds_t pause = 1000;
    for (int round = 0; round < most_rounds; round++) {
        pid_t reaped = 1;
        while (reaped > 0)
            reaped = waitpid(-1, NULL, WNOHANG);
        if (reaped < 0)
            return;
        Arena arena = {0};
        Strings names = {0};
        Status ignored;
        folder_list("/proc", &arena, &names, &ignored);
        LIST_EACH (name, names) {
            pid_t process = (pid_t)strtol(*name, NULL, 10);
            if (process > 0 && parent_of(*name) == getpid())
                kill(process, SIGKILL);
        }
        arena_free(&arena);
        usleep(pause);
    }
}

void child_end(Child *child, double grace) {
    const useconds_t pause = 1000;
    if (!child->process)
        return;
    close(child->input);
    for (double deadline = clock_seconds() + grace;
         !has_exited(child) && clock_seconds() < deadline;)
        if (!drain_errors(child))
            usleep(pause);
    kill(-child->process, SIGKILL);
    kill(child->process, SIGKILL);
    waitpid(child->process, &child->outcome, 0);
    kill_orphans();
    log_bytes(child, child->pending + child->line_size, child->pending_size - child->line_size);
    drain_errors(child);
    close(child->output);
    if (child->errors >= 0)
        close(child->errors);
    if (child->log != STDERR_FILENO)
        close(child->log);
    child->process = 0;
}
