// Cooperative groups: tiles, the lanes that took a branch, copies, and a whole grid.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include "../program.h"

namespace cg = cooperative_groups;
constexpr int THREADS = 128, BLOCKS = 4, COUNT = THREADS * BLOCKS;

template <int LANES> __global__ void sum_tiles(const int *input, int *output) {
    __shared__ int staged[THREADS];
    cg::thread_block block = cg::this_thread_block();
    cg::memcpy_async(block, staged, input + blockIdx.x * THREADS, sizeof staged);
    cg::wait(block);
    auto tile = cg::tiled_partition<LANES>(block);
    int own = staged[threadIdx.x];
    output[grid_thread()] = cg::reduce(tile, own, cg::plus<int>()) + cg::inclusive_scan(tile, own);
}

__global__ void count_multiples(int *count) {
    if (grid_thread() % 3 == 0) {
        cg::coalesced_group active = cg::coalesced_threads();
        if (active.thread_rank() == 0)
            atomicAdd(count, active.size());
    }
}

__global__ void reverse(int *values) {
    int other = values[COUNT - 1 - grid_thread()];
    cg::this_grid().sync();
    values[grid_thread()] = other;
}

template <int LANES> void test_tiles() {
    DeviceArray<int> input(counting(COUNT)), output(COUNT);
    sum_tiles<LANES><<<BLOCKS, THREADS>>>(input, output);
    expect_each(output, [](int i) {
        int first = i / LANES * LANES;
        return sum_from(first, LANES) + sum_from(first, i - first + 1);
    });
}

int main() {
    test_tiles<8>();
    test_tiles<32>();
    test_tiles<64>();
    DeviceArray<int> count(zeros(1)), values(counting(COUNT));
    count_multiples<<<BLOCKS, THREADS>>>(count);
    expect_equal(count, {(COUNT + 2) / 3});
    void *arguments[] = {&values.data};
    CHECK(cudaLaunchCooperativeKernel(reverse, BLOCKS, THREADS, arguments));
    expect_each(values, [](int i) { return COUNT - 1 - i; });
    return 0;
}
