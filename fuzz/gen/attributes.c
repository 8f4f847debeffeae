#include "fuzz/gen/attributes.h"

enum { PERCENT_OF_DEFAULTS_WRITTEN = 20 };

bool has_attribute(const Builder *builder, const Node *node, const char *name) {
    const AttributeSpec *spec = op_attribute(node->op, name);
    return spec && opset_within(builder->model->opset, spec->since, spec->before) &&
           signature_takes(&builder->options->signature, name);
}

static bool is_written(Builder *builder, const Node *node, const char *name, bool is_default) {
    return has_attribute(builder, node, name) &&
           (!is_default || op_attribute(node->op, name)->required ||
            tape_chance(builder->tape, PERCENT_OF_DEFAULTS_WRITTEN));
}

void set_int(Builder *builder, Node *node, const char *name, int64_t value, int64_t usual) {
    if (is_written(builder, node, name, value == usual))
        node_set_int(node, builder->arena, name, value);
}

void set_ints(Builder *builder, Node *node, const char *name, const int64_t *values, int count,
              int64_t usual) {
    bool is_default = true;
    for (int i = 0; i < count; i++)
        is_default &= values[i] == usual;
    if (is_written(builder, node, name, is_default))
        node_set_ints(node, builder->arena, name, values, count);
}

void set_choice(Builder *builder, Node *node, const char *name, int choice) {
    if (is_written(builder, node, name, choice == 0))
        node_set_text(node, builder->arena, name,
                      op_attribute(node->op, name)->choices[choice].name);
}

void set_axis(Builder *builder, Node *node, int axis, int rank, int usual) {
    if (is_written(builder, node, "axis", axis == usual || axis - rank == usual))
        node_set_int(node, builder->arena, "axis", draw_axis_spelling(builder, axis, rank));
}

bool draw_flag(Builder *builder, Node *node, const char *name, int percent) {
    bool value = tape_chance(builder->tape, builder->typical ? 0 : percent) &&
                 has_attribute(builder, node, name);
    set_int(builder, node, name, value, 0);
    return value;
}

int draw_choice(Builder *builder, Node *node, const char *name) {
    enum { MOST_CHOICES = 32 };
    const Choice *choices = op_attribute(node->op, name)->choices;
    int weights[MOST_CHOICES] = {0};
    for (int i = 0; choices[i].name; i++)
        weights[i] = !choices[i].is_lacked &&
                     opset_within(builder->model->opset, choices[i].since, choices[i].before);
    int choice = has_attribute(builder, node, name)
                     ? tape_weighted(builder->tape, weights, MOST_CHOICES)
                     : 0;
    set_choice(builder, node, name, choice);
    return choice;
}

void draw_float(Builder *builder, Node *node, const char *name, const float *values, int count) {
    if (tape_chance(builder->tape, builder->typical ? 0 : 55) && has_attribute(builder, node, name))
        node_set_float(node, builder->arena, name, values[tape_below(builder->tape, count)]);
}

void set_input(Builder *builder, Node *node, size_t position, ValueId id) {
    while (node->inputs.count <= position)
        LIST_PUSH(builder->arena, node->inputs, NO_VALUE);
    node->inputs.items[position] = id;
}

void draw_input(Builder *builder, Node *node, size_t position, const LaneShape *shape, Role role) {
    DType dtype = node_data_dtype(builder->model, node);
    set_input(builder, node, position, new_operand(builder, dtype, shape, role));
}

void add_output_at(Builder *builder, Node *node, size_t position) {
    while (node->outputs.count < position)
        LIST_PUSH(builder->arena, node->outputs, NO_VALUE);
    builder_add_output(builder, node);
}

void set_list(Builder *builder, Node *node, size_t position, DType dtype, const int64_t *values,
              int count) {
    const OperandSpec *spec = op_operand(node->op, position);
    if (builder->model->opset < spec->since) {
        node_set_ints(node, builder->arena, spec->name, values, count);
        return;
    }
    Tensor list = tensor_new(builder->arena, dtype, &(Shape){1, {count}});
    for (int i = 0; i < count; i++)
        tensor_set_integer(&list, i, values[i]);
    set_input(builder, node, position, given_operand(builder, list, true));
}

void set_axes(Builder *builder, Node *node, size_t position, DType dtype, const int *axes,
              int count, int rank) {
    int64_t spelled[MAX_RANK];
    for (int i = 0; i < count; i++)
        spelled[i] = draw_axis_spelling(builder, axes[i], rank);
    set_list(builder, node, position, dtype, spelled, count);
}
