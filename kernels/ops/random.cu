#include "kernels/elements.cuh"

/* Philox 2x32 with ten rounds: any element can be drawn without those before it. */
DEVICE uint64_t philox(uint64_t counter, uint64_t key) {
    uint32_t low = (uint32_t)counter;
    uint32_t high = (uint32_t)(counter >> 32 ^ key >> 32);
    for (uint32_t round = 0; round < 10; round++) {
        uint64_t product = (uint64_t)low * 0xd256d193U;
        low = (uint32_t)(product >> 32) ^ high ^ ((uint32_t)key + round * 0x9e3779b9U);
        high = (uint32_t)product;
    }
    return (uint64_t)high << 32 | low;
}

/* Above 0 and below 1. */
DEVICE float to_share(uint64_t bits) {
    return ((float)(bits & 0x7fffff) + 0.5F) * 0x1p-23F;
}

DEVICE int64_t draw_class(const RandomParams *params, int64_t row, float share) {
    float peak = -INFINITY;
    float total = 0;
    for (int64_t k = row; k < row + params->classes; k++)
        peak = fmaxf(peak, load_real(params->input, k));
    for (int64_t k = row; k < row + params->classes; k++)
        total += expf(load_real(params->input, k) - peak);
    int64_t drawn = 0;
    float passed = 0;
    for (int64_t k = 0; k < params->classes && passed <= share * total; k++) {
        float weight = expf(load_real(params->input, row + k) - peak);
        drawn = weight > 0 ? k : drawn;
        passed += weight;
    }
    return drawn;
}

KERNEL draw_elements(const RandomParams params) {
    for (int64_t i = grid_thread(); i < params.count; i += grid_threads()) {
        uint64_t bits = philox((uint64_t)i, params.key);
        float share = to_share(bits);
        if (params.law == LAW_MULTINOMIAL)
            store_integer(params.output, i,
                          draw_class(&params, i / params.samples * params.classes, share));
        else if (params.law == LAW_BERNOULLI)
            store_number(params.output, i, share < load_real(params.input, i) ? 1 : 0);
        else if (params.law == LAW_UNIFORM)
            store_real(params.output, i, params.first + share * (params.second - params.first));
        else
            store_real(params.output, i,
                       params.first + params.second * sqrtf(-2 * logf(share)) *
                                          cosf(6.2831853F * to_share(bits >> 32)));
    }
}
