/* CUDA's streams, and the order that the default stream puts among them. */
#pragma once

#include "gpu/check/streams.h"
#include "gpu/libs/errors.h"

enum { STREAM_NON_BLOCKING = 1 };

typedef struct {
    Timeline *timeline;
    unsigned flags;
    int priority;
} Stream;

Stream *stream_new(unsigned flags, int priority);

/* False unless stream_new made it. */
bool stream_free(Stream *stream);

/* The stream that a handle means in the call in progress, put behind what it waits for unasked.
 * NULL for a bad handle. */
Stream *stream_take(const void *handle);

/* Starts the call in progress as work on a stream, and notes that a stand-in computes it. False for
 * a bad handle. */
bool stream_start_stand_in(const void *handle, Work *work);

/* Makes the host wait. */
void stream_finish(const Stream *stream);
void streams_finish_all(void);
