/* A container never outlives its step: it is made from a tensor, edited, and turned into one. */
#include "fuzz/gen/steps.h"

enum { MOST_PARTS = 4 };

typedef struct {
    ValueId id;
    ValueId tensor; /* that it was made from */
    Extent length;
    int axis;   /* along which its parts may differ */
    bool alike; /* each part has the shape of `tensor` */
} Sequence;

static ValueId like(Builder *builder, ValueId id) {
    LaneShape shape = shape_of(builder, id);
    return any_operand(builder, builder_dtype(builder, id), &shape, ROLE_DATA);
}

static void split(Builder *builder, Sequence *sequence) {
    Tape *tape = builder->tape;
    LaneShape full = shape_of(builder, sequence->tensor);
    Node node = DRAFT(builder, OP_SPLIT_TO_SEQUENCE, sequence->tensor);
    set_axis(builder, &node, sequence->axis, full.rank, 0);
    sequence->length = full.dims[sequence->axis];
    DType dtype = draw_index_dtype(builder, node.op, 1);
    enum { INTO_ONES, BY_SIZE, BY_LIST };
    int kind = TAPE_WEIGHTED(tape, 2, 2, extent_is_fixed(builder, &sequence->length) ? 2 : 0);
    if (kind == BY_SIZE) {
        int64_t size = 1 + tape_below(tape, 4);
        set_input(builder, &node, 1, scalar_operand(builder, dtype, (double)size, true));
        sequence->length = extent_in_blocks(builder, sequence->length, size);
    } else if (kind == BY_LIST) {
        int64_t whole = sequence->length.at[0];
        int64_t first = tape_below(tape, 65536) % (whole + 1);
        set_list(builder, &node, 1, dtype, (int64_t[]){first, whole - first}, 2);
        sequence->length = extent_fixed(2);
    }
    /* Runtimes and ONNX's inference differ on whether `split` overrides it. */
    set_int(builder, &node, "keepdims", kind != INTO_ONES || !tape_chance(tape, 50), 1);
    sequence->id = builder_emit_helper(builder, node);
}

static void draw_position(Builder *builder, Node *node, size_t position, const Sequence *sequence) {
    int64_t least = extent_least(builder, &sequence->length);
    int64_t places = least + (node->op == OP_SEQUENCE_INSERT);
    builder->failed |= places == 0;
    if (builder->failed ||
        (op_operand_has(node->op, position, OPERAND_OPTIONAL) && !tape_chance(builder->tape, 65)))
        return;
    int64_t place = tape_below(builder->tape, 65536) % (places + least);
    set_input(builder, node, position,
              scalar_operand(builder, draw_index_dtype(builder, node->op, position),
                             (double)(place < places ? place : places - 1 - place), true));
}

static void edit(Builder *builder, OpKind op, Sequence *sequence) {
    Node node = DRAFT(builder, op, sequence->id);
    if (op == OP_SEQUENCE_INSERT)
        set_input(builder, &node, 1, like(builder, sequence->tensor));
    draw_position(builder, &node, node.inputs.count, sequence);
    sequence->length =
        extent_scaled(builder, sequence->length, 1, op == OP_SEQUENCE_INSERT ? 1 : -1);
    sequence->id = builder_emit_helper(builder, node);
}

static Sequence draw_sequence(Builder *builder, OpKind op) {
    Tape *tape = builder->tape;
    Sequence sequence = {.tensor = main_operand(builder, op, (Need){1, USUAL_MOST_RANK - 1})};
    sequence.axis = tape_below(tape, rank_of(builder, sequence.tensor));
    const OpKind sources[] = {OP_SEQUENCE_CONSTRUCT, OP_SPLIT_TO_SEQUENCE, OP_SEQUENCE_EMPTY};
    OpKind source = sources[TAPE_WEIGHTED(tape, 4, 4, 1)];
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        source = sources[i] == op ? op : source;
    sequence.alike = source != OP_SPLIT_TO_SEQUENCE;
    Node node = {source};
    if (source == OP_SPLIT_TO_SEQUENCE) {
        split(builder, &sequence);
    } else if (source == OP_SEQUENCE_EMPTY) {
        set_int(builder, &node, "dtype", builder_dtype(builder, sequence.tensor), DTYPE_FLOAT32);
        sequence.length = extent_fixed(1);
        sequence.id = builder_emit_helper(builder, DRAFT(builder, OP_SEQUENCE_INSERT,
                                                         builder_emit_helper(builder, node),
                                                         sequence.tensor));
    } else {
        sequence.length = extent_fixed(1 + (1 + tape_below(tape, MOST_PARTS)) % MOST_PARTS);
        for (size_t i = 0; i < (size_t)sequence.length.at[0]; i++)
            set_input(builder, &node, i, i == 0 ? sequence.tensor : like(builder, sequence.tensor));
        sequence.id = builder_emit_helper(builder, node);
    }
    return sequence;
}

static ValueId read_sequence(Builder *builder, OpKind op, const Sequence *sequence) {
    const OpKind readers[] = {OP_SEQUENCE_AT, OP_CONCAT_FROM_SEQUENCE, OP_SEQUENCE_LENGTH};
    OpKind reader = readers[TAPE_WEIGHTED(builder->tape, 5, 5, 1)];
    for (size_t i = 0; i < COUNT_OF(readers); i++)
        reader = readers[i] == op ? op : reader;
    Node node = DRAFT(builder, reader, sequence->id);
    if (reader == OP_SEQUENCE_AT)
        draw_position(builder, &node, 1, sequence);
    if (reader == OP_CONCAT_FROM_SEQUENCE) {
        int rank = rank_of(builder, sequence->tensor) +
                   draw_flag(builder, &node, "new_axis", sequence->alike ? 50 : 20);
        set_axis(builder, &node, sequence->alike ? tape_below(builder->tape, rank) : sequence->axis,
                 rank, 0);
    }
    return builder_emit(builder, node);
}

ValueId generate_sequence(Builder *builder, OpKind op) {
    Sequence sequence = draw_sequence(builder, op);
    const OpKind edits[] = {OP_SEQUENCE_INSERT, OP_SEQUENCE_ERASE, OP_SEQUENCE_MAP};
    for (size_t i = 0; i < COUNT_OF(edits) && !builder->failed; i++) {
        if (edits[i] != op &&
            !(op_is_generated(builder->options, edits[i], builder->model->opset) &&
              tape_chance(builder->tape, 12)))
            continue;
        if (edits[i] == OP_SEQUENCE_MAP)
            sequence.id = map_sequence(builder, sequence.id);
        else
            edit(builder, edits[i], &sequence);
    }
    return builder->failed ? NO_VALUE : read_sequence(builder, op, &sequence);
}

ValueId generate_optional(Builder *builder, OpKind op) {
    Tape *tape = builder->tape;
    ValueId held = main_operand(builder, op, ANY_RANK);
    OpKind reader = op != OP_OPTIONAL       ? op
                    : tape_chance(tape, 25) ? OP_OPTIONAL_HAS
                                            : OP_OPTIONAL_GET;
    Node optional = {OP_OPTIONAL};
    if (reader == OP_OPTIONAL_HAS && tape_chance(tape, 40)) {
        Declaration type = {builder_dtype(builder, held)};
        LIST_PUSH(builder->arena, optional.attributes,
                  ((Attribute){"type", ATTRIBUTE_TYPE,
                               .declared = arena_copy(builder->arena, &type, sizeof type)}));
    } else {
        set_input(builder, &optional, 0, held);
    }
    bool is_bare = op != OP_OPTIONAL && builder->model->opset >= 18 && tape_chance(tape, 25);
    return builder_emit(
        builder, DRAFT(builder, reader, is_bare ? held : builder_emit_helper(builder, optional)));
}
