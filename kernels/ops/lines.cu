#include "kernels/elements.cuh"

DEVICE int64_t line_offset(const LineParams *params, int64_t line, int64_t position) {
    return line_start(line, params->length, params->inner) + position * params->inner;
}

/* A key by which the element that should come first is the least. */
DEVICE int64_t sort_key(const LineParams *params, int64_t line, int64_t position) {
    int64_t order = load_order(params->input, line_offset(params, line, position));
    return params->descends ? ~order : order;
}

KERNEL find_extremes(const LineParams params) {
    for (int64_t line = grid_thread(); line < params.lines; line += grid_threads()) {
        int64_t best = 0;
        int64_t least = sort_key(&params, line, 0);
        for (int64_t k = 1; k < params.length; k++) {
            int64_t key = sort_key(&params, line, k);
            if (key < least || (key == least && params.reversed)) {
                least = key;
                best = k;
            }
        }
        if (!params.marks)
            store_integer(params.output, line, best);
        for (int64_t k = 0; params.marks && k < params.length; k++)
            store_real(params.output, line_offset(&params, line, k), k == best ? 1 : 0);
    }
}

KERNEL sum_running(const LineParams params) {
    for (int64_t line = grid_thread(); line < params.lines; line += grid_threads()) {
        float real_sum = 0;
        int64_t integer_sum = 0;
        for (int64_t k = 0; k < params.length; k++) {
            int64_t at = line_offset(&params, line, params.reversed ? params.length - 1 - k : k);
            if (holds_reals(params.input)) {
                float next = real_sum + load_real(params.input, at);
                store_real(params.output, at, params.exclusive ? real_sum : next);
                real_sum = next;
            } else {
                int64_t next = wrapping_add(integer_sum, load_integer(params.input, at));
                store_integer(params.output, at, params.exclusive ? integer_sum : next);
                integer_sum = next;
            }
        }
    }
}

DEVICE int64_t sorted_position(const SortParams *params, int64_t line, int64_t place) {
    return params->order.address ? load_integer(params->order, line * params->line.length + place)
                                 : place;
}

/* Each element finds its own place, by a binary search of the run that its own is merged with.
 * Equal elements keep their order. */
KERNEL merge_runs(const SortParams params) {
    int64_t length = params.line.length;
    for (int64_t i = grid_thread(); i < params.line.lines * length; i += grid_threads()) {
        int64_t line = i / length;
        int64_t place = i % length;
        int64_t position = sorted_position(&params, line, place);
        int64_t key = sort_key(&params.line, line, position);
        int64_t pair = place - place % (2 * params.run);
        bool in_second = place - pair >= params.run;
        int64_t other = in_second ? pair : pair + params.run;
        int64_t low = other;
        for (int64_t high = other + params.run < length ? other + params.run : length;
             low < high;) {
            int64_t middle = (low + high) / 2;
            int64_t rival = sort_key(&params.line, line, sorted_position(&params, line, middle));
            if (rival < key || (rival == key && in_second))
                low = middle + 1;
            else
                high = middle;
        }
        store_integer(params.merged, line * length + pair + place % params.run + low - other,
                      position);
    }
}

KERNEL take_sorted(const SortParams params) {
    for (int64_t i = grid_thread(); i < params.line.lines * params.taken; i += grid_threads()) {
        int64_t line = i / params.taken;
        int64_t position = sorted_position(&params, line, i % params.taken);
        int64_t at = line_start(line, params.taken, params.line.inner) +
                     i % params.taken * params.line.inner;
        store_integer(params.line.output, at,
                      load_integer(params.line.input, line_offset(&params.line, line, position)));
        store_integer(params.positions, at, position);
    }
}
