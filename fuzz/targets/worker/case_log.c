#include "fuzz/targets/worker/case_log.h"

#include <glib.h>

#include "graph/check/case_check.h"

enum { MOST_CASES = 4096, MOST_BYTES = 32 << 20 };

typedef struct {
    Bytes request;
    uint64_t first_of_process;
} Logged;

/* Cases are numbered from 1, and those from `oldest` to `last` are kept. */
struct CaseLog {
    uint64_t oldest;
    uint64_t last;
    uint64_t first_of_process;
    size_t bytes;
    Logged ring[MOST_CASES];
};

CaseLog *case_log_new(void) {
    CaseLog *log = g_new0(CaseLog, 1);
    log->oldest = 1;
    return log;
}

static void forget_oldest(CaseLog *log) {
    Bytes request = log->ring[log->oldest++ % MOST_CASES].request;
    log->bytes -= request.size;
    g_free(request.data);
}

void case_log_free(CaseLog *log) {
    while (log && log->oldest <= log->last)
        forget_oldest(log);
    g_free(log);
}

void case_log_restart(CaseLog *log) {
    log->first_of_process = log->last + 1;
}

void case_log_add(CaseLog *log, const Message *request) {
    Bytes kept = message_payload(request);
    kept.size = kept.size < MOST_BYTES / 8 ? kept.size : 0;
    while (log->last + 1 - log->oldest == MOST_CASES || log->bytes + kept.size > MOST_BYTES)
        forget_oldest(log);
    kept.data = g_memdup2(kept.data, kept.size);
    log->ring[++log->last % MOST_CASES] = (Logged){kept, log->first_of_process};
    log->bytes += kept.size;
}

uint64_t case_log_mark(const CaseLog *log) {
    return log ? log->last : 0;
}

static bool read_request(Bytes request, Arena *arena, Case *subject) {
    Message message = {arena, arena_copy(arena, request.data, request.size), request.size};
    Status ignored;
    if (!message_get(&message, &(BuildOptions){0}, sizeof(BuildOptions)) ||
        !message_get_case(&message, subject, &ignored))
        return false;
    subject->model.file = NULL;
    return case_check(subject, arena, &ignored);
}

Cases case_log_before(const CaseLog *log, uint64_t mark, Arena *arena) {
    Cases cases = {0};
    if (!log || mark < log->oldest)
        return cases;
    for (uint64_t number = MAX(log->oldest, log->ring[mark % MOST_CASES].first_of_process);
         number < mark; number++) {
        Bytes request = log->ring[number % MOST_CASES].request;
        Case subject;
        if (request.size > 0 && read_request(request, arena, &subject))
            LIST_PUSH(arena, cases, subject);
    }
    return cases;
}
