#include "gpu/check/streams.h"

#include <glib.h>

/* A stream gets a number with its first work. */
struct Timeline {
    GArray *seen;  /* by stream number: its serial numbers below this come first */
    size_t number; /* plus one; 0 until it has one */
};

typedef struct {
    uint64_t end; /* past its last serial number */
    bool is_freed;
} Stream;

static struct {
    GArray *streams;
    GArray *unsettled; /* the Work that the host has not waited for, and maybe some that it has */
    Timeline *host;
    uint64_t next_serial;
} all;

static void start_once(void) {
    if (all.streams)
        return;
    all.streams = g_array_new(false, true, sizeof(Stream));
    all.unsettled = g_array_new(false, false, sizeof(Work));
    all.next_serial = 1;
    all.host = timeline_new();
}

static Stream *stream_at(size_t number) {
    return &g_array_index(all.streams, Stream, number);
}

static Work *unsettled_at(size_t index) {
    return &g_array_index(all.unsettled, Work, index);
}

static uint64_t seen_of(const Timeline *timeline, size_t number) {
    return number < timeline->seen->len ? g_array_index(timeline->seen, uint64_t, number) : 0;
}

static void see(Timeline *timeline, size_t number, uint64_t end) {
    if (number >= timeline->seen->len)
        g_array_set_size(timeline->seen, (guint)number + 1);
    if (end > seen_of(timeline, number))
        g_array_index(timeline->seen, uint64_t, number) = end;
}

Timeline *timeline_new(void) {
    start_once();
    Timeline *timeline = g_new0(Timeline, 1);
    timeline->seen = g_array_new(false, true, sizeof(uint64_t));
    return timeline;
}

void timeline_free(Timeline *timeline) {
    if (timeline->number)
        stream_at(timeline->number - 1)->is_freed = true;
    g_array_unref(timeline->seen);
    g_free(timeline);
}

Timeline *timeline_of_host(void) {
    start_once();
    return all.host;
}

void timeline_wait(Timeline *waiter, const Timeline *other) {
    for (size_t number = 0; number < other->seen->len; number++)
        see(waiter, number, seen_of(other, number));
}

void timeline_record(Timeline *event, const Timeline *stream) {
    g_array_set_size(event->seen, 0);
    timeline_wait(event, stream);
}

void timeline_wait_for_all(Timeline *waiter) {
    for (size_t number = 0; number < all.streams->len; number++)
        see(waiter, number, stream_at(number)->end);
}

/* That of a freed stream whose work is done, or else a new one. */
static size_t spare_number(void) {
    size_t number = 0;
    while (number < all.streams->len &&
           !(stream_at(number)->is_freed && seen_of(all.host, number) >= stream_at(number)->end))
        number++;
    if (number == all.streams->len)
        g_array_set_size(all.streams, (guint)number + 1);
    stream_at(number)->is_freed = false;
    return number;
}

static void drop_settled(void) {
    guint count = 0;
    while (count < all.unsettled->len &&
           seen_of(all.host, unsettled_at(count)->stream_number) > unsettled_at(count)->first)
        count++;
    if (count > 0)
        g_array_remove_range(all.unsettled, 0, count);
}

Work work_start(Timeline *stream, const char *name, uint64_t count) {
    if (!stream->number)
        stream->number = spare_number() + 1;
    timeline_wait(stream, all.host);
    drop_settled();
    Work work = {name, all.next_serial, count, all.next_serial, stream, stream->number - 1};
    for (size_t number = 0; number < all.streams->len; number++)
        if (seen_of(stream, number) < stream_at(number)->end)
            work.settled = MIN(work.settled, MAX(seen_of(stream, number), unsettled_at(0)->first));
    all.next_serial += count;
    stream_at(work.stream_number)->end = all.next_serial;
    see(stream, work.stream_number, all.next_serial);
    g_array_append_val(all.unsettled, work);
    return work;
}

const Work *work_unordered(const Work *work, uint64_t serial) {
    if (serial < work->settled)
        return NULL;
    size_t low = 0;
    for (size_t high = all.unsettled->len; high - low > 1;) {
        size_t middle = (low + high) / 2;
        *(unsettled_at(middle)->first <= serial ? &low : &high) = middle;
    }
    const Work *earlier = unsettled_at(low);
    return seen_of(work->stream, earlier->stream_number) > serial ? NULL : earlier;
}
