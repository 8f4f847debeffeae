#include <string.h>

#include "fuzz/gen/steps.h"

enum { MOST_LABELS = 8, MOST_OPERANDS = 3, EQUATION_BYTES = 64 };

/* The first `elided` labels are written as an ellipsis, where an operand has them all. */
typedef struct {
    const char *letters;
    int count;
    int elided;
    Extent extents[MOST_LABELS];
    char text[EQUATION_BYTES];
    size_t length;
} Equation;

static void write_text(Equation *equation, const char *text) {
    memcpy(equation->text + equation->length, text, strlen(text));
    equation->length += strlen(text);
}

static void write_label(Equation *equation, int label) {
    equation->text[equation->length++] = equation->letters[label];
}

/* Two adjacent axes of one extent may be a diagonal. */
static void write_first_term(Builder *builder, Equation *equation, const LaneShape *shape) {
    write_text(equation, equation->elided > 0 ? "..." : "");
    for (int axis = 0; axis < shape->rank; axis++) {
        bool diagonal = axis > equation->elided &&
                        extent_equal(builder, &shape->dims[axis], &shape->dims[axis - 1]) &&
                        tape_chance(builder->tape, 40);
        if (!diagonal)
            equation->extents[equation->count++] = shape->dims[axis];
        if (axis >= equation->elided)
            write_label(equation, equation->count - 1);
    }
}

static LaneShape write_later_term(Builder *builder, Equation *equation) {
    Tape *tape = builder->tape;
    LaneShape shape = {0};
    write_text(equation, tape_chance(tape, 10) ? ", " : ",");
    if (equation->elided > 0 && tape_chance(tape, 70)) {
        write_text(equation, "...");
        for (int label = 0; label < equation->elided; label++)
            shape.dims[shape.rank++] =
                tape_chance(tape, 20) ? extent_fixed(1) : equation->extents[label];
    }
    if (equation->count < MOST_LABELS && tape_chance(tape, 65))
        equation->extents[equation->count++] = draw_extent(builder, 6, true);
    int labels[MAX_RANK];
    int count = draw_some_axes(builder, equation->count - equation->elided, 2, labels);
    for (int i = 0; i < count; i++) {
        write_label(equation, equation->elided + labels[i]);
        shape.dims[shape.rank++] = equation->extents[equation->elided + labels[i]];
    }
    return shape;
}

ValueId generate_einsum(Builder *builder, OpKind op) {
    static const char *const alphabets[] = {"ijklmnop", "bhqkdxya", "zCxAyBwD"};
    Tape *tape = builder->tape;
    ValueId input = main_operand(builder, op, (Need){1, 5});
    Node node = DRAFT(builder, op, input);
    LaneShape full = shape_of(builder, input);
    Equation equation = {TAPE_PICK(tape, alphabets)};
    equation.elided = tape_chance(tape, 25) ? tape_below(tape, full.rank) : 0;
    write_first_term(builder, &equation, &full);
    int operands = 1 + TAPE_WEIGHTED(tape, 3, 7, 1);
    for (int i = 1; i < operands; i++) {
        LaneShape shape = write_later_term(builder, &equation);
        set_input(builder, &node, (size_t)i,
                  any_operand(builder, builder_dtype(builder, input), &shape, ROLE_WEIGHT));
    }
    if (tape_chance(tape, 80)) {
        write_text(&equation, tape_chance(tape, 10) ? " -> " : "->");
        write_text(&equation, equation.elided > 0 ? "..." : "");
        int labels[MAX_RANK];
        int count =
            draw_some_axes(builder, equation.count - equation.elided, tape_below(tape, 4), labels);
        bool backwards = tape_chance(tape, 40);
        for (int i = 0; i < count; i++)
            write_label(&equation, equation.elided + labels[backwards ? count - 1 - i : i]);
    }
    node_set_text(&node, builder->arena, "equation",
                  arena_format(builder->arena, "%s", equation.text));
    return builder_emit(builder, node);
}
