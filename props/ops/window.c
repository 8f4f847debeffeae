/* A pool's result comes from its window. */
#include "graph/ops/window.h"
#include "props/checks.h"

#include <math.h>

typedef struct {
    WindowForm form;
    const BallTensor *input;
    int64_t input_plane;
    int64_t output_plane;
    Candidates window;
} Pool;

static bool open_pool(const Trial *trial, const SeenValue *seen, Pool *pool) {
    *pool = (Pool){.input = evaluation_input(seen->evaluation, seen->producer, 0)};
    if (!window_form(&seen->evaluation->inference, seen->producer, &pool->form))
        return false;
    pool->input_plane = shape_span(&pool->input->shape, 2, pool->input->shape.rank);
    pool->output_plane = shape_span(&pool->form.output, 2, pool->form.output.rank);
    pool->window = (Candidates){pool->input, ARENA_NEW(trial->arena, int64_t, pool->input_plane)};
    return true;
}

/* Adds the elements of the input that a window covers, from `axis` on. */
static void list_window(Pool *pool, int axis, int64_t position, int64_t positions, int64_t offset) {
    if (axis == pool->form.spatial_rank) {
        pool->window.elements[pool->window.count++] = offset;
        return;
    }
    const WindowAxis *along = &pool->form.axes[axis];
    positions /= along->output;
    int64_t start = position / positions * along->stride - along->pad_before;
    for (int64_t k = start < 0 ? (along->dilation - 1 - start) / along->dilation : 0;
         k < along->kernel && start + k * along->dilation < along->input; k++)
        list_window(pool, axis + 1, position % positions, positions,
                    offset * along->input + start + k * along->dilation);
}

/* Returns false if the window is empty, or may hold a NaN. */
static bool find_window(Pool *pool, int64_t element) {
    pool->window.count = 0;
    list_window(pool, 0, element % pool->output_plane, pool->output_plane,
                element / pool->output_plane);
    return candidates_are_ordered(&pool->window);
}

static bool spans(const Pool *pool, const SeenValue *seen, int64_t element) {
    double low = pool->form.counts_padding ? 0 : INFINITY;
    double high = -low;
    for (int64_t k = 0; k < pool->window.count; k++) {
        Ball x = pool->input->balls[pool->window.elements[k]];
        low = fmin(low, x.value - x.radius);
        high = fmax(high, x.value + x.radius);
    }
    double value = tensor_real(&seen->actual, element);
    double slack = seen->expected->balls[element].radius;
    return !(value < low - slack || value > high + slack);
}

bool pool_window_holds(const Trial *trial, const SeenValue *seen, Breach *breach) {
    bool picks = is_result_of(seen, OP_MAX_POOL) || is_result_of(seen, OP_GLOBAL_MAX_POOL);
    Pool pool;
    if ((!picks && !is_result_of(seen, OP_AVERAGE_POOL) &&
         !is_result_of(seen, OP_GLOBAL_AVERAGE_POOL)) ||
        !open_pool(trial, seen, &pool))
        return true;
    for (int64_t i = 0, count = tensor_count(&seen->actual); i < count; i++)
        if (is_suspect(trial, seen, i) && find_window(&pool, i) &&
            !(picks ? candidates_include(&pool.window, &seen->actual, i) : spans(&pool, seen, i)))
            return BREACH(breach, "%s, %s its window; expected %s", actual_text(seen, i).text,
                          picks ? "which is no element of" : "outside the range of",
                          expected_text(seen, i).text);
    return true;
}

static int64_t row_major_index(const Pool *pool, int64_t index) {
    if (!pool->form.column_major || index < 0)
        return index;
    int64_t offset = index / pool->input_plane;
    for (int axis = 0; axis < pool->form.spatial_rank; index /= pool->form.axes[axis++].input)
        offset = offset * pool->form.axes[axis].input + index % pool->form.axes[axis].input;
    return offset;
}

bool pool_indices_hold(const Trial *trial, const SeenValue *seen, Breach *breach) {
    Pool pool;
    if (!open_pool(trial, seen, &pool))
        return true;
    for (int64_t i = 0, count = tensor_count(&seen->actual); i < count; i++)
        if (is_suspect(trial, seen, i) && find_window(&pool, i) &&
            !candidate_may_win(&pool.window,
                               row_major_index(&pool, tensor_integer(&seen->actual, i)), GREATEST))
            return BREACH(breach, "%s, which is not the index of a greatest element of its window",
                          actual_text(seen, i).text);
    return true;
}
