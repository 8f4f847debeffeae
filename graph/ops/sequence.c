#include "graph/ops/sequence.h"

#include <inttypes.h>

#include "graph/ops/elementwise.h"
#include "graph/types/sequence.h"

const AttributeSpec sequence_empty_attributes[] = {{"dtype", ATTRIBUTE_INT, .names_type = true},
                                                   {NULL}};
const AttributeSpec split_to_sequence_attributes[] = {
    {"axis", ATTRIBUTE_INT}, {"keepdims", ATTRIBUTE_INT}, {NULL}};
const AttributeSpec concat_from_sequence_attributes[] = {
    {"axis", ATTRIBUTE_INT, .required = true}, {"new_axis", ATTRIBUTE_INT}, {NULL}};
const AttributeSpec optional_attributes[] = {{"type", ATTRIBUTE_TYPE}, {NULL}};

bool type_sequence(Model *model, const Node *node, Status *status) {
    DType dtype;
    node_set_output_container(model, node, 0, CONTAINER_SEQUENCE);
    return node->inputs.count > 0 ||
           (node_dtype(node, "dtype", DTYPE_FLOAT32, &dtype, status) &&
            type_result(model, node, dtype, op_dtypes(node->op, model->opset), status));
}

bool type_optional(Model *model, const Node *node, Status *status) {
    const Attribute *type = node_attribute(node, "type");
    Container held = node_input_container(model, node, 0);
    if (node_input(node, 0) == NO_VALUE) {
        if (!type || !type->declared)
            return FAIL(status, STATUS_INVALID, "needs an input or a type");
        node_set_output_dtype(model, node, 0, type->declared->dtype);
        held = type->declared->container;
    }
    node_set_output_container(model, node, 0, held | CONTAINER_OPTIONAL);
    return true;
}

bool type_optional_element(Model *model, const Node *node, Status *status) {
    Container container = node_input_container(model, node, 0);
    if (node->op == OP_OPTIONAL_GET)
        node_set_output_container(model, node, 0, container & CONTAINER_SEQUENCE);
    return model->opset >= 18 || container & CONTAINER_OPTIONAL ||
           FAIL(status, STATUS_INVALID, "takes only an optional before opset 18");
}

typedef struct {
    const Inference *inference;
    const Node *node;
    SequenceForm *form;
    LIST(Shape) parts; /* of the output */
    int64_t written;
} Assembly;

static void add_stretch(Assembly *assembly, Stretch stretch) {
    if (stretch.length > 0 && stretch.rows > 0)
        LIST_PUSH(assembly->inference->arena, assembly->form->stretches, stretch);
}

static void append_elements(Assembly *assembly, size_t position, int64_t source, int64_t length) {
    add_stretch(assembly, (Stretch){position, source, assembly->written, length, 1});
    assembly->written += length;
}

static void append_tensor(Assembly *assembly, size_t position) {
    const Shape *shape = inference_shape(assembly->inference, assembly->node, position);
    LIST_PUSH(assembly->inference->arena, assembly->parts, *shape);
    append_elements(assembly, position, 0, shape_count(shape));
}

static void append_parts(Assembly *assembly, size_t first, size_t end) {
    const Shape *sequence = inference_shape(assembly->inference, assembly->node, 0);
    for (size_t i = first; i < end; i++)
        LIST_PUSH(assembly->inference->arena, assembly->parts, sequence->parts->shapes[i]);
    int64_t start = sequence_offset(sequence, first);
    append_elements(assembly, 0, start, sequence_offset(sequence, end) - start);
}

/* The last input names one of `places`, counting from the end if it is negative. */
static bool read_place(const Assembly *assembly, size_t position, size_t places, size_t *place) {
    const Inference *inference = assembly->inference;
    const Tensor *given = inference_input(inference, assembly->node, position);
    int64_t count = (int64_t)inference_shape(inference, assembly->node, 0)->parts->count;
    if (!inference_expect_scalar(inference, assembly->node, position))
        return false;
    int64_t index = given ? tensor_integer(given, 0) : (int64_t)places - 1;
    if (index < -count || index >= (int64_t)places)
        return INFER_FAIL(inference, "position %" PRId64 " is out of range for %" PRId64 " tensors",
                          index, count);
    *place = (size_t)(index < 0 ? index + count : index);
    return true;
}

static bool edit_sequence(Assembly *assembly) {
    OpKind op = assembly->node->op;
    size_t count = inference_shape(assembly->inference, assembly->node, 0)->parts->count;
    bool inserts = op == OP_SEQUENCE_INSERT;
    size_t place;
    if (!read_place(assembly, 1 + inserts, count + inserts, &place))
        return false;
    if (op == OP_SEQUENCE_AT) {
        append_parts(assembly, place, place + 1);
        assembly->form->output = assembly->parts.items[0];
        return true;
    }
    append_parts(assembly, 0, place);
    if (inserts)
        append_tensor(assembly, 1);
    append_parts(assembly, place + !inserts, count);
    return true;
}

static bool split_tensor(Assembly *assembly) {
    const Inference *inference = assembly->inference;
    const Node *node = assembly->node;
    const Shape *whole = inference_shape(inference, node, 0);
    const Tensor *split = inference_input(inference, node, 1);
    int axis;
    if (!inference_axis(inference, node_int(node, "axis", 0), whole->rank, &axis) ||
        (split && !inference_expect_rank(inference, node, 1, 0, 1)))
        return false;
    Lines lines = shape_lines(whole, axis, axis + 1);
    bool lists = split && split->shape.rank == 1;
    int64_t each = split && !lists ? tensor_integer(split, 0) : 1;
    if (each < 1)
        return INFER_FAIL(inference, "cannot split into parts of %" PRId64, each);
    int64_t count = lists ? tensor_count(split) : lines.length / each + (lines.length % each != 0);
    int64_t taken = 0;
    for (int64_t i = 0; i < count && i <= MAX_SEQUENCE_LENGTH; i++) {
        int64_t left = lines.length - taken;
        int64_t length = lists ? tensor_integer(split, i) : each < left ? each : left;
        if (length < 0 || length > left || (i == count - 1 && length < left))
            return INFER_FAIL(inference, "split does not add up to %" PRId64, lines.length);
        Shape part = *whole;
        part.dims[axis] = length;
        if (!split && !node_int(node, "keepdims", 1))
            part = shape_without_axis(whole, axis);
        LIST_PUSH(inference->arena, assembly->parts, part);
        int64_t row = length * lines.inner;
        add_stretch(assembly, (Stretch){0, taken * lines.inner, assembly->written, row, lines.outer,
                                        lines.length * lines.inner, row});
        assembly->written += row * lines.outer;
        taken += length;
    }
    return true;
}

static bool concat_parts(Assembly *assembly) {
    const Inference *inference = assembly->inference;
    const Parts *parts = inference_shape(inference, assembly->node, 0)->parts;
    bool stacks = node_int(assembly->node, "new_axis", 0) != 0;
    Shape *output = &assembly->form->output;
    int axis;
    if (parts->count == 0)
        return INFER_OPEN(inference,
                          "the specification leaves open the shape that an empty sequence gives");
    if (!inference_axis(inference, node_int(assembly->node, "axis", 0),
                        parts->shapes[0].rank + stacks, &axis))
        return false;
    *output = parts->shapes[0];
    if (stacks && !inference_insert_axis(inference, output, axis, 0))
        return false;
    output->dims[axis] = 0;
    for (size_t i = 0; i < parts->count; i++) {
        Shape expected = parts->shapes[0];
        if (!stacks)
            expected.dims[axis] = parts->shapes[i].dims[axis];
        if (!shape_equal(&parts->shapes[i], &expected))
            return INFER_FAIL(inference, "cannot join %s and %s",
                              shape_text(&parts->shapes[0]).text,
                              shape_text(&parts->shapes[i]).text);
        output->dims[axis] += stacks ? 1 : expected.dims[axis];
    }
    if (!shape_check(output, inference->status))
        return false;
    int64_t rows = shape_span(output, 0, axis);
    for (size_t i = 0; i < parts->count; i++) {
        int64_t row = shape_span(&parts->shapes[i], axis, parts->shapes[i].rank);
        add_stretch(assembly, (Stretch){0, assembly->written * rows, assembly->written, row, rows,
                                        row, shape_span(output, axis, output->rank)});
        assembly->written += row;
    }
    return true;
}

static bool pass_optional(Assembly *assembly) {
    const Tensor *input = inference_input(assembly->inference, assembly->node, 0);
    assembly->form->output = input ? input->shape : shape_absent();
    if (assembly->node->op == OP_OPTIONAL_GET && shape_is_absent(&assembly->form->output))
        return INFER_FAIL(assembly->inference, "the optional holds nothing");
    append_elements(assembly, 0, 0, shape_count(&assembly->form->output));
    return true;
}

static bool assemble(Assembly *assembly) {
    switch (assembly->node->op) {
    case OP_SEQUENCE_EMPTY:
    case OP_SEQUENCE_CONSTRUCT:
        for (size_t position = 0; position < assembly->node->inputs.count; position++)
            append_tensor(assembly, position);
        return true;
    case OP_SPLIT_TO_SEQUENCE:
        return split_tensor(assembly);
    case OP_CONCAT_FROM_SEQUENCE:
        return concat_parts(assembly);
    default:
        return edit_sequence(assembly);
    }
}

bool sequence_form(const Inference *inference, const Node *node, SequenceForm *form) {
    *form = (SequenceForm){0};
    Assembly assembly = {inference, node, form};
    if (node->op == OP_OPTIONAL || node->op == OP_OPTIONAL_GET)
        return pass_optional(&assembly);
    return assemble(&assembly) &&
           (!model_value(inference->model, node_output(node, 0))->container ||
            sequence_shape(assembly.parts.items, assembly.parts.count, inference->arena,
                           &form->output, inference->status));
}

bool infer_sequence(const Inference *inference, const Node *node) {
    SequenceForm form;
    return sequence_form(inference, node, &form) &&
           inference_set_shape(inference, node, 0, &form.output);
}

static bool set_scalar(const Inference *inference, const Node *node, int64_t value) {
    if (!inference_set_shape(inference, node, 0, &(Shape){0}))
        return false;
    tensor_set_integer(inference_new_contents(inference, node), 0, value);
    return true;
}

bool infer_sequence_length(const Inference *inference, const Node *node) {
    return set_scalar(inference, node, (int64_t)inference_shape(inference, node, 0)->parts->count);
}

bool infer_has_element(const Inference *inference, const Node *node) {
    const Tensor *input = inference_input(inference, node, 0);
    return set_scalar(inference, node, input && !shape_is_absent(&input->shape));
}
