/* A plugin that also builds without nvcc, for the source simulator. The kernel has two bugs, which
 * -DFIX_RACE and -DFIX_TAIL take out. */
#include "opsieve_cuda.h"

enum { THREADS = 128 };

__device__ float block_reduce(float value, bool greatest) {
    __shared__ float partial[THREADS / 32];
    for (int distance = 16; distance > 0; distance /= 2) {
        float other = __shfl_down_sync(0xffffffffU, value, distance);
        value = greatest ? fmaxf(value, other) : value + other;
    }
#ifdef FIX_RACE
    /* The last call's readers must be done before the array is written again. */
    __syncthreads();
#endif
    if (threadIdx.x % 32 == 0)
        partial[threadIdx.x / 32] = value;
    __syncthreads();
    value = partial[0];
    for (int warp = 1; warp < THREADS / 32; warp++)
        value = greatest ? fmaxf(value, partial[warp]) : value + partial[warp];
    return value;
}

/* One block a row. */
__global__ void softmax_rows(const float *input, float *output, int64_t width) {
    input += blockIdx.x * width;
    output += blockIdx.x * width;
    float greatest = -INFINITY;
    for (int64_t i = threadIdx.x; i < width; i += THREADS)
        greatest = fmaxf(greatest, input[i]);
    greatest = block_reduce(greatest, true);
#ifdef FIX_TAIL
    int64_t summed = width;
#else
    int64_t summed = width < THREADS ? width : width / THREADS * THREADS;
#endif
    float sum = 0;
    for (int64_t i = threadIdx.x; i < summed; i += THREADS)
        sum += expf(input[i] - greatest);
    sum = block_reduce(sum, false);
    for (int64_t i = threadIdx.x; i < width; i += THREADS)
        output[i] = expf(input[i] - greatest) / sum;
}

static OpsieveResult launch(const OpsieveNode *node) {
    const OpsieveTensor *input = &node->inputs[0];
    int64_t axis = opsieve_int(node, "axis", node->opset < 13 ? 1 : -1);
    if ((axis + input->rank) % input->rank != input->rank - 1)
        return opsieve_unsupported(node, "only the last axis");
    unsigned rows = (unsigned)opsieve_span(input, 0, input->rank - 1);
    OPSIEVE_LAUNCH(softmax_rows, rows, THREADS, 0, (const float *)input->data,
                   (float *)node->outputs[0].data, input->shape[input->rank - 1]);
    return OPSIEVE_OK;
}

OPSIEVE_CUDA_PLUGIN("my-softmax", 0, launch, {"Softmax", OPSIEVE_TYPE(OPSIEVE_FLOAT32)})
