#include "gpu/log/log.h"

#include <stdio.h>
#include <string.h>

GpuLog *gpu_log_new(const GpuSettings *settings, Status *status) {
    GpuLog *log = shared_file_new(sizeof *log, status);
    if (log)
        log->settings = *settings;
    return log;
}

GpuLog *gpu_log_open(const char *path, Status *status) {
    return shared_file_open(path, sizeof(GpuLog), status);
}

void gpu_log_close(GpuLog *log) {
    if (log)
        shared_file_close(&log->file, sizeof *log);
}

void gpu_log_add(GpuLog *log, const LoggedDefect *defect) {
    shared_file_lock(&log->file);
    size_t index = 0;
    while (index < log->defect_count && log->defects[index].key != defect->key)
        index++;
    if (index == MOST_LOGGED_DEFECTS) {
        log->left_out[defect->status.code]++;
    } else if (index == log->defect_count) {
        /* The count comes last, so that a reader needs no lock. */
        log->defects[index] = *defect;
        log->defect_count++;
    }
    shared_file_unlock(&log->file);
}

void gpu_log_note_stand_in(GpuLog *log, const char *call) {
    shared_file_lock(&log->file);
    size_t used = strnlen(log->stand_ins, STAND_IN_BYTES - 1);
    if (!strstr(phrase("%.*s,", (int)used, log->stand_ins).text, phrase("%s,", call).text))
        snprintf(log->stand_ins + used, STAND_IN_BYTES - used, "%s%s", used > 0 ? ", " : "", call);
    shared_file_unlock(&log->file);
}

Phrase gpu_log_stand_ins(const GpuLog *log) {
    Phrase calls = phrase("%.*s", STAND_IN_BYTES - 1, log->stand_ins);
    text_clean(calls.text);
    return calls;
}

static void make_printable(char *text, size_t size) {
    text[size - 1] = '\0';
    text_clean(text);
}

/* A program with a wild pointer may have written anything here. */
bool gpu_log_read(const GpuLog *log, size_t index, LoggedDefect *defect) {
    if (index >= log->defect_count || index >= MOST_LOGGED_DEFECTS)
        return false;
    *defect = log->defects[index];
    if (defect->status.code == STATUS_OK || defect->status.code >= STATUS_CODES)
        defect->status.code = STATUS_UNSAFE;
    make_printable(defect->status.message, sizeof defect->status.message);
    make_printable(defect->status.site, sizeof defect->status.site);
    make_printable(defect->status.trace.place, sizeof defect->status.trace.place);
    defect->status.trace.gist[0] = defect->status.trace.op[0] = defect->status.trace.stack[0] =
        '\0';
    make_printable(defect->kernel, sizeof defect->kernel);
    return true;
}

void gpu_log_clear(GpuLog *log) {
    shared_file_lock(&log->file);
    log->defect_count = 0;
    log->has_faulted = false;
    log->stand_ins[0] = '\0';
    memset(log->left_out, 0, sizeof log->left_out);
    shared_file_unlock(&log->file);
}
