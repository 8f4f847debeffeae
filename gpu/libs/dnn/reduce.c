/* cuDNN's reductions. */
#include <math.h>
#include <string.h>

#include "gpu/libs/calls/calls.h"
#include "gpu/libs/dnn/tensor.h"
#include "gpu/libs/objects.h"

typedef enum {
    SUM,
    PRODUCT,
    LEAST,
    MOST,
    LARGEST,
    MEAN,
    NORM_1,
    NORM_2,
    NONZERO_PRODUCT
} Operation;

typedef struct {
    Operation operation;
    unsigned nan_option;
    bool gives_indices;
} Reduction;

static bool picks(Operation operation) {
    return operation == LEAST || operation == MOST || operation == LARGEST;
}

static DnnError set_reduction(Reduction *reduction, Operation operation, unsigned arithmetic,
                              unsigned nan_option, unsigned indices, unsigned index_type) {
    (void)arithmetic;
    if (!object_exists(reduction) || operation > NONZERO_PRODUCT)
        return DNN_BAD_PARAMETER;
    *reduction = (Reduction){operation, nan_option, indices && picks(operation)};
    return reduction->gives_indices && index_type != 0 ? DNN_NOT_SUPPORTED : DNN_OK;
}

static DnnError get_indices_size(const DnnHandle *handle, const Reduction *reduction,
                                 const DnnTensor *input, const DnnTensor *output, size_t *bytes) {
    if (!object_exists(handle) || !object_exists(reduction) || !object_exists(input) ||
        !object_exists(output))
        return DNN_BAD_PARAMETER;
    *bytes = reduction->gives_indices ? dnn_span(output, 0, output->rank) * sizeof(uint32_t) : 0;
    return DNN_OK;
}

static DnnError get_workspace_size(const DnnHandle *handle, const Reduction *reduction,
                                   const DnnTensor *input, const DnnTensor *output, size_t *bytes) {
    DnnError error = get_indices_size(handle, reduction, input, output, bytes);
    *bytes = 0;
    return error;
}

/* Of equal elements, the first is picked. */
static bool is_better(const Reduction *reduction, double x, double best) {
    if (isnan(x) || isnan(best))
        return isnan(x) != isnan(best) &&
               !isnan(best) == (reduction->nan_option == DNN_PROPAGATES_NAN);
    return reduction->operation == LEAST ? x < best : x > best;
}

/* Takes in the element that is number `seen` of its group. */
static void accumulate(const Reduction *reduction, double x, uint32_t seen, double *result,
                       uint32_t *index) {
    Operation operation = reduction->operation;
    x = operation == LARGEST || operation == NORM_1 ? fabs(x) : operation == NORM_2 ? x * x : x;
    x = operation == NONZERO_PRODUCT && x == 0 ? 1 : x;
    if (seen == 0 || (picks(operation) && is_better(reduction, x, *result))) {
        *result = x;
        *index = seen;
    } else if (!picks(operation)) {
        *result = operation == PRODUCT || operation == NONZERO_PRODUCT ? *result * x : *result + x;
    }
}

static size_t group_of(const DnnTensor *input, const DnnTensor *output, size_t element) {
    size_t group = 0;
    size_t stride = 1;
    for (int axis = input->rank; axis-- > 0; element /= (size_t)input->dims[axis]) {
        group += element % (size_t)input->dims[axis] % (size_t)output->dims[axis] * stride;
        stride *= (size_t)output->dims[axis];
    }
    return group;
}

static bool reduces_to(const DnnTensor *input, const DnnTensor *output) {
    for (int axis = 0; axis < input->rank; axis++)
        if (output->dims[axis] != 1 && output->dims[axis] != input->dims[axis])
            return false;
    return true;
}

/* NOLINTNEXTLINE(readability-function-size): the parameters are cuDNN's */
static DnnError reduce(const DnnHandle *handle, const Reduction *reduction, void *indices,
                       size_t index_bytes, void *workspace, size_t workspace_bytes,
                       const void *alpha, const DnnTensor *a_tensor, const void *a,
                       const void *beta, const DnnTensor *c_tensor, void *c) {
    (void)workspace;
    (void)workspace_bytes;
    DnnCall call;
    if (!dnn_start(&call, handle, alpha, beta, a_tensor, c_tensor) ||
        !dnn_require(&call, object_exists(reduction) && reduces_to(a_tensor, c_tensor)))
        return dnn_finish(&call, c_tensor, c, NULL);
    size_t groups = dnn_span(c_tensor, 0, c_tensor->rank);
    const double *input = dnn_read(&call, a_tensor, a);
    double *results = ARENA_NEW(&call.arena, double, groups);
    uint32_t *picked = ARENA_NEW(&call.arena, uint32_t, groups);
    uint32_t *seen = ARENA_NEW(&call.arena, uint32_t, groups);
    for (size_t i = 0, count = dnn_span(a_tensor, 0, a_tensor->rank); i < count; i++) {
        size_t group = group_of(a_tensor, c_tensor, i);
        accumulate(reduction, input[i], seen[group]++, &results[group], &picked[group]);
    }
    for (size_t group = 0; group < groups; group++)
        results[group] = reduction->operation == MEAN     ? results[group] / seen[group]
                         : reduction->operation == NORM_2 ? sqrt(results[group])
                                                          : results[group];
    if (reduction->gives_indices &&
        dnn_require(&call, indices && index_bytes >= groups * sizeof *picked)) {
        if (elements_may_write(&call.work, indices, groups * sizeof *picked))
            memcpy(indices, picked, groups * sizeof *picked);
        else
            call.error = DNN_EXECUTION_FAILED;
    }
    return dnn_finish(&call, c_tensor, c, results);
}

const Call dnn_reduce_calls[] = {
    CALL("cudnnSetReduceTensorDescriptor", set_reduction),
    CALL("cudnnGetReductionIndicesSize", get_indices_size),
    CALL("cudnnGetReductionWorkspaceSize", get_workspace_size),
    CALL("cudnnReduceTensor", reduce),
    {0},
};
