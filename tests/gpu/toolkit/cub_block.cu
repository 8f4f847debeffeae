// CUB's algorithms for a block and a warp, in each of their variants.
#include <algorithm>
#include <numeric>

#include <cub/block/block_histogram.cuh>
#include <cub/block/block_load.cuh>
#include <cub/block/block_merge_sort.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>
#include <cub/warp/warp_reduce.cuh>

#include "../program.h"

constexpr int THREADS = 128, EACH = 4, COUNT = THREADS * EACH;
using Items = int[EACH];

template <class Step> __global__ void apply(const int *input, int *output) {
    using Load = cub::BlockLoad<int, THREADS, EACH, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
    using Store = cub::BlockStore<int, THREADS, EACH, cub::BLOCK_STORE_TRANSPOSE>;
    __shared__ union {
        Load::TempStorage load;
        Store::TempStorage store;
        typename Step::Algorithm::TempStorage step;
    } scratch;
    Items items;
    Load(scratch.load).Load(input, items);
    __syncthreads();
    typename Step::Algorithm algorithm(scratch.step);
    Step::run(algorithm, items);
    __syncthreads();
    Store(scratch.store).Store(output, items);
}

template <cub::BlockScanAlgorithm kind> struct Scan {
    using Algorithm = cub::BlockScan<int, THREADS, kind>;
    static __device__ void run(Algorithm &scan, Items &items) {
        scan.InclusiveSum(items, items);
    }
};

// Only the first thread gets the sum.
template <cub::BlockReduceAlgorithm kind> struct Reduce {
    using Algorithm = cub::BlockReduce<int, THREADS, kind>;
    static __device__ void run(Algorithm &reduce, Items &items) {
        int sum = reduce.Sum(items);
        if (threadIdx.x == 0)
            items[0] = sum;
    }
};

struct RadixSort {
    using Algorithm = cub::BlockRadixSort<int, THREADS, EACH>;
    static __device__ void run(Algorithm &sort, Items &items) {
        sort.Sort(items);
    }
};

struct MergeSort {
    using Algorithm = cub::BlockMergeSort<int, THREADS, EACH>;
    static __device__ void run(Algorithm &sort, Items &items) {
        sort.Sort(items, [](int a, int b) { return a < b; });
    }
};

template <cub::BlockHistogramAlgorithm kind> struct Histogram {
    using Algorithm = cub::BlockHistogram<int, THREADS, EACH, COUNT, kind>;
    static __device__ void run(Algorithm &histogram, Items &items) {
        __shared__ int bins[COUNT];
        histogram.Histogram(items, bins);
        __syncthreads();
        for (int i = 0; i < EACH; i++)
            items[i] = bins[threadIdx.x * EACH + i];
    }
};

template <int LANES> __global__ void sum_in_teams(const int *input, float *sums) {
    using Reduce = cub::WarpReduce<float, LANES>;
    __shared__ typename Reduce::TempStorage scratch[THREADS / LANES];
    float sum = Reduce(scratch[threadIdx.x / LANES]).Sum(float(input[threadIdx.x]));
    if (threadIdx.x % LANES == 0)
        sums[threadIdx.x / LANES] = sum;
}

const std::vector<int> HOST = scattered(COUNT, COUNT);

template <class... Steps> void expect_from(const std::vector<int> &expected) {
    DeviceArray<int> input(HOST), output(COUNT);
    for (auto kernel : {apply<Steps>...}) {
        kernel<<<1, THREADS>>>(input, output);
        expect_equal(output, expected);
    }
}

int main() {
    std::vector<int> sums(COUNT), total = HOST, sorted = HOST, bins(COUNT);
    std::partial_sum(HOST.begin(), HOST.end(), sums.begin());
    total[0] = sums.back();
    std::sort(sorted.begin(), sorted.end());
    for (int value : HOST)
        bins[value]++;
    expect_from<Scan<cub::BLOCK_SCAN_RAKING>, Scan<cub::BLOCK_SCAN_RAKING_MEMOIZE>,
                Scan<cub::BLOCK_SCAN_WARP_SCANS>>(sums);
    expect_from<Reduce<cub::BLOCK_REDUCE_RAKING>, Reduce<cub::BLOCK_REDUCE_WARP_REDUCTIONS>,
                Reduce<cub::BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY>>(total);
    expect_from<RadixSort, MergeSort>(sorted);
    expect_from<Histogram<cub::BLOCK_HISTO_ATOMIC>, Histogram<cub::BLOCK_HISTO_SORT>>(bins);

    DeviceArray<int> numbers(counting(THREADS));
    DeviceArray<float> eights(THREADS / 8);
    sum_in_teams<8><<<1, THREADS>>>(numbers, eights);
    expect_each(eights, [](int team) { return sum_from(8 * team, 8); });
    return 0;
}
