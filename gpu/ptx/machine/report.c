#include "gpu/ptx/machine/report.h"

#include <stdarg.h>
#include <stdio.h>

void warp_note(const Warp *warp, unsigned lane, Violation violation, const char *format, ...) {
    LaunchCheck *check = &warp->block->run->check;
    if (!launch_wants(check, violation))
        return;
    char detail[MESSAGE_BYTES / 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(detail, sizeof detail, format, arguments);
    va_end(arguments);
    launch_note(check, violation, "%s %s",
                launch_thread_text(check, warp->block->index, thread_of(warp, lane)).text, detail);
}

bool run_stop(Run *run, GridEnd end) {
    GridEnd running = GRID_FINISHED;
    atomic_compare_exchange_strong(&run->end, &running, end);
    return false;
}
