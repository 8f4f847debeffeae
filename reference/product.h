/* Products of several factors, with what it takes to bound every order of multiplication. */
#pragma once

#include "reference/ball.h"

/* Starts as PRODUCT_OF_NOTHING. An exact zero or an infinity is the same in every order, and counts
 * toward neither bound. */
typedef struct {
    double peak;      /* no product of some of the factors is larger */
    double least;     /* and none is smaller */
    double factors;   /* how many, with those of factors that are products themselves */
    double unrounded; /* the multiplications that were exact as written, and need not be */
    bool has_zero;
} Product;

#define PRODUCT_OF_NOTHING ((Product){.least = INFINITY})

/* Multiplies by an element of a tensor, or by each of its factors if it is a product. */
void product_multiply(Product *product, const BallTensor *tensor, int64_t element);

/* The same for a division, which may be by way of a reciprocal that `format` rounds. */
void product_divide(Product *product, const BallTensor *tensor, int64_t element,
                    const Format *format);

/* Adds one term to the bounds of a sum of products, whose factors may be summed first. */
void product_add_term(Product *sum, const Product *term);

/* What the origin of a product's result keeps, for a later product to go on from. */
double product_size(const Product *product, Ball result);
