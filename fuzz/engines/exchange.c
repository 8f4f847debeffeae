#include "fuzz/engines/exchange.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <xxhash.h>

size_t exchange_bytes(void) {
    return sizeof(Exchange) + coverage_bytes();
}

Coverage *exchange_coverage(Exchange *exchange) {
    return (Coverage *)exchange->coverage;
}

Exchange *exchange_open(const char *path, Status *status) {
    int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    /* Allocated now, since a full disk would otherwise be a SIGBUS later. */
    int error = file < 0 ? errno : posix_fallocate(file, 0, (off_t)exchange_bytes());
    void *mapped = error
                       ? MAP_FAILED
                       : mmap(NULL, exchange_bytes(), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (mapped == MAP_FAILED)
        status_set(status, STATUS_IO, "%s: %s", path, strerror(error ? error : errno));
    if (file >= 0)
        close(file);
    return mapped == MAP_FAILED ? NULL : mapped;
}

void exchange_close(Exchange *exchange) {
    munmap(exchange, exchange_bytes());
}

void exchange_report(Exchange *exchange, uint64_t signature) {
    bool *reported = &exchange->reported[signature % SIGNATURES];
    uint64_t waiting = exchange->queued - exchange->taken;
    if (waiting >= (*reported ? 1 : QUEUED_FAILURES))
        return;
    *reported = true;
    exchange->queue[exchange->queued % QUEUED_FAILURES] = exchange->current;
    exchange->queued++;
}

static uint64_t hash_current(const Exchange *exchange) {
    return XXH3_64bits(exchange->current.bytes, exchange->current.size);
}

void exchange_note_death(Exchange *exchange) {
    if (!exchange->running)
        return;
    exchange->running = false;
    exchange->fatal_tapes[exchange->deaths++ % FATAL_TAPES_KEPT] = hash_current(exchange);
    const char *summary = exchange->current.message;
    /* Without a sanitizer's word, the engine may only have tired of a slow case. */
    if (*summary)
        tally_add(&exchange->tally, &(Judgement){VERDICT_CRASH});
    exchange_report(exchange,
                    *summary ? XXH3_64bits(summary, strlen(summary)) : hash_current(exchange));
}

bool exchange_is_fatal(const Exchange *exchange) {
    uint64_t hash = hash_current(exchange);
    for (size_t i = 0; i < exchange->deaths && i < FATAL_TAPES_KEPT; i++)
        if (exchange->fatal_tapes[i] == hash)
            return true;
    return false;
}
