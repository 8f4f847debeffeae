#include "base/status.h"

#include <fnmatch.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"

void status_set(Status *status, StatusCode code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(status->message, sizeof status->message, format, arguments);
    va_end(arguments);
    text_clean(status->message);
    status->code = code;
    Traceback *trace = &status->trace;
    status->site[0] = trace->place[0] = trace->gist[0] = trace->op[0] = trace->stack[0] = '\0';
}

void status_prefix(Status *status, const char *format, ...) {
    char context[MESSAGE_BYTES / 2];
    char cause[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context, sizeof context, format, arguments);
    va_end(arguments);
    memcpy(cause, status->message, sizeof cause);
    snprintf(status->message, sizeof status->message, "%s: %s", context, cause);
    text_clean(status->message);
}

bool status_is_past_memory_limit(const Status *status) {
    return strcmp(status->site, MEMORY_LIMIT_SITE) == 0;
}

bool frame_is_of_the_system(const char *frame) {
    return fnmatch("?(*\\()lib@(c|m|pthread|stdc++|gcc_s).so*", frame, FNM_EXTMATCH) == 0;
}
