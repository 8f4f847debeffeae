/* cuDNN's handles, its descriptions of tensors, and its own version and errors. */
#include <sys/param.h>

#include "gpu/libs/calls/calls.h"
#include "gpu/libs/dnn/tensor.h"
#include "gpu/libs/objects.h"

enum { VERSION = 91000, CHANNELS_LAST = 1 };

static DnnError create(void **object) {
    *object = object_new();
    return DNN_OK;
}

static DnnError destroy(void *object) {
    return !object || object_free(object) ? DNN_OK : DNN_BAD_PARAMETER;
}

static DnnError set_stream(DnnHandle *handle, const void *stream) {
    return object_exists(handle) ? (handle->stream = stream, DNN_OK) : DNN_BAD_PARAMETER;
}

static DnnError get_stream(const DnnHandle *handle, const void **stream) {
    return object_exists(handle) ? (*stream = handle->stream, DNN_OK) : DNN_BAD_PARAMETER;
}

static size_t get_version(void) {
    return VERSION;
}

static const char *error_name(DnnError error) {
    return error == DNN_OK                ? "CUDNN_STATUS_SUCCESS"
           : error == DNN_NOT_INITIALIZED ? "CUDNN_STATUS_NOT_INITIALIZED"
           : error == DNN_BAD_PARAMETER   ? "CUDNN_STATUS_BAD_PARAM"
           : error == DNN_NOT_SUPPORTED   ? "CUDNN_STATUS_NOT_SUPPORTED"
                                          : "CUDNN_STATUS_EXECUTION_FAILED";
}

static void get_last_error_text(char *text, size_t size) {
    if (size > 0)
        *text = '\0';
}

static DnnError set_tensor(DnnTensor *tensor, unsigned type, int rank, const int *dims,
                           const int *strides) {
    if (!object_exists(tensor) || rank <= 0)
        return DNN_BAD_PARAMETER;
    if (rank > DNN_AXES)
        return DNN_NOT_SUPPORTED;
    DnnTensor described = {type, rank};
    for (int axis = 0; axis < rank; axis++) {
        if (dims[axis] <= 0 || strides[axis] <= 0)
            return DNN_BAD_PARAMETER;
        described.dims[axis] = dims[axis];
        described.strides[axis] = strides[axis];
    }
    *tensor = described;
    return DNN_OK;
}

static DnnError set_dense_tensor(DnnTensor *tensor, unsigned format, unsigned type, int rank,
                                 const int *dims) {
    if (format > CHANNELS_LAST || rank < 2 || rank > DNN_AXES)
        return DNN_NOT_SUPPORTED;
    int strides[DNN_AXES] = {[1] = 1};
    int stride = format == CHANNELS_LAST ? dims[1] : 1;
    for (int axis = rank; axis-- > 0;) {
        if (axis == 1 && format == CHANNELS_LAST)
            continue;
        strides[axis] = stride;
        if (__builtin_mul_overflow(stride, dims[axis], &stride))
            return DNN_NOT_SUPPORTED;
    }
    return set_tensor(tensor, type, rank, dims, strides);
}

static DnnError set_images(DnnTensor *tensor, unsigned format, unsigned type, int n, int c, int h,
                           int w) {
    return set_dense_tensor(tensor, format, type, 4, (int[]){n, c, h, w});
}

static DnnError get_tensor(const DnnTensor *tensor, int wanted, unsigned *type, int *rank,
                           int *dims, int *strides) {
    if (!object_exists(tensor))
        return DNN_BAD_PARAMETER;
    *type = tensor->type;
    *rank = tensor->rank;
    for (int axis = 0; axis < MIN(wanted, tensor->rank); axis++) {
        dims[axis] = tensor->dims[axis];
        strides[axis] = tensor->strides[axis];
    }
    return DNN_OK;
}

#define EACH_KIND(verb)                                                                            \
    "cudnn" verb " cudnn" verb "TensorDescriptor cudnn" verb "PoolingDescriptor cudnn" verb        \
    "ReduceTensorDescriptor"

const Call dnn_descriptor_calls[] = {
    CALL(EACH_KIND("Create"), create),
    CALL(EACH_KIND("Destroy"), destroy, NEEDS_DEVICE),
    CALL("cudnnSetStream", set_stream),
    CALL("cudnnGetStream", get_stream),
    CALL("cudnnGetVersion", get_version, NEEDS_NOTHING),
    CALL("cudnnGetErrorString", error_name, NEEDS_NOTHING),
    CALL("cudnnGetLastErrorString", get_last_error_text, NEEDS_NOTHING),
    CALL("cudnnSetTensorNdDescriptor", set_tensor),
    CALL("cudnnSetTensorNdDescriptorEx", set_dense_tensor),
    CALL("cudnnSetTensor4dDescriptor", set_images),
    CALL("cudnnGetTensorNdDescriptor", get_tensor),
    {0},
};
