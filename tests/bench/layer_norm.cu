// Prints the CPU seconds of a layer normalization as a kernel, and then of layer_norm_loop.c's.
#include <algorithm>
#include <cmath>
#include <ctime>

#include "../gpu/program.h"

extern "C" {
#include "layer_norm_loop.h"
}

constexpr int ROWS = 1024, WIDTH = 4096, THREADS = 256, REPEATS = 50;

__device__ float block_sum(float value, float *partial) {
    for (int distance = 16; distance > 0; distance /= 2)
        value += __shfl_xor_sync(ALL_LANES, value, distance);
    if (threadIdx.x % 32 == 0)
        partial[threadIdx.x / 32] = value;
    __syncthreads();
    value = 0;
    for (int warp = 0; warp < THREADS / 32; warp++)
        value += partial[warp];
    return value;
}

// One block a row.
__global__ void layer_norm(const float *input, const float *scale, const float *bias, float *output,
                           int width) {
    __shared__ float partial[2][THREADS / 32];
    input += size_t(blockIdx.x) * width;
    output += size_t(blockIdx.x) * width;
    float sum = 0, squares = 0;
    for (int i = threadIdx.x; i < width; i += THREADS)
        sum += input[i];
    float mean = block_sum(sum, partial[0]) / width;
    for (int i = threadIdx.x; i < width; i += THREADS)
        squares += (input[i] - mean) * (input[i] - mean);
    float factor = rsqrtf(block_sum(squares, partial[1]) / width + 1e-5f);
    for (int i = threadIdx.x; i < width; i += THREADS)
        output[i] = (input[i] - mean) * factor * scale[i] + bias[i];
}

// The least, since a shared machine has slow spells.
template <class Work> double seconds_of(Work work) {
    std::vector<double> times = tabulate<double>(REPEATS, [&](int) {
        std::clock_t start = std::clock();
        work();
        return double(std::clock() - start) / CLOCKS_PER_SEC;
    });
    return *std::min_element(times.begin(), times.end());
}

int main() {
    std::vector<float> values = scattered<float>(ROWS * WIDTH, 100), expected(values.size());
    std::vector<float> scales = scattered<float>(WIDTH, 3), biases = scattered<float>(WIDTH, 5);
    DeviceArray<float> input(values), scale(scales), bias(biases), output(values.size());
    double kernel = seconds_of([&] {
        layer_norm<<<ROWS, THREADS>>>(input, scale, bias, output, WIDTH);
        CHECK(cudaDeviceSynchronize());
    });
    double loop = seconds_of([&] {
        layer_norm_loop(values.data(), scales.data(), biases.data(), expected.data(), ROWS, WIDTH);
    });
    std::vector<float> results = output.download();
    for (size_t i = 0; i < results.size(); i++)
        EXPECT(std::fabs(results[i] - expected[i]) < 1e-3f);
    std::printf("%f %f\n", kernel, loop);
    return 0;
}
