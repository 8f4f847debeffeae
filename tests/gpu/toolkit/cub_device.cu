// CUB's device-wide algorithms, whose blocks signal to each other.
#include <algorithm>
#include <numeric>

#include <cub/device/device_histogram.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <cub/device/device_select.cuh>

#include "../program.h"

// The first call only says how much scratch memory the second needs.
#define RUN(algorithm, ...)                                                                        \
    do {                                                                                           \
        size_t bytes = 0;                                                                          \
        CHECK(algorithm(nullptr, bytes, __VA_ARGS__));                                             \
        DeviceArray<char> scratch(bytes);                                                          \
        CHECK(algorithm(scratch.data, bytes, __VA_ARGS__));                                        \
    } while (0)

struct IsOdd {
    __host__ __device__ bool operator()(int value) const {
        return value % 2;
    }
};

void test(int count) {
    std::vector<int> host = scattered(count, 256);
    DeviceArray<int> input(host), output(count), one(1);
    int total = std::accumulate(host.begin(), host.end(), 0);
    RUN(cub::DeviceReduce::Sum, input.data, one.data, count);
    expect_equal(one, {total});

    RUN(cub::DeviceScan::ExclusiveSum, input.data, output.data, count);
    std::vector<int> sums(count);
    std::exclusive_scan(host.begin(), host.end(), sums.begin(), 0);
    expect_equal(output, sums);

    DeviceArray<int> ends(std::vector<int>{0, count / 3, count}), parts(2);
    RUN(cub::DeviceSegmentedReduce::Sum, input.data, parts.data, 2, ends.data, ends.data + 1);
    expect_equal(parts, {sums[count / 3], total - sums[count / 3]});

    DeviceArray<int> bins(16);
    RUN(cub::DeviceHistogram::HistogramEven, input.data, bins.data, 17, 0, 256, count);
    expect_each(bins, [&](int bin) {
        return std::count_if(host.begin(), host.end(), [=](int x) { return x / 16 == bin; });
    });

    std::vector<int> odd;
    std::copy_if(host.begin(), host.end(), std::back_inserter(odd), IsOdd());
    DeviceArray<int> chosen(odd.size());
    RUN(cub::DeviceSelect::If, input.data, chosen.data, one.data, count, IsOdd());
    expect_equal(chosen, odd);

    std::vector<int> order = counting(count);
    DeviceArray<int> places(order), sorted_places(count);
    RUN(cub::DeviceRadixSort::SortPairs, input.data, output.data, places.data, sorted_places.data,
        count);
    std::stable_sort(order.begin(), order.end(), [&](int a, int b) { return host[a] < host[b]; });
    expect_equal(sorted_places, order);
}

int main() {
    for (int count : {77, 60001})
        test(count);
    return 0;
}
