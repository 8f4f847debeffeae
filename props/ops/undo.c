/* Undoes the operators that only move elements, to see the values behind an output. */
#include "graph/ops/layout.h"
#include "graph/ops/region.h"
#include "props/checks.h"

typedef struct {
    const Trial *trial;
    const Node **producers;
    SeenValues *values;
    bool *visited; /* by ValueId, so that a lattice of Concats is walked once */
} Search;

/* `actual` has the elements of the value `id` in order, whatever its shape says. */
static void see(const Search *search, const SeenValue *from, ValueId id, Tensor actual) {
    if (search->visited[id] || !search->producers[id])
        return;
    search->visited[id] = true;
    SeenValue seen = *from;
    seen.name = model_value(&search->trial->subject->model, id)->name;
    seen.producer = search->producers[id];
    seen.position = 0;
    while (node_output(seen.producer, seen.position) != id)
        seen.position++;
    seen.expected = evaluation_value(from->evaluation, id);
    seen.actual = actual;
    seen.actual.shape = seen.expected->shape;
    LIST_PUSH(search->trial->arena, *search->values, seen);
}

static void undo_nothing(const Search *search, const SeenValue *result) {
    see(search, result, node_input(result->producer, 0), result->actual);
}

/* The result's elements, in order, are those that `walk` visits in the input, each once. */
static void undo_permutation(const Search *search, const SeenValue *result, Walk walk) {
    const Shape *shape = &evaluation_input(result->evaluation, result->producer, 0)->shape;
    Tensor input = tensor_new(search->trial->arena, result->actual.dtype, shape);
    int64_t count = tensor_count(&input);
    for (int64_t i = 0; i < count; i++, walk_next(&walk))
        tensor_copy_element(&input, walk.offset[0], &result->actual, i);
    see(search, result, node_input(result->producer, 0), input);
}

static void undo_transpose(const Search *search, const SeenValue *result) {
    int permutation[MAX_RANK];
    if (!transpose_permutation(&result->evaluation->inference, result->producer, permutation))
        return;
    Walk walk = {.shape = result->actual.shape};
    permuted_strides(&evaluation_input(result->evaluation, result->producer, 0)->shape, permutation,
                     walk.strides[0]);
    undo_permutation(search, result, walk);
}

static void undo_blocks(const Search *search, const SeenValue *result) {
    StridedForm form;
    if (blocks_form(&result->evaluation->inference, result->producer, &form))
        undo_permutation(search, result, walk_strided(&form.view, form.strides));
}

static void undo_concat(const Search *search, const SeenValue *result) {
    int axis = concat_axis(result->producer, result->actual.shape.rank);
    int64_t first = 0;
    LIST_EACH (id, result->producer->inputs) {
        int64_t length = evaluation_value(result->evaluation, *id)->shape.dims[axis];
        see(search, result, *id,
            tensor_slice(search->trial->arena, &result->actual, axis, first, length));
        first += length;
    }
}

static void undo_if(const Search *search, const SeenValue *result) {
    const Graph *taken = evaluation_branch(result->evaluation, result->producer);
    see(search, result, taken->outputs.items[result->position], result->actual);
}

static void (*const undoers[OP_COUNT])(const Search *search, const SeenValue *result) = {
    [OP_IDENTITY] = undo_nothing,
    [OP_RESHAPE] = undo_nothing,
    [OP_TRANSPOSE] = undo_transpose,
    [OP_CONCAT] = undo_concat,
    [OP_IF] = undo_if,
    [OP_FLATTEN] = undo_nothing,
    [OP_SQUEEZE] = undo_nothing,
    [OP_UNSQUEEZE] = undo_nothing,
    [OP_DEPTH_TO_SPACE] = undo_blocks,
    [OP_SPACE_TO_DEPTH] = undo_blocks,
};

void see_behind(const Trial *trial, const Node **producers, const SeenValue *output,
                SeenValues *values) {
    if (!output->producer || !undoers[output->producer->op])
        return;
    Search search = {trial, producers, values,
                     ARENA_NEW(trial->arena, bool, trial->subject->model.values.count)};
    size_t next = values->count;
    for (SeenValue result = *output;; result = values->items[next++]) {
        if (undoers[result.producer->op])
            undoers[result.producer->op](&search, &result);
        if (next == values->count)
            return;
    }
}
