/* The simulated GPU for a program that loads it by its own name, as the Python package does.
 * NVIDIA's names are then left to NVIDIA's libraries. */
#include <glib.h>

#include "gpu/libs/context.h"
#include "gpu/libs/gate.h"
#include "gpu/libs/monitor.h"

#define PUBLIC __attribute__((visibility("default")))

/* Reports to the log at a path, or for NULL to one of its own. Returns why not, or NULL. */
PUBLIC const char *opsieve_attach(const char *path);

/* Makes the driver's call of that name, whose arguments are integers and pointers. */
PUBLIC Word opsieve_driver_call(const char *name, Word first, ...);

/* Copies the first defect since the last call, and empties the log. Returns its verdict, or NULL.
 */
PUBLIC const char *opsieve_take_defect(char message[MESSAGE_BYTES], char site[SITE_BYTES]);

/* NULL while opsieve reads the log. */
static GpuLog *own_log;

const char *opsieve_attach(const char *path) {
    const double stalled_launch = 60;
    static Status status;
    GpuLog *log =
        path ? gpu_log_open(path, &status)
             : gpu_log_new(&(GpuSettings){.checks = true, .timeout = stalled_launch}, &status);
    own_log = path ? NULL : log;
    context.sticky_error = CUDA_OK;
    return log && monitor_attach(log, &status) ? NULL : status.message;
}

Word opsieve_driver_call(const char *name, Word first, ...) {
    Export symbol = {name, LIBCUDA, 1};
    va_list rest;
    va_start(rest, first);
    Word result = opsieve_gate(&symbol, __builtin_return_address(0), first, (double[2]){0}, rest);
    va_end(rest);
    return result;
}

/* The simulator stops a bad access before it happens, so a fault has spoiled nothing. */
const char *opsieve_take_defect(char message[MESSAGE_BYTES], char site[SITE_BYTES]) {
    LoggedDefect defect;
    if (!own_log || !gpu_log_read(own_log, 0, &defect))
        return NULL;
    gpu_log_clear(own_log);
    context.sticky_error = CUDA_OK;
    g_strlcpy(message, defect.status.message, MESSAGE_BYTES);
    g_strlcpy(site, defect.status.site, SITE_BYTES);
    return defect.status.code == STATUS_UNSUPPORTED ? "unsupported" : "unsafe";
}
