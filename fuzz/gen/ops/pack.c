#include "graph/ops/pack.h"

#include "fuzz/gen/indices.h"
#include "fuzz/gen/steps.h"

/* Returns the number of codes. */
static int64_t draw_coding(Builder *builder, Node *node) {
    static const int64_t radices[] = {3, 5, 6, 2, 7, 16, 255};
    Tape *tape = builder->tape;
    if (!tape_chance(tape, 35)) {
        int64_t bits = 8 - tape_below(tape, 8);
        node_set_int(node, builder->arena, "bits", bits);
        return 1 << bits;
    }
    int64_t radix = TAPE_PICK(tape, radices);
    node_set_int(node, builder->arena, "radix", radix);
    node_set_int(node, builder->arena, "group_size", 1 + tape_below(tape, 6));
    return radix;
}

static Node draft_pack(Builder *builder, OpKind op, Extent *codes) {
    start_apart(builder, op);
    Node node = {OP_PACK};
    LaneShape shape = draw_shape(builder, 1 + tape_below(builder->tape, 3));
    int axis = shape.rank - 1 - tape_below(builder->tape, shape.rank);
    *codes = shape.dims[axis];
    set_axis(builder, &node, axis, shape.rank, -1);
    set_input(
        builder, &node, 0,
        numbers_below(builder, DTYPE_UINT8, &shape, extent_fixed(draw_coding(builder, &node))));
    return node;
}

static void draw_words(Builder *builder, Node *pack) {
    set_int(builder, pack, "output_type",
            tape_chance(builder->tape, 40) ? DTYPE_UINT32 : DTYPE_UINT8, DTYPE_UINT8);
}

ValueId generate_pack(Builder *builder, OpKind op) {
    Extent codes;
    Node node = draft_pack(builder, op, &codes);
    draw_words(builder, &node);
    return builder_emit(builder, node);
}

/* Not all words are groups of codes in a radix, so these come from a Pack. */
static ValueId unpack_packed(Builder *builder, OpKind op) {
    Extent codes;
    Node pack = draft_pack(builder, op, &codes);
    Node node = {op};
    LIST_EACH (attribute, pack.attributes)
        LIST_PUSH(builder->arena, node.attributes, *attribute);
    draw_words(builder, &pack);
    set_input(builder, &node, 0, builder_emit_helper(builder, pack));
    set_input(builder, &node, 1, extent_operand(builder, DTYPE_INT64, &codes));
    return builder_emit(builder, node);
}

ValueId generate_unpack(Builder *builder, OpKind op) {
    Tape *tape = builder->tape;
    if (tape_chance(tape, 40))
        return unpack_packed(builder, op);
    ValueId input = main_operand(builder, op, (Need){1, MAX_RANK});
    Node node = DRAFT(builder, op, input);
    LaneShape full = shape_of(builder, input);
    int axis = full.rank - 1 - tape_below(tape, full.rank);
    int64_t bits = 8 - tape_below(tape, 8);
    set_axis(builder, &node, axis, full.rank, -1);
    node_set_int(&node, builder->arena, "bits", bits);
    int64_t unused = bits - 1 + tape_below(tape, 9 - (int)bits);
    Extent codes = extent_in_blocks(
        builder,
        extent_scaled(builder, full.dims[axis], dtype_bits(builder_dtype(builder, input)), -unused),
        bits);
    set_input(builder, &node, 1, extent_operand(builder, DTYPE_INT64, &codes));
    return builder_emit(builder, node);
}

ValueId generate_dequantize_packed(Builder *builder, OpKind op) {
    Node node = {op};
    set_int(builder, &node, "output_dtype", start_apart(builder, op), DTYPE_FLOAT32);
    BlockSize block = block_size_of((BlockFormat)draw_choice(builder, &node, "format"));
    int64_t rows = 1 + tape_below(builder->tape, 3);
    int64_t blocks = 1 + tape_below(builder->tape, 2);
    const int64_t extents[] = {rows, blocks * block.elements};
    bool is_vector = rows == 1 && tape_chance(builder->tape, 50);
    node_set_ints(&node, builder->arena, "shape", extents + is_vector, 2 - is_vector);
    builder_allow(builder, 2 * rows * extents[1]);
    set_input(builder, &node, 0,
              numbers_below(builder, DTYPE_UINT8,
                            LANE_SHAPE(extent_fixed(rows * blocks * block.bytes)),
                            extent_fixed(256)));
    return builder_emit(builder, node);
}
