/* An ordinary CUDA program for `opsieve sanitize`. Its last steps lack a barrier. */
#include <cstdio>

__global__ void block_sum(const int *values, int *sum) {
    __shared__ int partial[128];
    partial[threadIdx.x] = values[threadIdx.x];
    for (int half = 64; half > 0; half /= 2) {
        if (half >= 32)
            __syncthreads();
        if (threadIdx.x < half)
            partial[threadIdx.x] += partial[threadIdx.x + half];
    }
    if (threadIdx.x == 0)
        *sum = partial[0];
}

int main() {
    int *values;
    cudaMallocManaged(&values, 129 * sizeof(int));
    for (int i = 0; i < 128; i++)
        values[i] = 1;
    block_sum<<<1, 128>>>(values, values + 128);
    cudaDeviceSynchronize();
    std::printf("the sum is %d\n", values[128]);
    return 0;
}
