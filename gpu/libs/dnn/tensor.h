/* What cuDNN's calls share: its handles, and its tensors as dense doubles on the host. */
#pragma once

#include "base/arena.h"
#include "gpu/libs/elements.h"
#include "gpu/libs/errors.h"

enum { DNN_AXES = 8, DNN_PROPAGATES_NAN = 1 };

typedef struct {
    const void *stream;
} DnnHandle;

typedef struct {
    unsigned type; /* as cudnnDataType_t */
    int rank;
    int dims[DNN_AXES];
    int strides[DNN_AXES];
} DnnTensor;

/* A call that computes. After its first failure, the functions below read and write nothing. */
typedef struct {
    Work work;
    Arena arena;
    DnnError error;
    double alpha;
    double beta;
} DnnCall;

/* Starts the call in progress, and notes that it was stood in for. Fails unless both tensors are
 * described. Either way, dnn_finish ends it. */
bool dnn_start(DnnCall *call, const DnnHandle *handle, const void *alpha, const void *beta,
               const DnnTensor *input, const DnnTensor *output);

/* Fails the call as a bad parameter unless a condition holds. Returns whether it may go on. */
static inline bool dnn_require(DnnCall *call, bool condition) {
    if (!condition && !call->error)
        call->error = DNN_BAD_PARAMETER;
    return !call->error;
}

/* Reports that the call cannot be simulated. */
void dnn_refuse(DnnCall *call, const char *reason);

/* The product of the extents of axes [first, end). */
size_t dnn_span(const DnnTensor *tensor, int first, int end);

/* A tensor's elements in row-major order. */
double *dnn_read(DnnCall *call, const DnnTensor *tensor, const void *data);

/* Stores alpha * values + beta * the former elements. */
void dnn_blend(DnnCall *call, const DnnTensor *tensor, void *data, const double *values,
               double alpha, double beta);

/* Stores the call's result by its own alpha and beta, and frees what it has used. */
DnnError dnn_finish(DnnCall *call, const DnnTensor *output, void *data, const double *values);
