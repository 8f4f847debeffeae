/* cuDNN's batch normalization and softmax. */
#include <math.h>
#include <string.h>

#include "gpu/libs/calls/calls.h"
#include "gpu/libs/dnn/tensor.h"
#include "gpu/libs/objects.h"

enum { PER_ACTIVATION, LAST_NORM_MODE = 2 };
enum { LOG_SOFTMAX = 2, OVER_CHANNELS = 1 };

static bool have_one_shape(const DnnTensor *x, const DnnTensor *y) {
    return memcmp(x->dims, y->dims, sizeof x->dims) == 0;
}

static DnnError derive_statistics(DnnTensor *statistics, const DnnTensor *x, unsigned mode) {
    const unsigned type_of_doubles = 1;
    if (!object_exists(statistics) || !object_exists(x) || mode > LAST_NORM_MODE)
        return DNN_BAD_PARAMETER;
    DnnTensor derived = {x->type == type_of_doubles ? type_of_doubles : 0, x->rank};
    for (int axis = x->rank, stride = 1; axis-- > 0; stride *= derived.dims[axis]) {
        derived.dims[axis] = axis == 1 || (axis > 1 && mode == PER_ACTIVATION) ? x->dims[axis] : 1;
        derived.strides[axis] = stride;
    }
    *statistics = derived;
    return DNN_OK;
}

/* Element i of x is of the group i / inner % groups. */
typedef struct {
    DnnCall call;
    size_t count;
    size_t groups;
    size_t inner;
    double *x;
    double *scale;
    double *bias;
} Normalization;

/* NOLINTBEGIN(readability-function-size): the parameters are cuDNN's */
#define NORM_HEAD                                                                                  \
    const DnnHandle *handle, unsigned mode, const void *alpha, const void *beta,                   \
        const DnnTensor *x_tensor, const void *x, const DnnTensor *y_tensor, void *y,              \
        const DnnTensor *statistics, const void *scale, const void *bias
#define NORM_HEAD_PASSED                                                                           \
    handle, mode, alpha, beta, x_tensor, x, y_tensor, y, statistics, scale, bias

static bool start_norm(Normalization *norm, NORM_HEAD, double epsilon) {
    DnnCall *call = &norm->call;
    if (!dnn_start(call, handle, alpha, beta, x_tensor, y_tensor) ||
        !dnn_require(call, y && x_tensor->rank >= 2 && have_one_shape(x_tensor, y_tensor) &&
                               object_exists(statistics) && epsilon >= 0))
        return false;
    int end = mode == PER_ACTIVATION ? x_tensor->rank : 2;
    norm->count = dnn_span(x_tensor, 0, x_tensor->rank);
    norm->groups = dnn_span(x_tensor, 1, end);
    norm->inner = dnn_span(x_tensor, end, x_tensor->rank);
    if (!dnn_require(call, dnn_span(statistics, 0, statistics->rank) == norm->groups))
        return false;
    norm->x = dnn_read(call, x_tensor, x);
    norm->scale = dnn_read(call, statistics, scale);
    norm->bias = dnn_read(call, statistics, bias);
    return true;
}

static void normalize(const Normalization *norm, const double *mean, const double *variance,
                      double epsilon) {
    for (size_t i = 0; i < norm->count; i++) {
        size_t group = i / norm->inner % norm->groups;
        norm->x[i] =
            (norm->x[i] - mean[group]) / sqrt(variance[group] + epsilon) * norm->scale[group] +
            norm->bias[group];
    }
}

static DnnError normalize_by_estimates(NORM_HEAD, const void *mean, const void *variance,
                                       double epsilon) {
    Normalization norm = {0};
    if (start_norm(&norm, NORM_HEAD_PASSED, epsilon))
        normalize(&norm, dnn_read(&norm.call, statistics, mean),
                  dnn_read(&norm.call, statistics, variance), epsilon);
    return dnn_finish(&norm.call, y_tensor, y, norm.x);
}

static DnnError normalize_by_batch(NORM_HEAD, double factor, void *running_mean,
                                   void *running_variance, double epsilon, void *saved_mean,
                                   void *saved_inverse) {
    Normalization norm = {0};
    DnnCall *call = &norm.call;
    if (!start_norm(&norm, NORM_HEAD_PASSED, epsilon) ||
        !dnn_require(call, !running_mean == !running_variance && !saved_mean == !saved_inverse))
        return dnn_finish(call, y_tensor, y, NULL);
    double size = (double)norm.count / (double)norm.groups;
    double *mean = ARENA_NEW(&call->arena, double, norm.groups);
    double *variance = ARENA_NEW(&call->arena, double, norm.groups);
    for (size_t i = 0; i < norm.count; i++)
        mean[i / norm.inner % norm.groups] += norm.x[i] / size;
    for (size_t i = 0; i < norm.count; i++) {
        size_t group = i / norm.inner % norm.groups;
        variance[group] += (norm.x[i] - mean[group]) * (norm.x[i] - mean[group]) / size;
    }
    normalize(&norm, mean, variance, epsilon);
    if (running_mean && size == 1)
        dnn_refuse(call, "cuDNN's documents give no running variance of one element");
    if (running_mean) {
        dnn_blend(call, statistics, running_mean, mean, factor, 1 - factor);
        dnn_blend(call, statistics, running_variance, variance, factor * size / (size - 1),
                  1 - factor);
    }
    for (size_t group = 0; group < norm.groups; group++)
        variance[group] = 1 / sqrt(variance[group] + epsilon);
    if (saved_mean) {
        dnn_blend(call, statistics, saved_mean, mean, 1, 0);
        dnn_blend(call, statistics, saved_inverse, variance, 1, 0);
    }
    return dnn_finish(call, y_tensor, y, norm.x);
}

static void softmax_line(double *line, size_t length, size_t step, bool takes_log) {
    double most = -INFINITY;
    double sum = 0;
    for (size_t i = 0; i < length; i++)
        most = fmax(most, line[i * step]);
    for (size_t i = 0; i < length; i++)
        sum += exp(line[i * step] - most);
    for (size_t i = 0; i < length; i++)
        line[i * step] =
            takes_log ? line[i * step] - most - log(sum) : exp(line[i * step] - most) / sum;
}

static DnnError softmax(const DnnHandle *handle, unsigned algorithm, unsigned mode,
                        const void *alpha, const DnnTensor *x_tensor, const void *x,
                        const void *beta, const DnnTensor *y_tensor, void *y) {
    DnnCall call;
    if (!dnn_start(&call, handle, alpha, beta, x_tensor, y_tensor) ||
        !dnn_require(&call, x_tensor->rank >= 2 && have_one_shape(x_tensor, y_tensor)))
        return dnn_finish(&call, y_tensor, y, NULL);
    int end = mode == OVER_CHANNELS ? 2 : x_tensor->rank;
    size_t length = dnn_span(x_tensor, 1, end);
    size_t inner = dnn_span(x_tensor, end, x_tensor->rank);
    double *values = dnn_read(&call, x_tensor, x);
    for (size_t line = 0; line < dnn_span(x_tensor, 0, 1) * inner; line++)
        softmax_line(values + line / inner * length * inner + line % inner, length, inner,
                     algorithm == LOG_SOFTMAX);
    return dnn_finish(&call, y_tensor, y, values);
}
/* NOLINTEND(readability-function-size) */

const Call dnn_norm_calls[] = {
    CALL("cudnnDeriveBNTensorDescriptor", derive_statistics),
    CALL("cudnnBatchNormalizationForwardInference", normalize_by_estimates),
    CALL("cudnnBatchNormalizationForwardTraining", normalize_by_batch),
    CALL("cudnnSoftmaxForward", softmax),
    {0},
};
