/* What cuBLAS's calls share. */
#pragma once

#include "gpu/libs/blas/product.h"

enum { CONJUGATE_TRANSPOSE = 2 };

typedef struct {
    const void *stream;
    int math_mode;
    int pointer_mode;
} Handle;

/* Starts the call in progress on a handle's stream, and notes that it was stood in for. */
BlasError blas_start(const Handle *handle, Work *work);

/* Reads an alpha or a beta, from where the handle says that it lies. */
bool blas_read_scalar(const Handle *handle, const Work *work, const void *address, ElementType type,
                      double *value);

/* By the letter in the name of the call in progress, such as "cublasSgemm". */
ElementType blas_named_type(void);

/* Reports that the call in progress cannot be simulated. */
BlasError blas_refuse(const char *reason);
