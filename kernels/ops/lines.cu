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

DEVICE float add_logarithms(float left, float right) {
    float peak = greater_of(left, right);
    return isinf(peak) ? peak : peak + log1pf(expf(-fabsf(left - right)));
}

KERNEL sum_running(const LineParams params) {
    bool multiplies = params.running.combine == COMBINE_PRODUCT;
    bool logarithmic = params.running.finish == FINISH_LOG_OF_EXP;
    for (int64_t line = grid_thread(); line < params.lines; line += grid_threads()) {
        float real = logarithmic ? -INFINITY : multiplies ? 1 : 0;
        int64_t whole = multiplies;
        for (int64_t k = 0; k < params.length; k++) {
            int64_t at = line_offset(&params, line, params.reversed ? params.length - 1 - k : k);
            if (holds_reals(params.input)) {
                float x = load_real(params.input, at);
                float next = logarithmic  ? add_logarithms(real, x)
                             : multiplies ? real * x
                                          : real + x;
                store_real(params.output, at, params.exclusive ? real : next);
                real = next;
            } else {
                int64_t x = load_integer(params.input, at);
                int64_t next = multiplies ? wrapping_multiply(whole, x) : wrapping_add(whole, x);
                store_integer(params.output, at, params.exclusive ? whole : next);
                whole = next;
            }
        }
    }
}

/* Below 0 if the first position should come before the second, and 0 for a tie. */
DEVICE int compare_positions(const SortParams *params, int64_t line, int64_t first,
                             int64_t second) {
    for (int64_t k = line * params->key_lines; k < (line + 1) * params->key_lines; k++) {
        int64_t left = sort_key(&params->line, k, first);
        int64_t right = sort_key(&params->line, k, second);
        if (left != right)
            return left < right ? -1 : 1;
    }
    return 0;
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

        int64_t pair = place - place % (2 * params.run);
        bool in_second = place - pair >= params.run;
        int64_t other = in_second ? pair : pair + params.run;
        int64_t low = other;
        for (int64_t high = other + params.run < length ? other + params.run : length;
             low < high;) {
            int64_t middle = (low + high) / 2;
            int order =
                compare_positions(&params, line, sorted_position(&params, line, middle), position);
            if (order < 0 || (order == 0 && in_second))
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

/* One thread. The sort is stable, so a group's first position is its first occurrence. */
KERNEL group_sorted(const UniqueParams params) {
    int64_t length = params.sort.line.length;
    if (grid_thread() > 0)
        return;
    int64_t groups = 0;
    for (int64_t place = 0; place < length; place++) {
        int64_t position = sorted_position(&params.sort, 0, place);
        groups += place == 0 ||
                  compare_positions(&params.sort, 0, sorted_position(&params.sort, 0, place - 1),
                                    position) != 0;
        store_integer(params.inverse, position, groups - 1);
        store_integer(params.renumbered, groups - 1, -1);
    }
    for (int64_t position = 0, seen = 0; position < length; position++) {
        int64_t group = load_integer(params.inverse, position);
        int64_t number = load_integer(params.renumbered, group);
        if (number < 0) {
            number = params.keeps_order ? seen++ : group;
            store_integer(params.renumbered, group, number);
            store_integer(params.firsts, number, position);
            store_integer(params.counts, number, 0);
        }
        store_integer(params.inverse, position, number);
        store_integer(params.counts, number, load_integer(params.counts, number) + 1);
    }
    store_integer(params.found, 0, groups);
}
