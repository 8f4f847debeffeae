/* Undoes the operators that only move elements, to see the values behind an output. */
#include "graph/ops/layout.h"
#include "graph/ops/region.h"
#include "props/checks.h"

typedef struct {
    const Trial *trial;
    const Node **producers;
    Sightings *sightings;
    bool *seen; /* by ValueId, so that a lattice of Concats is walked once */
} Search;

/* `actual` has the elements of the value `id` in order, whatever its shape says. */
static void sight(const Search *search, const Sighting *from, ValueId id, Tensor actual) {
    if (search->seen[id] || !search->producers[id])
        return;
    search->seen[id] = true;
    Sighting sighting = *from;
    sighting.name = model_value(&search->trial->subject->model, id)->name;
    sighting.producer = search->producers[id];
    sighting.position = 0;
    while (node_output(sighting.producer, sighting.position) != id)
        sighting.position++;
    sighting.expected = evaluation_value(from->evaluation, id);
    sighting.actual = actual;
    sighting.actual.shape = sighting.expected->shape;
    LIST_PUSH(search->trial->arena, *search->sightings, sighting);
}

static void undo_nothing(const Search *search, const Sighting *result) {
    sight(search, result, node_input(result->producer, 0), result->actual);
}

/* The result's elements, in order, are those that `walk` visits in the input, each once. */
static void undo_permutation(const Search *search, const Sighting *result, Walk walk) {
    const Shape *shape = &evaluation_input(result->evaluation, result->producer, 0)->shape;
    Tensor input = tensor_new(search->trial->arena, result->actual.dtype, shape);
    int64_t count = tensor_count(&input);
    for (int64_t i = 0; i < count; i++, walk_next(&walk))
        tensor_copy_element(&input, walk.offset[0], &result->actual, i);
    sight(search, result, node_input(result->producer, 0), input);
}

static void undo_transpose(const Search *search, const Sighting *result) {
    int permutation[MAX_RANK];
    if (!transpose_permutation(&result->evaluation->inference, result->producer, permutation))
        return;
    Walk walk = {.shape = result->actual.shape};
    permuted_strides(&evaluation_input(result->evaluation, result->producer, 0)->shape, permutation,
                     walk.strides[0]);
    undo_permutation(search, result, walk);
}

static void undo_blocks(const Search *search, const Sighting *result) {
    StridedForm form;
    if (blocks_form(&result->evaluation->inference, result->producer, &form))
        undo_permutation(search, result, walk_strided(&form.view, form.strides));
}

static void undo_concat(const Search *search, const Sighting *result) {
    int axis = concat_axis(result->producer, result->actual.shape.rank);
    int64_t first = 0;
    LIST_EACH (id, result->producer->inputs) {
        int64_t length = evaluation_value(result->evaluation, *id)->shape.dims[axis];
        sight(search, result, *id,
              tensor_slice(search->trial->arena, &result->actual, axis, first, length));
        first += length;
    }
}

static void undo_if(const Search *search, const Sighting *result) {
    const Graph *taken = evaluation_branch(result->evaluation, result->producer);
    sight(search, result, taken->outputs.items[result->position], result->actual);
}

static void (*const undoers[OP_COUNT])(const Search *search, const Sighting *result) = {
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

void sight_behind(const Trial *trial, const Node **producers, const Sighting *output,
                  Sightings *sightings) {
    if (!output->producer || !undoers[output->producer->op])
        return;
    Search search = {trial, producers, sightings,
                     ARENA_NEW(trial->arena, bool, trial->subject->model.values.count)};
    size_t next = sightings->count;
    for (Sighting result = *output;; result = sightings->items[next++]) {
        if (undoers[result.producer->op])
            undoers[result.producer->op](&search, &result);
        if (next == sightings->count)
            return;
    }
}
