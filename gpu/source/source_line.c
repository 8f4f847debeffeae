#include "gpu/source/source_line.h"

#include <backtrace.h>
#include <string.h>

static void ignore_error(void *data, const char *message, int number) {
    (void)data;
    (void)message;
    (void)number;
}

/* Called for each inlined frame, innermost first, until it returns 1. */
static int note_frame(void *data, uintptr_t address, const char *file, int line,
                      const char *function) {
    (void)address;
    (void)function;
    if (!file || strstr(file, "prelude.cuh") || strstr(file, "elements.cuh") ||
        strstr(file, "opsieve_cuda.h"))
        return 0;
    for (const char *inner = strstr(file, "/kernels/"); inner; inner = strstr(file, "/kernels/"))
        file = inner + 1;
    *(Phrase *)data = phrase("%s:%d", file, line);
    return 1;
}

Phrase source_line(const void *address) {
    static struct backtrace_state *debug_info;
    if (!debug_info)
        debug_info = backtrace_create_state(NULL, 0, ignore_error, NULL);
    Phrase place = {"an unknown line"};
    if (debug_info)
        backtrace_pcinfo(debug_info, (uintptr_t)address - 1, note_frame, ignore_error, &place);
    return place;
}
