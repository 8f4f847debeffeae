/* cuBLAS's matrix product, computed on the host: C = alpha op(A) op(B) + beta C, by columns. It
 * sums in double and rounds once, which every math mode allows. */
#pragma once

#include "gpu/check/streams.h"
#include "gpu/libs/errors.h"

/* As cudaDataType. */
typedef enum {
    REAL_32 = 0,
    REAL_64 = 1,
    REAL_16 = 2,
    INTEGER_8 = 3,
    INTEGER_32 = 10,
    BRAIN_REAL_16 = 14,
} ElementType;

/* 0 for a type that is not simulated. */
size_t element_bytes(ElementType type);

double element_read(const void *address, ElementType type);

typedef struct {
    char *start;
    ElementType type;
    int leading; /* elements from one column to the next */
    bool is_transposed;
} Matrix;

typedef struct {
    int m;
    int n;
    int k;
    double alpha;
    double beta;
    Matrix a;
    Matrix b;
    Matrix c;
} Product;

BlasError product_check(const Product *product);

/* Whether a range is the device's, and may be computed with. A defect is reported. */
bool product_may_use(const Work *work, const void *start, size_t bytes);

/* Computes one that passed product_check. */
BlasError product_run(const Product *product, const Work *work);
