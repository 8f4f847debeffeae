/* Copies and fills of rows of bytes, checked and put in their stream's order. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "gpu/libs/errors.h"

typedef struct {
    size_t width; /* in bytes */
    size_t height;
    size_t depth;
} Extent;

/* As cudaPitchedPtr. */
typedef struct {
    char *start;
    size_t pitch;
    size_t width;
    size_t height;
} Box;

typedef enum { RETURNS_AT_ONCE, MAY_WAIT } Waiting;

/* The host waits where CUDA's documents say that it does, or that it might. */
CudaError box_copy(Box target, Box source, Extent extent, const void *stream, Waiting waiting);

/* Fills with the low `size` bytes of a value. */
CudaError box_fill(Box target, uint32_t value, size_t size, Extent extent, const void *stream,
                   Waiting waiting);
