#include <string.h>

#include "gpu/check/shadow.h"
#include "kernels/block_reduce.cuh"
#include "tests/unit/support.h"

static bool run(SimKernel kernel, unsigned blocks, unsigned threads, void *results,
                Status *status) {
    return sim_run_grid(kernel, &(Launch){0, {blocks, 1, 1}, {threads, 1, 1}, results, "tested"},
                        status);
}

KERNEL sum_thread_numbers(const void *results) {
    ((float *)results)[grid_thread()] = block_reduce(COMBINE_SUM, (float)grid_thread());
}

static void shuffles_and_barriers_sum_a_block(void **state) {
    (void)state;
    static float results[2 * MAX_BLOCK_THREADS];
    for (unsigned threads = WARP_THREADS; threads <= MAX_BLOCK_THREADS; threads *= 2) {
        Status status;
        assert_succeeds(run(sum_thread_numbers, 2, threads, results, &status), status);
        for (unsigned i = 0; i < 2 * threads; i++)
            assert_int_equal((unsigned)results[i],
                             threads * (threads - 1) / 2 + i / threads * threads * threads);
    }
}

KERNEL read_before_writing(const void *results) {
    SHARED(float, cell, [1]);
    ((float *)results)[blockIdx.x] = cell[0];
    cell[0] = 1;
}

static void each_block_finds_shared_memory_poisoned(void **state) {
    (void)state;
    float results[2] = {0};
    Status status;
    assert_succeeds(run(read_before_writing, 2, 1, results, &status), status);
    assert_true(isnan(results[0]) && isnan(results[1]));
}

KERNEL return_early(const void *results) {
    (void)results;
    if (threadIdx.x < 40)
        __syncthreads();
}

KERNEL wait_apart(const void *results) {
    (void)results;
    if (threadIdx.x % 2 == 0)
        __syncthreads();
    if (threadIdx.x % 2 == 1)
        __syncthreads();
}

static void a_divergent_barrier_is_unsafe_and_leaves_no_trace(void **state) {
    (void)state;
    const SimKernel kernels[] = {return_early, wait_apart};
    float results[64];
    for (size_t i = 0; i < COUNT_OF(kernels); i++) {
        Status status;
        assert_false(run(kernels[i], 1, 64, results, &status));
        assert_int_equal(status.code, STATUS_UNSAFE);
        assert_non_null(strstr(status.message, "divergent barrier"));
        assert_non_null(strstr(status.message, __FILE__));
        assert_succeeds(run(sum_thread_numbers, 1, 64, results, &status), status);
        assert_int_equal((int)results[63], 2016);
    }
}

static void a_launch_past_the_limits_is_unsafe(void **state) {
    (void)state;
    Status status;
    assert_false(run(return_early, 1, MAX_BLOCK_THREADS + 1, NULL, &status));
    assert_non_null(strstr(status.message, "illegal launch"));
    assert_false(run(return_early, 0, 1, NULL, &status));
    assert_int_equal(status.code, STATUS_UNSAFE);
}

static void assert_narrows_as_the_reference(float value) {
    assert_int_equal(half_narrow(value), half_from_double(value));
}

static void float16_converts_as_in_the_reference_at_every_value_and_tie(void **state) {
    (void)state;
    for (unsigned bits = 0; bits <= UINT16_MAX; bits++) {
        float value = half_widen((uint16_t)bits);
        assert_true(isnan(value) ? isnan(half_to_double((uint16_t)bits))
                                 : value == half_to_double((uint16_t)bits));
        float next = half_widen((uint16_t)(bits + 1));
        float tie = (value + (isinf(next) ? copysignf(0x1p16F, next) : next)) / 2;
        assert_narrows_as_the_reference(value);
        assert_narrows_as_the_reference(tie);
        assert_narrows_as_the_reference(nextafterf(tie, 0));
        assert_narrows_as_the_reference(nextafterf(tie, 2 * tie));
    }
}

/* Whether two threads of different warps race if they store one value from these lines. */
static bool same_stores_race(Tolerance tolerance, const char *line, const char *other_line) {
    const uint32_t value = 7;
    Region *region = region_allocate(MEMORY_DEVICE, sizeof value);
    LaunchCheck launch = {work_start(timeline_of_host(), "tested", 1), .tolerance = tolerance};
    BlockOrder block = {0};
    order_start(&block, &launch, NULL, 0, 64);
    shadow_access(&block, region, 0, sizeof value,
                  access_now(&block, 0, 2, ACCESS_WRITES, site_named(line)), &value);
    shadow_access(&block, region, 0, sizeof value,
                  access_now(&block, 32, 2, ACCESS_WRITES, site_named(other_line)), &value);
    bool races = launch.found.count > 0;
    arena_free(&launch.arena);
    order_free(&block);
    region_free(region);
    return races;
}

static void only_our_own_kernels_may_not_store_one_value_twice(void **state) {
    (void)state;
    assert_true(same_stores_race(TOLERATES_NOTHING, "a.cu:1", "a.cu:1"));
    assert_false(same_stores_race(TOLERATES_SAME_STORE, "a.cu:1", "a.cu:1"));
    assert_true(same_stores_race(TOLERATES_SAME_STORE, "a.cu:1", "a.cu:2"));
    assert_false(same_stores_race(TOLERATES_IDIOMS, "a.cu:1", "a.cu:2"));
}

int test_simulator(void) {
    const struct CMUnitTest simulator[] = {
        cmocka_unit_test(shuffles_and_barriers_sum_a_block),
        cmocka_unit_test(each_block_finds_shared_memory_poisoned),
        cmocka_unit_test(a_divergent_barrier_is_unsafe_and_leaves_no_trace),
        cmocka_unit_test(only_our_own_kernels_may_not_store_one_value_twice),
        cmocka_unit_test(a_launch_past_the_limits_is_unsafe),
        cmocka_unit_test(float16_converts_as_in_the_reference_at_every_value_and_tie),
    };
    return cmocka_run_group_tests(simulator, NULL, NULL);
}
