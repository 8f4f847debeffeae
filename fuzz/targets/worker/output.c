#include "fuzz/targets/worker/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "fuzz/targets/target.h"

/* The file cannot grow, so a flood takes no more memory than this. */
bool output_open(WorkerOutput *output, const char *log, Status *status) {
    int file = memfd_create("output", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (file < 0)
        return FAIL(status, STATUS_IO, "cannot start a worker: %s", strerror(errno));
    if (ftruncate(file, LOG_FILE_BYTES) == 0)
        fcntl(file, F_ADD_SEALS, F_SEAL_GROW);
    *output =
        (WorkerOutput){g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL), file, log};
    return true;
}

void output_enter(const WorkerOutput *output) {
    if (output->seen)
        dup2(output->file, STDERR_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO);
}

static void remove_escapes(char *line) {
    char *kept = line;
    for (const char *next = line; *next;) {
        if (next[0] == '\033' && next[1] == '[') {
            next += 2 + strspn(next + 2, "0123456789;?");
            next += *next != '\0';
        } else {
            *kept++ = (char)(*next == '\t' ? ' ' : *next);
            next++;
        }
    }
    *kept = '\0';
    text_clean(line);
}

/* Loggers begin each line with the date and the time. */
static const char *after_time(const char *line) {
    size_t length = strspn(line, "0123456789-/:.,T[ ");
    return length >= strlen("00:00:00") && memchr(line, ':', length) ? line + length : line;
}

static void pass_on(WorkerOutput *output, char *text, FILE *stream) {
    for (char *line; output->passed_on < LOG_FILE_BYTES && (line = strsep(&text, "\r\n"));) {
        remove_escapes(line);
        if (*line && g_hash_table_add(output->seen, g_strdup(after_time(line))))
            output->passed_on += (size_t)fprintf(stream, "%s\n", line);
    }
}

/* The worker writes at the offset, which both sides share. */
void output_drain(WorkerOutput *output) {
    off_t size = output->seen ? lseek(output->file, 0, SEEK_CUR) : 0;
    if (size <= 0)
        return;
    char *text = g_malloc0((size_t)size + 1);
    ssize_t got = pread(output->file, text, (size_t)size, 0);
    lseek(output->file, 0, SEEK_SET);
    for (ssize_t i = 0; i < got; i++)
        text[i] = (char)(text[i] ? text[i] : ' ');
    FILE *stream = output->log ? fopen(output->log, "ae") : stderr;
    if (stream)
        pass_on(output, text, stream);
    if (stream && output->log)
        fclose(stream);
    g_free(text);
}

void output_close(WorkerOutput *output) {
    if (!output->seen)
        return;
    output_drain(output);
    g_hash_table_destroy(output->seen);
    close(output->file);
    *output = (WorkerOutput){0};
}
