// What the test programs share. Each builds alone, with -DFLAWED=1 for its flawed form.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <vector>

#ifndef FLAWED
#define FLAWED 0
#endif

// Not 1 or 3, which are the exit codes of `opsieve sanitize` itself.
constexpr int WRONG_RESULT = 10;
constexpr unsigned ALL_LANES = 0xffffffff;

#define EXPECT(condition) expect_at(condition, #condition, __FILE__, __LINE__)
#define CHECK(call) check_at(call, __FILE__, __LINE__)

inline void expect_at(bool holds, const char *condition, const char *file, int line) {
    if (!holds) {
        std::printf("%s:%d: expected %s\n", file, line, condition);
        std::exit(WRONG_RESULT);
    }
}

inline void check_at(cudaError_t error, const char *file, int line) {
    if (error != cudaSuccess) {
        std::printf("%s:%d: %s\n", file, line, cudaGetErrorName(error));
        std::exit(WRONG_RESULT);
    }
}

template <class T> struct DeviceArray {
    T *data;
    size_t count;

    explicit DeviceArray(size_t count) : count(count) {
        CHECK(cudaMalloc(&data, count * sizeof(T)));
    }

    DeviceArray(const std::vector<T> &values) : DeviceArray(values.size()) {
        CHECK(cudaMemcpy(data, values.data(), count * sizeof(T), cudaMemcpyHostToDevice));
    }

    DeviceArray(const DeviceArray &) = delete;

    ~DeviceArray() {
        cudaFree(data);
    }

    operator T *() const {
        return data;
    }

    std::vector<T> download() const {
        std::vector<T> values(count);
        CHECK(cudaGetLastError());
        CHECK(cudaMemcpy(values.data(), data, count * sizeof(T), cudaMemcpyDeviceToHost));
        return values;
    }
};

template <class T = int, class Formula> std::vector<T> tabulate(int count, Formula formula) {
    std::vector<T> values(count);
    for (int i = 0; i < count; i++)
        values[i] = T(formula(i));
    return values;
}

template <class T = int> std::vector<T> zeros(int count) {
    return std::vector<T>(count);
}

// 0, 1, 2 and so on.
template <class T = int> std::vector<T> counting(int count) {
    return tabulate<T>(count, [](int i) { return i; });
}

// Values below `limit` in no order, the same on each run.
template <class T = int> std::vector<T> scattered(int count, unsigned limit) {
    return tabulate<T>(count, [=](unsigned i) {
        unsigned mixed = (i + 1) * 2654435761u;
        return (mixed ^ mixed >> 15) * 2246822519u / 16 % limit;
    });
}

// The sum of first, first + 1 and so on, with `count` terms.
constexpr int sum_from(int first, int count) {
    return first * count + count * (count - 1) / 2;
}

template <class T, class Formula> void expect_each(const std::vector<T> &values, Formula formula) {
    for (int i = 0; i < int(values.size()); i++) {
        if (!(values[i] == T(formula(i)))) {
            std::printf("element %d is %.17g, not %.17g\n", i, double(values[i]),
                        double(T(formula(i))));
            std::exit(WRONG_RESULT);
        }
    }
}

template <class T, class Formula> void expect_each(const DeviceArray<T> &array, Formula formula) {
    expect_each(array.download(), formula);
}

template <class T> void expect_equal(const DeviceArray<T> &array, const std::vector<T> &expected) {
    EXPECT(array.count == expected.size());
    expect_each(array, [&](int i) { return expected[i]; });
}

__device__ inline int grid_thread() {
    return blockIdx.x * blockDim.x + threadIdx.x;
}
