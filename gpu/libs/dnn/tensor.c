#include "gpu/libs/dnn/tensor.h"

#include "gpu/libs/context.h"
#include "gpu/libs/objects.h"
#include "gpu/libs/queues.h"

static ElementType type_of(const DnnTensor *tensor) {
    enum { FLOAT, DOUBLE, HALF, BFLOAT16 = 9 };
    return tensor->type == FLOAT      ? REAL_32
           : tensor->type == DOUBLE   ? REAL_64
           : tensor->type == HALF     ? REAL_16
           : tensor->type == BFLOAT16 ? BRAIN_REAL_16
                                      : INTEGER_8;
}

void dnn_refuse(DnnCall *call, const char *reason) {
    if (call->error)
        return;
    context_refuse(reason);
    call->error = DNN_NOT_SUPPORTED;
}

bool dnn_start(DnnCall *call, const DnnHandle *handle, const void *alpha, const void *beta,
               const DnnTensor *input, const DnnTensor *output) {
    *call = (DnnCall){0};
    if (!dnn_require(call, object_exists(handle) && alpha && beta && object_exists(input) &&
                               object_exists(output) && input->rank > 0 &&
                               input->rank == output->rank &&
                               stream_start_stand_in(handle->stream, &call->work)))
        return false;
    if (type_of(input) == INTEGER_8 || type_of(output) == INTEGER_8)
        dnn_refuse(call, "the simulated GPU has it only for floats");
    ElementType scalar_type = type_of(output) == REAL_64 ? REAL_64 : REAL_32;
    call->alpha = element_read(alpha, scalar_type);
    call->beta = element_read(beta, scalar_type);
    return !call->error;
}

size_t dnn_span(const DnnTensor *tensor, int first, int end) {
    size_t count = 1;
    while (first < end)
        count *= (size_t)tensor->dims[first++];
    return count;
}

/* How many elements at a time lie next to each other. */
static size_t run_length(const DnnTensor *tensor) {
    size_t length = 1;
    for (int axis = tensor->rank;
         axis-- > 0 && (tensor->dims[axis] == 1 || (size_t)tensor->strides[axis] == length);)
        length *= (size_t)tensor->dims[axis];
    return length;
}

static char *address_of(const DnnTensor *tensor, const void *data, size_t element) {
    ptrdiff_t offset = 0;
    for (int axis = tensor->rank; axis-- > 0; element /= (size_t)tensor->dims[axis])
        offset += (ptrdiff_t)(element % (size_t)tensor->dims[axis]) * tensor->strides[axis];
    return (char *)data + offset * (ptrdiff_t)element_bytes(type_of(tensor));
}

double *dnn_read(DnnCall *call, const DnnTensor *tensor, const void *data) {
    size_t count = dnn_span(tensor, 0, tensor->rank);
    size_t length = run_length(tensor);
    size_t bytes = element_bytes(type_of(tensor));
    double *values = ARENA_NEW(&call->arena, double, count);
    for (size_t first = 0; first < count && dnn_require(call, data); first += length) {
        const char *run = address_of(tensor, data, first);
        if (!elements_may_use(&call->work, run, length * bytes))
            call->error = DNN_EXECUTION_FAILED;
        for (size_t i = 0; !call->error && i < length; i++)
            values[first + i] = element_read(run + i * bytes, type_of(tensor));
    }
    return values;
}

void dnn_blend(DnnCall *call, const DnnTensor *tensor, void *data, const double *values,
               double alpha, double beta) {
    if (!dnn_require(call, data))
        return;
    size_t length = run_length(tensor);
    size_t bytes = element_bytes(type_of(tensor));
    const double *former = beta != 0 ? dnn_read(call, tensor, data) : NULL;
    for (size_t first = 0; !call->error && first < dnn_span(tensor, 0, tensor->rank);
         first += length) {
        char *run = address_of(tensor, data, first);
        if (!elements_may_write(&call->work, run, length * bytes))
            call->error = DNN_EXECUTION_FAILED;
        for (size_t i = 0; !call->error && i < length; i++)
            element_write(run + i * bytes, type_of(tensor),
                          alpha * values[first + i] + (former ? beta * former[first + i] : -0.0));
    }
}

DnnError dnn_finish(DnnCall *call, const DnnTensor *output, void *data, const double *values) {
    dnn_blend(call, output, data, values, call->alpha, call->beta);
    arena_free(&call->arena);
    return call->error;
}
