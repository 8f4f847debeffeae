#include "kernels/ops/integers.cuh"

/* The launcher has seen that every index is in range. */
DEVICE int64_t indexed_offset(const IndexParams *params, int64_t element) {
    int64_t offset = layout_offset(&params->base, element);
    int64_t tuple = layout_offset(&params->indices.layout, element);
    for (int k = 0; k < params->depth; k++) {
        int64_t index = load_integer(params->indices.array, tuple + k);
        offset += (index < 0 ? index + params->extents[k] : index) * params->strides[k];
    }
    return offset;
}

KERNEL gather_elements(const IndexParams params) {
    for (int64_t i = grid_thread(); i < params.count; i += grid_threads())
        store_integer(params.listed, i, load_integer(params.data, indexed_offset(&params, i)));
}

DEVICE void scatter_element(const IndexParams *params, int64_t element) {
    int64_t at = indexed_offset(params, element);
    if (params->terms.address)
        store_integer(params->terms, at, load_integer(params->terms, at) + 1);
    if (params->merge == FUNCTION_NONE)
        store_integer(params->data, at, load_integer(params->listed, element));
    else if (holds_reals(params->data))
        store_real(params->data, at,
                   calculate(params->merge, 0, 0, load_real(params->data, at),
                             load_real(params->listed, element)));
    else
        store_integer(params->data, at,
                      calculate_integer(params->merge, 0, 0, load_integer(params->data, at),
                                        load_integer(params->listed, element)));
}

/* A thread takes all the updates that could meet, in order, so it needs no atomics. */
KERNEL scatter_lines(const IndexParams params) {
    for (int64_t line = grid_thread(); line < params.count / params.length; line += grid_threads())
        for (int64_t k = 0; k < params.length; k++)
            scatter_element(&params,
                            line_start(line, params.length, params.inner) + k * params.inner);
}

/* Divides the output by the input, in place. Integers round down. */
KERNEL divide_by_terms(const ConvertParams params) {
    for (int64_t i = grid_thread(); i < params.count; i += grid_threads()) {
        int64_t terms = load_integer(params.input, i);
        int64_t sum = load_integer(params.output, i);
        if (holds_reals(params.output))
            store_real(params.output, i, load_real(params.output, i) / (float)terms);
        else
            store_integer(params.output, i, sum / terms - (sum % terms < 0));
    }
}

KERNEL mark_one_hot(const OneHotParams params) {
    for (int64_t i = grid_thread(); i < params.count; i += grid_threads()) {
        int64_t at = i / (params.depth * params.inner) * params.inner + i % params.inner;
        int64_t index = holds_reals(params.indices) ? __float2ll_rz(load_real(params.indices, at))
                                                    : load_integer(params.indices, at);
        int64_t position = i / params.inner % params.depth;
        store_integer(
            params.output, i,
            load_integer(params.values, index == position || (params.counts_from_end &&
                                                              index == position - params.depth)));
    }
}

/* One block. Each thread counts its own stretch, and then writes after the threads before it. */
KERNEL list_non_zero(const NonZeroParams params) {
    SHARED(int64_t, counts, [LISTING_THREADS]);
    int64_t first = params.count * threadIdx.x / LISTING_THREADS;
    int64_t end = params.count * (threadIdx.x + 1) / LISTING_THREADS;
    int64_t own = 0;
    for (int64_t i = first; i < end; i++)
        own += load_order(params.input, i) != 0;
    counts[threadIdx.x] = own;
    __syncthreads();
    int64_t place = 0;
    for (unsigned thread = 0; own > 0 && thread < threadIdx.x; thread++)
        place += counts[thread];
    for (int64_t i = first; i < end; i++) {
        if (load_order(params.input, i) == 0)
            continue;
        int64_t rest = i;
        for (int axis = params.rank - 1; axis >= 0; axis--) {
            store_integer(params.output, axis * params.found + place, rest % params.extents[axis]);
            rest /= params.extents[axis];
        }
        place++;
    }
}
