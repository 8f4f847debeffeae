/* A tensor in a fixed number of bytes, from which its distance from another can be estimated. */
#pragma once
#include "reference/ball.h"

/* The estimate is exact up to this many elements, and then within about a tenth. */
enum { SKETCH_BUCKETS = 256 };

typedef struct {
    bool is_float;
    Shape shape;
    double norm;       /* of the ordinary elements */
    uint64_t specials; /* a hash of the others: masks, infinities, NaN and what is undecided */
    double buckets[SKETCH_BUCKETS];
} Sketch;

/* An element at or below `masked` counts as a mask, whatever its value. */
const Sketch *sketch_of(const BallTensor *tensor, double masked, Arena *arena);

/* Whether two are of one shape, and both of floats or neither. */
bool sketches_are_alike(const Sketch *first, const Sketch *second);

/* The norm of the difference of the ordinary elements of two tensors that are alike. */
double sketch_distance(const Sketch *first, const Sketch *second);
