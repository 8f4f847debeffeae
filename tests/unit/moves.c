#include "tests/unit/moves.h"

#include <string.h>

#include "graph/ops.h"

struct Mover {
    Draft *draft;
    OpKind op;
    ValueId square;
    DType dtype;
};

static bool toss(const Mover *mover) {
    return random_below(&mover->draft->random, 2);
}

/* Some come from a sum, so that unlike origins meet. */
static ValueId zeros(const Mover *mover) {
    ValueId constant = draft_filled(mover->draft, mover->dtype, SQUARE, 0);
    return toss(mover) && dtype_is_float(mover->dtype)
               ? NODE(mover->draft, OP_MATMUL, constant, constant)
               : constant;
}

static ValueId random_integers(const Mover *mover, DType dtype, Shape shape, int bound) {
    float numbers[2 * ELEMENTS];
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        numbers[i] = (float)random_below(&mover->draft->random, bound);
    return draft_numbers(mover->draft, dtype, shape, numbers, true);
}

static ValueId first_rows(Draft *draft, ValueId value, int64_t count) {
    return NODE(draft, OP_SLICE, value, INTEGERS(draft, 0), INTEGERS(draft, count));
}

static ValueId first_elements(const Mover *mover, int64_t count) {
    return first_rows(mover->draft, draft_reshape(mover->draft, mover->square, SHAPE(-1)), count);
}

static ValueId as_image(const Mover *mover) {
    return draft_reshape(mover->draft, mover->square, SHAPE(1, 4, 4, 4));
}

static ValueId alone(Mover *mover) {
    return NODE(mover->draft, mover->op, mover->square);
}

static ValueId reshape(Mover *mover) {
    return as_image(mover);
}

static ValueId unsqueeze(Mover *mover) {
    return NODE(mover->draft, OP_UNSQUEEZE, mover->square, INTEGERS(mover->draft, 1));
}

static ValueId cast(Mover *mover) {
    ValueId result = alone(mover);
    draft_int(mover->draft, "to", mover->dtype);
    return result;
}

static ValueId cast_like(Mover *mover) {
    return NODE(mover->draft, OP_CAST_LIKE, mover->square, zeros(mover));
}

static ValueId einsum(Mover *mover) {
    ValueId result = alone(mover);
    draft_text(mover->draft, "equation", "ij->ji");
    return result;
}

static ValueId blocks(Mover *mover) {
    ValueId result = NODE(mover->draft, mover->op, as_image(mover));
    draft_int(mover->draft, "blocksize", 2);
    return result;
}

static ValueId slice(Mover *mover) {
    Draft *draft = mover->draft;
    return NODE(draft, OP_SLICE, mover->square, INTEGERS(draft, -1), INTEGERS(draft, INT32_MIN),
                INTEGERS(draft, toss(mover)), INTEGERS(draft, -1));
}

static ValueId concatenate(Draft *draft, ValueId first, ValueId second) {
    ValueId result = NODE(draft, OP_CONCAT, first, second);
    draft_int(draft, "axis", 0);
    return result;
}

static ValueId concat(Mover *mover) {
    Draft *draft = mover->draft;
    ValueId parts[] = {first_rows(draft, mover->square, SIDE - 1),
                       first_rows(draft, zeros(mover), 1)};
    bool swapped = toss(mover);
    return concatenate(draft, parts[swapped], parts[!swapped]);
}

static ValueId split(Mover *mover) {
    Draft *draft = mover->draft;
    ValueId head = NODE(draft, OP_SPLIT, mover->square, INTEGERS(draft, 3, SIDE - 3));
    ValueId tail = draft_value(draft, DTYPE_NONE);
    LIST_PUSH(draft->arena, draft_last(draft)->outputs, tail);
    return concatenate(draft, tail, head);
}

static ValueId repeat(Mover *mover) {
    Draft *draft = mover->draft;
    return NODE(draft, mover->op, first_rows(draft, mover->square, 1), INTEGERS(draft, SIDE, 1));
}

static ValueId pad(Mover *mover) {
    static const char *const modes[] = {"constant", "constant", "edge", "reflect", "wrap"};
    Draft *draft = mover->draft;
    ValueId result = NODE(draft, OP_PAD, first_rows(draft, mover->square, SIDE - 2),
                          INTEGERS(draft, 1, 0, 1, 0));
    draft_text(draft, "mode", modes[random_below(&draft->random, COUNT_OF(modes))]);
    return result;
}

static ValueId pad_with_element(Mover *mover) {
    Draft *draft = mover->draft;
    return NODE(draft, OP_PAD, first_rows(draft, zeros(mover), 1),
                INTEGERS(draft, SIDE - 1, 0, 0, 0), first_elements(mover, 1));
}

static ValueId gather(Mover *mover) {
    Shape shape = mover->op == OP_GATHER      ? SHAPE(SIDE)
                  : mover->op == OP_GATHER_ND ? SHAPE(ELEMENTS, 2)
                                              : SQUARE;
    return NODE(mover->draft, mover->op, mover->square,
                random_integers(mover, DTYPE_INT64, shape, SIDE));
}

static ValueId scatter(Mover *mover) {
    Draft *draft = mover->draft;
    ValueId parts[] = {mover->square, zeros(mover)};
    bool swapped = toss(mover);
    Shape shape = SHAPE(1, mover->op == OP_SCATTER_ND ? 1 : SIDE);
    ValueId indices = random_integers(mover, DTYPE_INT64, shape, SIDE);
    return NODE(draft, mover->op, parts[swapped], indices, first_rows(draft, parts[!swapped], 1));
}

static ValueId one_hot(Mover *mover) {
    ValueId indices = random_integers(mover, DTYPE_INT64, SHAPE(SIDE), SIDE);
    return NODE(mover->draft, OP_ONE_HOT, indices, INTEGERS(mover->draft, SIDE),
                first_elements(mover, 2));
}

static ValueId compress(Mover *mover) {
    Draft *draft = mover->draft;
    float kept[2 * ELEMENTS];
    for (int i = 0; i < ELEMENTS; i++) {
        kept[i] = toss(mover);
        kept[ELEMENTS + i] = 1 - kept[i];
    }
    return NODE(draft, OP_COMPRESS, concatenate(draft, mover->square, mover->square),
                draft_numbers(draft, DTYPE_BOOL, SHAPE(COUNT_OF(kept)), kept, true));
}

static ValueId where(Mover *mover) {
    ValueId parts[] = {mover->square, zeros(mover)};
    bool swapped = toss(mover);
    return NODE(mover->draft, OP_WHERE, random_integers(mover, DTYPE_BOOL, SQUARE, 2),
                parts[swapped], parts[!swapped]);
}

static ValueId resize(Mover *mover) {
    Draft *draft = mover->draft;
    return NODE(draft, OP_RESIZE, first_rows(draft, mover->square, SIDE / 2), NO_VALUE, NO_VALUE,
                INTEGERS(draft, SIDE, SIDE));
}

/* The points are the centers of cells, some of them just outside. */
static ValueId grid_sample(Mover *mover) {
    Draft *draft = mover->draft;
    float grid[2 * ELEMENTS];
    for (size_t i = 0; i < COUNT_OF(grid); i++)
        grid[i] = (float)(2 * random_below(&draft->random, SIDE + 1) + 1) / SIDE - 1;
    ValueId result =
        NODE(draft, OP_GRID_SAMPLE, draft_reshape(draft, mover->square, SHAPE(1, 1, SIDE, SIDE)),
             draft_numbers(draft, DTYPE_FLOAT32, SHAPE(1, SIDE, SIDE, 2), grid, true));
    draft_text(draft, "mode", "nearest");
    return result;
}

static ValueId reverse_sequence(Mover *mover) {
    return NODE(mover->draft, OP_REVERSE_SEQUENCE, mover->square,
                random_integers(mover, DTYPE_INT64, SHAPE(SIDE), SIDE + 1));
}

static ValueId unpool(Mover *mover) {
    Draft *draft = mover->draft;
    ValueId places = draft_numbers(draft, DTYPE_INT64, SHAPE(1, 1, 2), (float[]){5, 40}, true);
    ValueId result = NODE(draft, OP_MAX_UNPOOL,
                          draft_reshape(draft, first_elements(mover, 2), SHAPE(1, 1, 2)), places);
    node_set_ints(draft_last(draft), draft->arena, "kernel_shape", (int64_t[]){ELEMENTS - 1}, 1);
    return result;
}

static ValueId center_pad(Mover *mover) {
    Draft *draft = mover->draft;
    return NODE(draft, OP_CENTER_CROP_PAD, first_rows(draft, mover->square, SIDE - 3),
                INTEGERS(draft, SIDE, SIDE));
}

static ValueId write_cache(Mover *mover) {
    Draft *draft = mover->draft;
    ValueId parts[] = {mover->square, zeros(mover)};
    bool swapped = toss(mover);
    return NODE(draft, OP_TENSOR_SCATTER,
                draft_reshape(draft, parts[swapped], SHAPE(1, SIDE, SIDE)),
                draft_reshape(draft, first_rows(draft, parts[!swapped], 2), SHAPE(1, 2, SIDE)),
                INTEGERS(draft, 3));
}

static ValueId pick_part(Mover *mover) {
    Draft *draft = mover->draft;
    ValueId pair = NODE(draft, OP_SEQUENCE_CONSTRUCT, zeros(mover), mover->square);
    return NODE(draft, OP_SEQUENCE_AT, pair, INTEGERS(draft, -1));
}

static ValueId replace_part(Mover *mover) {
    Draft *draft = mover->draft;
    ValueId rows = NODE(draft, OP_SEQUENCE_ERASE, NODE(draft, OP_SPLIT_TO_SEQUENCE, mover->square));
    rows = NODE(draft, OP_SEQUENCE_INSERT, rows, first_rows(draft, zeros(mover), 1),
                INTEGERS(draft, 2));
    ValueId result = NODE(draft, OP_CONCAT_FROM_SEQUENCE, rows);
    draft_int(draft, "axis", 0);
    return result;
}

static ValueId hold(Mover *mover) {
    return NODE(mover->draft, OP_OPTIONAL_GET, NODE(mover->draft, OP_OPTIONAL, mover->square));
}

/* Gives the last node a subgraph that transposes `value` for its last output. */
static void add_subgraph(Draft *draft, const char *name, Graph start, ValueId value) {
    Graph *graph = arena_copy(draft->arena, &start, sizeof start);
    ValueId result = draft_value(draft, DTYPE_NONE);
    LIST_PUSH(draft->arena, graph->nodes, node_new(draft->arena, OP_TRANSPOSE, value, result));
    LIST_PUSH(draft->arena, graph->outputs, result);
    node_set_graph(draft_last(draft), draft->arena, name, graph);
}

static ValueId branch(Mover *mover) {
    Draft *draft = mover->draft;
    ValueId result = NODE(draft, OP_IF, random_integers(mover, DTYPE_BOOL, SHAPE(1), 2));
    add_subgraph(draft, "then_branch", (Graph){0}, mover->square);
    add_subgraph(draft, "else_branch", (Graph){0}, mover->square);
    return result;
}

static Graph loop_body(Draft *draft) {
    Graph body = {0};
    LIST_PUSH(draft->arena, body.inputs, draft_value(draft, DTYPE_INT64));
    LIST_PUSH(draft->arena, body.inputs, draft_value(draft, DTYPE_BOOL));
    LIST_PUSH(draft->arena, body.outputs, body.inputs.items[1]);
    return body;
}

static ValueId loop_carrying(Mover *mover) {
    Draft *draft = mover->draft;
    ValueId result = NODE(draft, OP_LOOP, INTEGERS(draft, 3), NO_VALUE, mover->square);
    Graph body = loop_body(draft);
    ValueId carried = draft_value(draft, mover->dtype);
    LIST_PUSH(draft->arena, body.inputs, carried);
    add_subgraph(draft, "body", body, carried);
    return result;
}

static ValueId loop_scanning(Mover *mover) {
    Draft *draft = mover->draft;
    ValueId half = first_rows(draft, mover->square, SIDE / 2);
    ValueId result = NODE(draft, OP_LOOP, INTEGERS(draft, 2), NO_VALUE);
    add_subgraph(draft, "body", loop_body(draft), half);
    return result;
}

const Move MOVES[] = {
    {OP_IDENTITY, alone},
    {OP_TRANSPOSE, alone},
    {OP_FLATTEN, alone},
    {OP_SQUEEZE, alone},
    {OP_TRILU, alone},
    {OP_DROPOUT, alone},
    {OP_SUM, alone},
    {OP_MEAN, alone},
    {OP_MIN, alone},
    {OP_MAX, alone},
    {OP_RESHAPE, reshape},
    {OP_UNSQUEEZE, unsqueeze},
    {OP_CAST, cast},
    {OP_BIT_CAST, cast},
    {OP_CAST_LIKE, cast_like},
    {OP_EINSUM, einsum},
    {OP_DEPTH_TO_SPACE, blocks},
    {OP_SPACE_TO_DEPTH, blocks},
    {OP_SLICE, slice},
    {OP_CONCAT, concat},
    {OP_SPLIT, split},
    {OP_EXPAND, repeat},
    {OP_TILE, repeat},
    {OP_PAD, pad},
    {OP_PAD, pad_with_element},
    {OP_GATHER, gather},
    {OP_GATHER_ELEMENTS, gather},
    {OP_GATHER_ND, gather},
    {OP_SCATTER_ELEMENTS, scatter},
    {OP_SCATTER_ND, scatter},
    {OP_ONE_HOT, one_hot},
    {OP_COMPRESS, compress},
    {OP_WHERE, where},
    {OP_RESIZE, resize},
    {OP_GRID_SAMPLE, grid_sample},
    {OP_REVERSE_SEQUENCE, reverse_sequence},
    {OP_MAX_UNPOOL, unpool},
    {OP_CENTER_CROP_PAD, center_pad},
    {OP_TENSOR_SCATTER, write_cache},
    {OP_SEQUENCE_AT, pick_part},
    {OP_SEQUENCE_INSERT, replace_part},
    {OP_OPTIONAL, hold},
    {OP_IF, branch},
    {OP_LOOP, loop_carrying},
    {OP_LOOP, loop_scanning},
};
const int MOVE_COUNT = COUNT_OF(MOVES);

static ValueId build(const Move *move, Draft *draft, ValueId square, DType dtype) {
    return draft_reshape(draft, move->build(&(Mover){draft, move->op, square, dtype}), SQUARE);
}

/* The same choices, made on a square of numbered elements, show where each one goes. */
ValueId move_apply(const Move *move, Draft *draft, ValueId square, DType dtype,
                   int sources[ELEMENTS]) {
    Draft probe = draft_new(draft->arena, 0);
    probe.random = draft->random;
    float numbers[ELEMENTS];
    for (int i = 0; i < ELEMENTS; i++)
        numbers[i] = (float)(i - PADDING);
    ValueId numbered = draft_numbers(&probe, dtype, SQUARE, numbers, false);
    BallTensor moved =
        draft_evaluate(&probe, (ReferenceOptions){0}, build(move, &probe, numbered, dtype));
    for (int i = 0; i < ELEMENTS; i++)
        sources[i] = (int)moved.balls[i].value + PADDING;
    return build(move, draft, square, dtype);
}

ValueId move_at_random(Draft *draft, ValueId square, DType dtype, int sources[ELEMENTS]) {
    for (int i = 0; i < ELEMENTS; i++)
        sources[i] = i;
    for (int left = random_below(&draft->random, 3); left > 0; left--) {
        const Move *move = &MOVES[random_below(&draft->random, MOVE_COUNT)];
        if (!dtype_in(dtype, op_dtypes(move->op, draft->model.opset)))
            continue;
        int latest[ELEMENTS];
        square = move_apply(move, draft, square, dtype, latest);
        for (int i = 0; i < ELEMENTS; i++)
            latest[i] = latest[i] == PADDING ? PADDING : sources[latest[i]];
        memcpy(sources, latest, sizeof latest);
    }
    return square;
}
