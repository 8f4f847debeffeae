// Thrust's algorithms against the standard library's, at sizes that take one block and many.
#include <algorithm>
#include <numeric>

#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/remove.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <thrust/unique.h>

#include "../program.h"

template <class T> std::vector<T> download(const thrust::device_vector<T> &values) {
    std::vector<T> copy(values.size());
    thrust::copy(values.begin(), values.end(), copy.begin());
    return copy;
}

struct ByLastDigit {
    __host__ __device__ bool operator()(int a, int b) const {
        return a % 10 < b % 10;
    }
};

struct IsOdd {
    __host__ __device__ bool operator()(int value) const {
        return value % 2;
    }
};

void test(int count) {
    std::vector<int> host = scattered(count, 5000);
    thrust::device_vector<int> device = host, sums(count);
    EXPECT(thrust::reduce(device.begin(), device.end()) ==
           std::accumulate(host.begin(), host.end(), 0));

    std::vector<int> expected(count);
    std::partial_sum(host.begin(), host.end(), expected.begin());
    thrust::inclusive_scan(device.begin(), device.end(), sums.begin());
    EXPECT(download(sums) == expected);

    // With a comparison it is a merge sort, and without one a radix sort.
    std::stable_sort(host.begin(), host.end(), ByLastDigit());
    thrust::stable_sort(device.begin(), device.end(), ByLastDigit());
    EXPECT(download(device) == host);
    std::sort(host.begin(), host.end());
    thrust::sort(device.begin(), device.end());
    EXPECT(download(device) == host);

    // These work in place, so a block writes what an earlier one has read.
    host.erase(std::unique(host.begin(), host.end()), host.end());
    device.erase(thrust::unique(device.begin(), device.end()), device.end());
    EXPECT(download(device) == host);
    host.erase(std::remove_if(host.begin(), host.end(), IsOdd()), host.end());
    device.erase(thrust::remove_if(device.begin(), device.end(), IsOdd()), device.end());
    EXPECT(download(device) == host);
}

int main() {
    for (int count : {1, 1000, 100003})
        test(count);
    return 0;
}
