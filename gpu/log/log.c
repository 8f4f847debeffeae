#include "gpu/log/log.h"

#include <string.h>

#include "base/text.h"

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
    make_printable(defect->kernel, sizeof defect->kernel);
    return true;
}

void gpu_log_clear(GpuLog *log) {
    shared_file_lock(&log->file);
    log->defect_count = 0;
    memset(log->left_out, 0, sizeof log->left_out);
    shared_file_unlock(&log->file);
}
