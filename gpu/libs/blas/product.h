/* cuBLAS's matrix product, computed on the host: D = alpha op(A) op(B) + beta op(C), by columns. It
 * sums in double and rounds once, which every math mode allows. */
#pragma once

#include "gpu/libs/elements.h"
#include "gpu/libs/errors.h"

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
    Matrix d;
} Product;

/* Whether the leading dimension leaves room for an op(matrix) of this size. */
bool matrix_has_room(const Matrix *matrix, int rows, int columns);

/* These two move op(matrix) to and from packed columns. They report a bad access, and fail. */
bool matrix_read(const Matrix *matrix, size_t rows, size_t columns, const Work *work,
                 double *values);
bool matrix_write(const Matrix *matrix, size_t rows, size_t columns, const Work *work,
                  const double *values);

BlasError product_check(const Product *product);

/* The packed columns of a product that passed product_check, for the caller to write and to free.
 * NULL after a bad access. */
double *product_compute(const Product *product, const Work *work);

/* The same, with the result written. */
BlasError product_run(const Product *product, const Work *work);
