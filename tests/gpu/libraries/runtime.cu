// The runtime's calls on memory, variables, streams and errors, by their documented results.
#include <cstring>

#include "../program.h"

__constant__ int factor;
__device__ int table[4] = {1, 2, 3, 4};
__managed__ int total = 100;

__global__ void scale(int *values) {
    values[threadIdx.x] = table[threadIdx.x] * factor;
    atomicAdd(&total, values[threadIdx.x]);
}

__global__ void fill_last(int bytes, int *seen) {
    extern __shared__ char room[];
    room[bytes - 1] = 7;
    __syncthreads();
    *seen = room[bytes - 1];
    printf("%d bytes, %s, %.2f, %lld\n", bytes, "text", 0.5f, 1LL << 40);
}

void test_device() {
    cudaDeviceProp properties;
    CHECK(cudaGetDeviceProperties(&properties, 0));
    int most = 0, count = 0;
    CHECK(cudaDeviceGetAttribute(&most, cudaDevAttrMaxSharedMemoryPerBlockOptin, 0));
    EXPECT(std::strstr(properties.name, "simulated") && properties.warpSize == 32);
    EXPECT(properties.maxThreadsPerBlock == 1024 && properties.maxGridSize[1] == 65535);
    EXPECT(properties.sharedMemPerBlockOptin == size_t(most) && properties.cooperativeLaunch);
    std::printf("capability %d.%d\n", properties.major, properties.minor);
    CHECK(cudaGetDeviceCount(&count));
    EXPECT(count == 1 && cudaSetDevice(1) == cudaErrorInvalidDevice);
    EXPECT(cudaPeekAtLastError() == cudaErrorInvalidDevice);
    EXPECT(cudaGetLastError() == cudaErrorInvalidDevice && cudaGetLastError() == cudaSuccess);
    void *huge;
    EXPECT(cudaMalloc(&huge, size_t(1) << 50) == cudaErrorMemoryAllocation);
    cudaGetLastError();
}

void test_variables() {
    int three = 3, *mapped, *on_device;
    CHECK(cudaMemcpyToSymbol(factor, &three, sizeof three));
    CHECK(cudaHostAlloc(&mapped, 4 * sizeof(int), cudaHostAllocMapped));
    CHECK(cudaHostGetDevicePointer(&on_device, mapped, 0));
    scale<<<1, 4>>>(on_device);
    CHECK(cudaDeviceSynchronize());
    EXPECT(mapped[3] == 12 && total == 130);
    CHECK(cudaMemcpyFromSymbol(&three, table, sizeof three, sizeof(int)));
    EXPECT(three == 2);
    cudaPointerAttributes attributes;
    CHECK(cudaPointerGetAttributes(&attributes, mapped));
    EXPECT(attributes.type == cudaMemoryTypeHost);
    CHECK(cudaFreeHost(mapped));
}

void test_boxes() {
    std::vector<char> rows = counting<char>(5 * 3 * 2), back(rows.size());
    cudaExtent extent = make_cudaExtent(5, 3, 2);
    cudaMemcpy3DParms copy = {};
    CHECK(cudaMalloc3D(&copy.dstPtr, extent));
    copy.srcPtr = make_cudaPitchedPtr(rows.data(), 5, 5, 3);
    copy.extent = extent;
    copy.kind = cudaMemcpyHostToDevice;
    CHECK(cudaMemcpy3D(&copy));
    char *start = static_cast<char *>(copy.dstPtr.ptr);
    CHECK(cudaMemset2D(start + 1, copy.dstPtr.pitch, 99, 2, 4));
    CHECK(cudaMemcpy2D(back.data(), 5, start, copy.dstPtr.pitch, 5, 6, cudaMemcpyDefault));
    expect_each(back, [](int i) { return i < 20 && (i % 5 == 1 || i % 5 == 2) ? 99 : i; });
    CHECK(cudaFree(start));
}

void test_copy_from_before_null() {
    int last;
    const void *before_null = reinterpret_cast<const void *>(-sizeof last);
    EXPECT(cudaMemcpy(&last, before_null, sizeof last, cudaMemcpyDeviceToHost) ==
           cudaErrorInvalidValue);
    EXPECT(cudaGetLastError() == cudaErrorInvalidValue);
}

void test_streams() {
    const int bytes = 80 << 10;
    cudaStream_t stream;
    cudaEvent_t start, end;
    int *seen, on_host = 0;
    float milliseconds = -1;
    CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    CHECK(cudaEventCreate(&start));
    CHECK(cudaEventCreate(&end));
    CHECK(cudaEventRecord(start, stream));
    CHECK(cudaMallocAsync(&seen, sizeof *seen, stream));
    CHECK(cudaFuncSetAttribute(fill_last, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
    fill_last<<<1, 1, bytes, stream>>>(bytes, seen);
    CHECK(cudaMemcpyAsync(&on_host, seen, sizeof on_host, cudaMemcpyDeviceToHost, stream));
    CHECK(cudaLaunchHostFunc(
        stream, [](void *value) { *static_cast<int *>(value) *= 2; }, &on_host));
    CHECK(cudaFreeAsync(seen, stream));
    CHECK(cudaEventRecord(end, stream));
    CHECK(cudaEventSynchronize(end));
    CHECK(cudaEventElapsedTime(&milliseconds, start, end));
    EXPECT(on_host == 14 && milliseconds >= 0);
    CHECK(cudaStreamDestroy(stream));
}

int main() {
    test_device();
    test_variables();
    test_boxes();
    test_copy_from_before_null();
    test_streams();
    return 0;
}
