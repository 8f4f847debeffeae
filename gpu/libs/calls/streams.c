/* Streams and events. All work is done when its call returns, so waiting only puts it in order. */
#include <glib.h>

#include "base/clock.h"
#include "gpu/libs/calls/calls.h"
#include "gpu/libs/queues.h"

enum { EVENT_WITHOUT_TIMING = 2, HIGHEST_PRIORITY = -5 };

typedef struct {
    Timeline *timeline;
    unsigned flags;
    double recorded_at; /* 0 until it is */
} Event;

static CudaError create_stream_with_priority(Stream **stream, unsigned flags, int priority) {
    if (!stream || flags > STREAM_NON_BLOCKING)
        return CUDA_INVALID_VALUE;
    *stream = stream_new(flags, CLAMP(priority, HIGHEST_PRIORITY, 0));
    return CUDA_OK;
}

static CudaError create_stream_with_flags(Stream **stream, unsigned flags) {
    return create_stream_with_priority(stream, flags, 0);
}

static CudaError create_stream(Stream **stream) {
    return create_stream_with_flags(stream, 0);
}

static CudaError destroy_stream(Stream *stream) {
    return stream_free(stream) ? CUDA_OK : CUDA_INVALID_HANDLE;
}

static CudaError finish_stream(const void *handle) {
    const Stream *stream = stream_take(handle);
    if (stream)
        stream_finish(stream);
    return stream ? CUDA_OK : CUDA_INVALID_HANDLE;
}

static CudaError get_flags(const void *handle, unsigned *flags) {
    const Stream *stream = stream_take(handle);
    *flags = stream ? stream->flags : 0;
    return stream ? CUDA_OK : CUDA_INVALID_HANDLE;
}

static CudaError get_priority(const void *handle, int *priority) {
    const Stream *stream = stream_take(handle);
    *priority = stream ? stream->priority : 0;
    return stream ? CUDA_OK : CUDA_INVALID_HANDLE;
}

static CudaError get_priority_range(int *lowest, int *highest) {
    if (lowest)
        *lowest = 0;
    if (highest)
        *highest = HIGHEST_PRIORITY;
    return CUDA_OK;
}

/* The only device, and the only capture status: none. */
static CudaError get_zero(const void *handle, int *answer) {
    *answer = 0;
    return stream_take(handle) ? CUDA_OK : CUDA_INVALID_HANDLE;
}

static CudaError run_host_function(const void *stream, void (*function)(void *), void *data) {
    CudaError error = finish_stream(stream);
    if (!error)
        function(data);
    return error;
}

static CudaError run_callback(void *stream, void (*callback)(void *, CudaError, void *),
                              void *data) {
    CudaError error = finish_stream(stream);
    if (!error)
        callback(stream, CUDA_OK, data);
    return error;
}

static GHashTable *events(void) {
    static GHashTable *made;
    if (!made)
        made = g_hash_table_new_full(NULL, NULL, g_free, NULL);
    return made;
}

static bool event_exists(const Event *event) {
    return g_hash_table_contains(events(), event);
}

static CudaError create_event_with_flags(Event **event, unsigned flags) {
    if (!event)
        return CUDA_INVALID_VALUE;
    *event = g_new(Event, 1);
    **event = (Event){timeline_new(), flags};
    g_hash_table_add(events(), *event);
    return CUDA_OK;
}

static CudaError create_event(Event **event) {
    return create_event_with_flags(event, 0);
}

static CudaError destroy_event(Event *event) {
    if (!event_exists(event))
        return CUDA_INVALID_HANDLE;
    timeline_free(event->timeline);
    g_hash_table_remove(events(), event);
    return CUDA_OK;
}

static CudaError record_event(Event *event, const void *handle) {
    const Stream *stream = stream_take(handle);
    if (!stream || !event_exists(event))
        return CUDA_INVALID_HANDLE;
    timeline_record(event->timeline, stream->timeline);
    event->recorded_at = clock_seconds();
    return CUDA_OK;
}

static CudaError wait_for_event(const void *handle, const Event *event) {
    const Stream *stream = stream_take(handle);
    if (!stream || !event_exists(event))
        return CUDA_INVALID_HANDLE;
    timeline_wait(stream->timeline, event->timeline);
    return CUDA_OK;
}

static CudaError finish_event(const Event *event) {
    if (!event_exists(event))
        return CUDA_INVALID_HANDLE;
    timeline_wait(timeline_of_host(), event->timeline);
    return CUDA_OK;
}

static bool has_time(const Event *event) {
    return event_exists(event) && event->recorded_at > 0 && !(event->flags & EVENT_WITHOUT_TIMING);
}

static CudaError get_elapsed_time(float *milliseconds, const Event *start, const Event *end) {
    if (!has_time(start) || !has_time(end))
        return CUDA_INVALID_HANDLE;
    *milliseconds = (float)((end->recorded_at - start->recorded_at) * 1000);
    return CUDA_OK;
}

const Call stream_calls[] = {
    CALL("cudaStreamCreate", create_stream),
    CALL("cudaStreamCreateWithFlags cuStreamCreate", create_stream_with_flags),
    CALL("cudaStreamCreateWithPriority cuStreamCreateWithPriority", create_stream_with_priority),
    CALL("cudaStreamDestroy cuStreamDestroy", destroy_stream),
    CALL("cudaStreamSynchronize cudaStreamQuery cuStreamSynchronize cuStreamQuery", finish_stream),
    CALL("cudaStreamGetFlags cuStreamGetFlags", get_flags),
    CALL("cudaStreamGetPriority cuStreamGetPriority", get_priority),
    CALL("cudaDeviceGetStreamPriorityRange cuCtxGetStreamPriorityRange", get_priority_range),
    CALL("cudaStreamGetDevice cuStreamGetDevice cudaStreamIsCapturing cuStreamIsCapturing "
         "cudaStreamGetCaptureInfo cuStreamGetCaptureInfo cudaStreamGetCaptureInfo_v3 "
         "cuStreamGetCaptureInfo_v3",
         get_zero),
    CALL("cudaLaunchHostFunc cuLaunchHostFunc", run_host_function),
    CALL("cudaStreamAddCallback cuStreamAddCallback", run_callback),
    CALL("cudaEventCreate", create_event),
    CALL("cudaEventCreateWithFlags cuEventCreate", create_event_with_flags),
    CALL("cudaEventDestroy cuEventDestroy", destroy_event),
    CALL("cudaEventRecord cudaEventRecordWithFlags cuEventRecord cuEventRecordWithFlags",
         record_event),
    CALL("cudaStreamWaitEvent cuStreamWaitEvent", wait_for_event),
    CALL("cudaEventSynchronize cudaEventQuery cuEventSynchronize cuEventQuery", finish_event),
    CALL("cudaEventElapsedTime cuEventElapsedTime", get_elapsed_time),
    {0},
};
