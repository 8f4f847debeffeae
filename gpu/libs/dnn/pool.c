/* cuDNN's pooling. */
#include <math.h>
#include <sys/param.h>

#include "gpu/libs/calls/calls.h"
#include "gpu/libs/dnn/tensor.h"
#include "gpu/libs/objects.h"

enum { MAXIMUM, MEAN_WITH_PADDING, MEAN, DETERMINISTIC_MAXIMUM };
enum { FIRST_POOLED_AXIS = 2 };

typedef struct {
    unsigned mode;
    unsigned nan_option;
    int rank;
    int window[DNN_AXES];
    int padding[DNN_AXES];
    int strides[DNN_AXES];
} Pooling;

static DnnError set_pooling(Pooling *pooling, unsigned mode, unsigned nan_option, int rank,
                            const int *window, const int *padding, const int *strides) {
    if (!object_exists(pooling) || mode > DETERMINISTIC_MAXIMUM || rank < 0)
        return DNN_BAD_PARAMETER;
    if (rank > DNN_AXES - FIRST_POOLED_AXIS)
        return DNN_NOT_SUPPORTED;
    Pooling described = {mode, nan_option, rank};
    for (int axis = 0; axis < rank; axis++) {
        if (window[axis] <= 0 || padding[axis] < 0 || strides[axis] <= 0)
            return DNN_BAD_PARAMETER;
        described.window[axis] = window[axis];
        described.padding[axis] = padding[axis];
        described.strides[axis] = strides[axis];
    }
    *pooling = described;
    return DNN_OK;
}

/* The part of one window that lies within an image. */
typedef struct {
    size_t first[DNN_AXES];
    size_t extents[DNN_AXES];
    size_t count;
    double whole_count;
    bool passes_padding;
} Window;

static Window window_at(const Pooling *pooling, const DnnTensor *x, const DnnTensor *y,
                        size_t position) {
    Window window = {.count = 1, .whole_count = 1};
    for (int axis = pooling->rank; axis-- > 0;) {
        size_t positions = (size_t)y->dims[FIRST_POOLED_AXIS + axis];
        long extent = x->dims[FIRST_POOLED_AXIS + axis];
        long start = (long)(position % positions) * pooling->strides[axis] - pooling->padding[axis];
        long end = start + pooling->window[axis];
        window.first[axis] = (size_t)MAX(start, 0);
        window.extents[axis] = (size_t)MAX(MIN(end, extent) - MAX(start, 0), 0);
        window.count *= window.extents[axis];
        window.whole_count *= pooling->window[axis];
        window.passes_padding |= end > extent + pooling->padding[axis];
        position /= positions;
    }
    return window;
}

static double pool_window(const Pooling *pooling, const DnnTensor *x, const double *image,
                          const Window *window) {
    double most = -INFINITY;
    double sum = 0;
    bool has_nan = false;
    for (size_t i = 0; i < window->count; i++) {
        size_t offset = 0;
        size_t rest = i;
        for (int axis = pooling->rank; axis-- > 0; rest /= window->extents[axis])
            offset += (window->first[axis] + rest % window->extents[axis]) *
                      dnn_span(x, FIRST_POOLED_AXIS + axis + 1, x->rank);
        most = fmax(most, image[offset]);
        sum += image[offset];
        has_nan |= isnan(image[offset]);
    }
    if (pooling->mode == MEAN || pooling->mode == MEAN_WITH_PADDING)
        return sum / (pooling->mode == MEAN ? (double)window->count : window->whole_count);
    return has_nan && pooling->nan_option == DNN_PROPAGATES_NAN ? NAN : most;
}

static DnnError pool(const DnnHandle *handle, const Pooling *pooling, const void *alpha,
                     const DnnTensor *x_tensor, const void *x, const void *beta,
                     const DnnTensor *y_tensor, void *y) {
    DnnCall call;
    if (!dnn_start(&call, handle, alpha, beta, x_tensor, y_tensor) ||
        !dnn_require(&call, object_exists(pooling) &&
                                x_tensor->rank == FIRST_POOLED_AXIS + pooling->rank &&
                                x_tensor->dims[0] == y_tensor->dims[0] &&
                                x_tensor->dims[1] == y_tensor->dims[1]))
        return dnn_finish(&call, y_tensor, y, NULL);
    size_t images = dnn_span(x_tensor, 0, FIRST_POOLED_AXIS);
    size_t area = dnn_span(x_tensor, FIRST_POOLED_AXIS, x_tensor->rank);
    size_t positions = dnn_span(y_tensor, FIRST_POOLED_AXIS, y_tensor->rank);
    const double *input = dnn_read(&call, x_tensor, x);
    double *output = ARENA_NEW(&call.arena, double, images *positions);
    for (size_t position = 0; !call.error && position < positions; position++) {
        Window window = window_at(pooling, x_tensor, y_tensor, position);
        if (window.count == 0 || (window.passes_padding && pooling->mode == MEAN_WITH_PADDING))
            dnn_refuse(&call, "cuDNN's documents give no result for a window that is empty or "
                              "reaches past the padding");
        for (size_t image = 0; image < images; image++)
            output[image * positions + position] =
                pool_window(pooling, x_tensor, input + image * area, &window);
    }
    return dnn_finish(&call, y_tensor, y, output);
}

const Call dnn_pool_calls[] = {
    CALL("cudnnSetPoolingNdDescriptor", set_pooling),
    CALL("cudnnPoolingForward", pool),
    {0},
};
