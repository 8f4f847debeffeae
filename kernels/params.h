/* What kernels' parameters are made of. Host and device code both include this. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "gpu/limits.h"
#include "kernels/faults.h"

enum { LAYOUT_RANK = 8 };

/* The floats come first. */
typedef enum {
    ELEMENT_FLOAT,
    ELEMENT_HALF,
    ELEMENT_BFLOAT,
    ELEMENT_INT8,
    ELEMENT_INT16,
    ELEMENT_INT32,
    ELEMENT_INT64,
    ELEMENT_UINT8,
    ELEMENT_UINT16,
    ELEMENT_UINT32,
    ELEMENT_BOOL,
    ELEMENT_DOUBLE, /* only for map_doubles */
} Element;

typedef enum { COMBINE_SUM, COMBINE_PRODUCT, COMBINE_MAX, COMBINE_MIN } Combine;

/* Device memory with the type of its elements. `address` is NULL for an operand left out. */
typedef struct {
    void *address;
    Element element;
} Array;

/* Maps a row-major index over `extents` to an offset. */
typedef struct {
    int rank;
    int64_t extents[LAYOUT_RANK];
    int64_t strides[LAYOUT_RANK];
} Layout;

/* An array as it is read for each element of the output. */
typedef struct {
    Array array;
    Layout layout;
} Operand;
