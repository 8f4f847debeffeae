/* Tensors' contents, from a few choices and not a byte an element. */
#pragma once

#include "fuzz/gen/builder.h"

typedef enum {
    ROLE_DATA,
    ROLE_WEIGHT,   /* mostly of a moderate size */
    ROLE_POSITIVE, /* of bools, one at least is true */
    ROLE_DIVISOR,  /* away from zero */
    ROLE_UNIT,     /* from -1 to 1 */
    ROLE_CHANCE,   /* from 0 to 1 */
    ROLE_ABOVE_ONE,
    ROLE_SMALL,  /* an exponent or a distance to shift by */
    ROLE_SCALE,  /* positive, and neither tiny nor huge */
    ROLE_GAIN,   /* a weight that is applied again and again, so well below 1 */
    ROLE_SAMPLE, /* data whose variance is taken, so often such as makes that hard */
    ROLE_ZEROS,  /* half of it zeros, of either sign */
    ROLE_NAUGHT, /* nothing but zeros */
    ROLE_EDGES,  /* special values, and those at the limits of the type */
} Role;

typedef struct {
    Role role;
    int distribution;
    int variant;
    uint64_t seed;
    bool equal_rows;
    bool special_values;
    Bounds bounds;
} Fill;

/* Draws how a tensor is filled. */
Fill draw_fill(Builder *builder, DType dtype, Role role);

/* Fills a tensor. Each `stream` gives other values from the same distribution. */
void fill_tensor(const Fill *fill, int stream, Tensor *tensor);
