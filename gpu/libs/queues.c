#include "gpu/libs/queues.h"

#include <glib.h>

#include "gpu/libs/context.h"
#include "gpu/libs/monitor.h"

enum { LEGACY_HANDLE = 1, PER_THREAD_HANDLE = 2 };

static struct {
    GHashTable *made;
    Stream legacy;
} streams;

static _Thread_local Stream *own_stream;

static void start_once(void) {
    if (streams.made)
        return;
    streams.made = g_hash_table_new(NULL, NULL);
    streams.legacy.timeline = timeline_new();
}

Stream *stream_new(unsigned flags, int priority) {
    start_once();
    Stream *stream = g_new(Stream, 1);
    *stream = (Stream){timeline_new(), flags, priority};
    g_hash_table_add(streams.made, stream);
    return stream;
}

static void put_before_legacy(void *key, void *value, void *unused) {
    (void)key;
    (void)unused;
    const Stream *stream = value;
    if (!(stream->flags & STREAM_NON_BLOCKING))
        timeline_wait(streams.legacy.timeline, stream->timeline);
}

bool stream_free(Stream *stream) {
    start_once();
    if (!g_hash_table_remove(streams.made, stream))
        return false;
    put_before_legacy(NULL, stream, NULL);
    timeline_free(stream->timeline);
    g_free(stream);
    return true;
}

Stream *stream_take(const void *handle) {
    start_once();
    Word number = handle                        ? (Word)handle
                  : context.call->is_per_thread ? PER_THREAD_HANDLE
                                                : LEGACY_HANDLE;
    if (number == LEGACY_HANDLE) {
        g_hash_table_foreach(streams.made, put_before_legacy, NULL);
        return &streams.legacy;
    }
    if (number == PER_THREAD_HANDLE && !own_stream)
        own_stream = stream_new(0, 0);
    Stream *stream =
        number == PER_THREAD_HANDLE ? own_stream : g_hash_table_lookup(streams.made, handle);
    if (stream && !(stream->flags & STREAM_NON_BLOCKING))
        timeline_wait(stream->timeline, streams.legacy.timeline);
    return stream;
}

bool stream_start_stand_in(const void *handle, Work *work) {
    const Stream *stream = stream_take(handle);
    if (!stream)
        return false;
    monitor_note_stand_in(context.call->name);
    *work = work_start(stream->timeline, context.call->name, 1);
    return true;
}

void stream_finish(const Stream *stream) {
    timeline_wait(timeline_of_host(), stream->timeline);
}

void streams_finish_all(void) {
    timeline_wait_for_all(timeline_of_host());
}
