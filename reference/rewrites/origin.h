/* Where a tensor came from, as far as a runtime could use that to rewrite what follows. */
#pragma once

#include <stdint.h>

#include "base/arena.h"

/* What may lie behind a tensor, with nothing in between but moves. */
typedef enum {
    FROM_SUM,         /* sums and scalings; a size is that of the terms */
    FROM_PRODUCT,     /* multiplications and divisions; a size is what product_size gives */
    FROM_CLAMPED_SUM, /* a sum and then clamps; a size is that of the terms */
    SIZED_SOURCES,
    FROM_CONSTANTS = SIZED_SOURCES, /* nothing but what the model holds */
    FROM_CONSTANT_SCALE, /* a product with a constant that would round what is divided by it */
    FROM_INFINITE_SCALE, /* a product with one infinity */
    FROM_QUANTIZER,
    FROM_DEQUANTIZER, /* of integers of 8 bits or fewer; its steps are the largest scale */
    SOURCE_COUNT
} OriginSource;

/* Zeroed for a tensor that no rewrite can look behind. It describes the tensor as a whole, since a
 * runtime that moves a scale past a Pad treats the padding as it does the rest. */
typedef struct {
    double steps[SOURCE_COUNT];   /* the roundings of a sum or a product, or else 1; 0 for none */
    double *sizes[SIZED_SOURCES]; /* by element, or NULL; 0 where an element came from elsewhere */
} TensorOrigin;

static inline bool origin_has(const TensorOrigin *origin, OriginSource source) {
    return origin->steps[source] > 0;
}

/* An element's size under a source that has sizes, or 0. */
static inline double origin_size(const TensorOrigin *origin, OriginSource source, int64_t element) {
    return origin->sizes[source] ? origin->sizes[source][element] : 0;
}

/* Notes a source of a tensor of `count` elements, unless `steps` is 0. New sizes are 0. */
void origin_add(TensorOrigin *origin, OriginSource source, double steps, int64_t count,
                Arena *arena);

/* Adds the origin of one part to that of a tensor of `count` elements that is put together by
 * moves. That starts as origin_of_nothing gives it. */
void origin_join(TensorOrigin *whole, const TensorOrigin *part, int64_t count, Arena *arena);

/* The origin of a tensor that has no parts yet, and so holds only constants. */
static inline TensorOrigin origin_of_nothing(void) {
    return (TensorOrigin){.steps[FROM_CONSTANTS] = 1};
}

/* Clears the sizes of an element that is replaced. */
static inline void origin_forget(TensorOrigin *origin, int64_t element) {
    for (OriginSource source = 0; source < SIZED_SOURCES; source++)
        if (origin->sizes[source])
            origin->sizes[source][element] = 0;
}

/* Passes on the sizes of an element that is moved, or may be, to a tensor that joined `from`. */
static inline void origin_move(TensorOrigin *to, int64_t to_element, const TensorOrigin *from,
                               int64_t from_element) {
    for (OriginSource source = 0; source < SIZED_SOURCES; source++)
        if (to->sizes[source] &&
            origin_size(from, source, from_element) > to->sizes[source][to_element])
            to->sizes[source][to_element] = from->sizes[source][from_element];
}
