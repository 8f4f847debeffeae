// Neg, by a kernel that goes wrong at 13 elements, in the way that a macro says.
#include "opsieve_cuda.h"

__global__ void negate(const volatile float *input, float *output) {
    if (blockDim.x == 13) {
#if defined(ENDLESS)
        while (*input != 1234.5f) {
        }
#elif defined(TEXTURE)
        *output = tex1Dfetch<float>(cudaTextureObject_t(1), 0);
#else
        __trap();
#endif
    }
    output[threadIdx.x] = -input[threadIdx.x];
}

static OpsieveResult launch(const OpsieveNode *node) {
    negate<<<1, unsigned(node->inputs[0].shape[0])>>>((const float *)node->inputs[0].data,
                                                      (float *)node->outputs[0].data);
    return OPSIEVE_OK;
}

OPSIEVE_CUDA_PLUGIN("unlucky", 0, launch, {"Neg", OPSIEVE_TYPE(OPSIEVE_FLOAT32)})
