/* A user's own kernel as a plugin; docs/plugins.md walks through it. The kernel has two bugs, which
 * -DFIX_RACE and -DFIX_TAIL take out. */
#include <cub/block/block_reduce.cuh>
#include <cuda_fp16.h>

#include "opsieve_cuda.h"

constexpr int THREADS = 128;

/* One block a row. */
template <class Real> __global__ void softmax_rows(const Real *input, Real *output, int64_t width) {
    using Reduce = cub::BlockReduce<float, THREADS>;
    __shared__ Reduce::TempStorage scratch;
    __shared__ float greatest, sum;
    input += blockIdx.x * width;
    output += blockIdx.x * width;

    float own = -INFINITY;
    for (int64_t i = threadIdx.x; i < width; i += THREADS)
        own = fmaxf(own, input[i]);
    own = Reduce(scratch).Reduce(own, [](float a, float b) { return fmaxf(a, b); });
    if (threadIdx.x == 0)
        greatest = own;
    __syncthreads();

#ifdef FIX_TAIL
    int64_t summed = width;
#else
    int64_t summed = width < THREADS ? width : width / THREADS * THREADS;
#endif
    own = 0;
    for (int64_t i = threadIdx.x; i < summed; i += THREADS)
        own += expf(float(input[i]) - greatest);
    own = Reduce(scratch).Sum(own);
    if (threadIdx.x == 0)
        sum = own;
#ifdef FIX_RACE
    __syncthreads();
#endif

    for (int64_t i = threadIdx.x; i < width; i += THREADS)
        output[i] = expf(float(input[i]) - greatest) / sum;
}

static OpsieveResult launch(const OpsieveNode *node) {
    const OpsieveTensor *input = &node->inputs[0];
    int64_t axis = opsieve_int(node, "axis", node->opset < 13 ? 1 : -1);
    if ((axis + input->rank) % input->rank != input->rank - 1)
        return opsieve_unsupported(node, "only the last axis");
    unsigned rows = (unsigned)opsieve_span(input, 0, input->rank - 1);
    int64_t width = input->shape[input->rank - 1];
    void *output = node->outputs[0].data;
    if (input->dtype == OPSIEVE_FLOAT16)
        softmax_rows<<<rows, THREADS>>>((const half *)input->data, (half *)output, width);
    else
        softmax_rows<<<rows, THREADS>>>((const float *)input->data, (float *)output, width);
    return OPSIEVE_OK;
}

OPSIEVE_CUDA_PLUGIN("my-softmax", 0, launch,
                    {"Softmax", OPSIEVE_TYPE(OPSIEVE_FLOAT32) | OPSIEVE_TYPE(OPSIEVE_FLOAT16)})
