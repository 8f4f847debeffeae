// What a user's test program may do. The first argument picks one, and the second is its exit code.
#include <string>

#include "../program.h"

__global__ void harmless(int *values) {
    values[grid_thread()] = 1;
}

// Only a shift makes it race.
__global__ void shifts(int *values, int shift) {
    values[grid_thread()] = values[grid_thread() + shift] + 1;
}

__global__ void samples(int *values, bool reaches) {
    if (reaches)
        *values = tex1Dfetch<int>(cudaTextureObject_t(1), 0);
}

__global__ void sums(const float *terms, float *total) {
    atomicAdd(total, terms[grid_thread()]);
}

int main(int count, char **words) {
    std::string situation = words[1];
    DeviceArray<int> values(zeros(65));
    if (situation != "idle")
        harmless<<<1, 64>>>(values);
    if (situation == "late race")
        for (int launch = 0; launch < 50; launch++)
            shifts<<<1, 64>>>(values, launch >= 5);
    if (situation == "texture" || situation == "unreached texture")
        samples<<<1, 1>>>(values, situation == "texture");
    if (situation == "graph") {
        cudaGraph_t graph;
        EXPECT(cudaGraphCreate(&graph, 0) == cudaErrorNotSupported);
    }
    if (situation == "large") {
        DeviceArray<int> large(size_t(1) << 30);
        harmless<<<2, 64>>>(large.data + large.count - 128);
    }
    if (situation == "sum") {
        DeviceArray<float> terms(scattered<float>(1 << 18, 1 << 20)), total(zeros<float>(1));
        sums<<<1 << 10, 256>>>(terms, total);
        std::printf("%a\n", total.download()[0]);
    }
    if (situation == "wide race") {
        DeviceArray<int> wide(zeros((1 << 18) + 256));
        shifts<<<1 << 10, 256>>>(wide, 256);
    }
    return count > 2 ? std::atoi(words[2]) : 0;
}
