/* What kernels' parameters are made of. Host and device code both include this. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "gpu/limits.h"
#include "graph/ops/modes.h"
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

/* How to read the bytes of a small type, which are moved as ELEMENT_INT8 or ELEMENT_UINT8. Zeroed
 * for any other type. */
typedef enum {
    SPECIALS_NONE,
    SPECIALS_NAN_ON_TOP,
    SPECIALS_NAN_FOR_MINUS_ZERO,
    SPECIALS_IEEE
} Specials;

typedef struct {
    int bits;
    int exponent_bits; /* 0 for an integer, and all for a power of two */
    Specials specials;
} SmallType;

/* What Cast's attributes say of a small float. */
typedef struct {
    bool saturates;
    RoundMode mode;
} Narrowing;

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
