#include "kernels/elements.cuh"

KERNEL count_range(const RangeParams params) {
    for (int64_t i = grid_thread(); i < params.count; i += grid_threads()) {
        if (holds_reals(params.output))
            store_real(params.output, i,
                       load_real(params.start, 0) + (float)i * load_real(params.step, 0));
        else
            store_integer(params.output, i,
                          wrapping_add(load_integer(params.start, 0),
                                       wrapping_multiply(i, load_integer(params.step, 0))));
    }
}
