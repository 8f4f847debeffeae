#include "kernels/elements.cuh"

KERNEL sum_products(const EinsumParams params) {
    bool reals = holds_reals(params.output);
    for (int64_t i = grid_thread(); i < params.count; i += grid_threads()) {
        int64_t starts[MOST_FACTORS] = {0};
        for (int k = 0; k < params.factor_count; k++)
            starts[k] = layout_offset(&params.factors[k].layout, i);
        /* A lone -0 then stays one. */
        float real_sum = params.terms > 0 ? -0.0F : 0;
        int64_t integer_sum = 0;
        for (int64_t term = 0; term < params.terms; term++) {
            float real = 1;
            int64_t integer = 1;
            for (int k = 0; k < params.factor_count; k++) {
                int64_t at = starts[k] + layout_offset(&params.summed[k], term);
                if (reals)
                    real *= load_real(params.factors[k].array, at);
                else
                    integer = wrapping_multiply(integer, load_integer(params.factors[k].array, at));
            }
            real_sum += real;
            integer_sum = wrapping_add(integer_sum, integer);
        }
        if (reals)
            store_real(params.output, i, real_sum);
        else
            store_integer(params.output, i, integer_sum);
    }
}
