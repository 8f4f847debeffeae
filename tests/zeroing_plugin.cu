/* Neg through dynamic shared memory, which a loop that clang turns into memset zeroes. The launch
 * has LACKING bytes too few. */
#include "opsieve_cuda.h"

OPSIEVE_DYNAMIC_SHARED(float, sums)

__global__ void negate(const float *input, float *output, int count) {
    extern __shared__ float sums[];
    for (int i = 0; i < count; i++)
        sums[i] = 0;
    __syncthreads();
    for (int i = 0; i < count; i++)
        output[i] = sums[i] - input[i];
}

static OpsieveResult launch(const OpsieveNode *node) {
    int count = (int)node->inputs[0].shape[0];
    OPSIEVE_LAUNCH(negate, 1, 1, count * sizeof(float) - LACKING,
                   (const float *)node->inputs[0].data, (float *)node->outputs[0].data, count);
    return OPSIEVE_OK;
}

OPSIEVE_CUDA_PLUGIN("zeroing", 0, launch, {"Neg", OPSIEVE_TYPE(OPSIEVE_FLOAT32)})
