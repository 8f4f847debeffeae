#include "graph/ops/blocked.h"

#include <inttypes.h>
#include <math.h>

#include "graph/ops/elementwise.h"

_Static_assert((int)TABLE_RANK == (int)MAX_RANK, "a table has any shape");

static const Choice activations[] = {{"relu"},     {"gelu"},   {"silu"},
                                     {"identity"}, {"swiglu"}, {NULL}};

const AttributeSpec nbits_attributes[] = {{"K", ATTRIBUTE_INT, .required = true},
                                          {"N", ATTRIBUTE_INT, .required = true},
                                          {"block_size", ATTRIBUTE_INT, .required = true},
                                          {"bits", ATTRIBUTE_INT},
                                          {"accuracy_level", ATTRIBUTE_INT},
                                          {"weight_prepacked", ATTRIBUTE_INT, .only_zero = true},
                                          {NULL}};
const AttributeSpec table_attributes[] = {{"gather_axis", ATTRIBUTE_INT},
                                          {"quantize_axis", ATTRIBUTE_INT},
                                          {"block_size", ATTRIBUTE_INT},
                                          {"bits", ATTRIBUTE_INT},
                                          {NULL}};
const AttributeSpec experts_attributes[] = {
    {"k", ATTRIBUTE_INT},
    {"activation_type", ATTRIBUTE_STRING, .choices = activations},
    {"normalize_routing_weights", ATTRIBUTE_INT},
    {"swiglu_fusion", ATTRIBUTE_INT},
    {"swiglu_limit", ATTRIBUTE_FLOAT},
    {"activation_alpha", ATTRIBUTE_FLOAT},
    {"activation_beta", ATTRIBUTE_FLOAT},
    {"use_sparse_mixer", ATTRIBUTE_INT, .only_zero = true},
    {"swiglu_limit_after_activation", ATTRIBUTE_INT, .only_zero = true},
    {NULL},
};

static bool read_blocks(const Inference *inference, const Node *node, int64_t block, int *bits) {
    int64_t width = node_int(node, "bits", 4);
    *bits = (int)width;
    return ((width == 2 || width == 4 || width == 8) && block >= 16 && block <= INT32_MAX &&
            (block & (block - 1)) == 0) ||
           INFER_FAIL(inference, "cannot have blocks of %" PRId64 " levels of %" PRId64 " bits",
                      block, width);
}

/* Older models have these lists at rank 1. */
static bool expect_count(const Inference *inference, const Node *node, size_t position,
                         int64_t columns, int64_t each) {
    const Tensor *input = inference_input(inference, node, position);
    return !input || (double)tensor_count(input) == (double)columns * (double)each ||
           INFER_FAIL(inference, "%s must have %" PRId64 " times %" PRId64 " elements, and is %s",
                      op_operand(node->op, position)->name, columns, each,
                      shape_text(&input->shape).text);
}

bool nbits_form(const Inference *inference, const Node *node, NBitsForm *form) {
    const Shape *input = inference_shape(inference, node, 0);
    int64_t accuracy = 0;
    *form = (NBitsForm){.block = node_int(node, "block_size", 0)};
    if (!inference_expect_rank(inference, node, 0, 1, MAX_RANK) ||
        !read_blocks(inference, node, form->block, &form->bits) ||
        !inference_read_attribute(inference, node, "K", 1, INT32_MAX, &form->depth) ||
        !inference_read_attribute(inference, node, "N", 1, INT32_MAX, &form->columns) ||
        !inference_read_attribute(inference, node, "accuracy_level", 0, 4, &accuracy))
        return false;
    if (input->dims[input->rank - 1] != form->depth)
        return INFER_FAIL(inference, "the rows of %s do not have K elements",
                          shape_text(input).text);
    if (shape_count(inference_shape(inference, node, 1)) == 0)
        return FAIL(inference->status, STATUS_UNSUPPORTED, "empty weights are not implemented");
    form->rows = shape_span(input, 0, input->rank - 1);
    form->blocks = (form->depth + form->block - 1) / form->block;
    if (node_input_dtype(inference->model, node, NBITS_ZERO_POINTS) == DTYPE_UINT8)
        form->zero_point_bytes = (form->blocks * form->bits + 7) / 8;
    return expect_count(inference, node, 1, form->columns,
                        form->blocks * form->block * form->bits / 8) &&
           expect_count(inference, node, NBITS_SCALES, form->columns, form->blocks) &&
           expect_count(inference, node, NBITS_ZERO_POINTS, form->columns,
                        form->zero_point_bytes ? form->zero_point_bytes : form->blocks) &&
           expect_count(inference, node, NBITS_BIAS, form->columns, 1);
}

bool infer_nbits(const Inference *inference, const Node *node) {
    NBitsForm form;
    if (!nbits_form(inference, node, &form))
        return false;
    Shape output = *inference_shape(inference, node, 0);
    output.dims[output.rank - 1] = form.columns;
    return inference_set_shape(inference, node, 0, &output);
}

/* Only a table of small floats may share its scales along other axes, or have one block. */
static bool read_scales(const Inference *inference, const Node *node, bool holds_floats,
                        TableForm *form) {
    const Shape *scales = inference_shape(inference, node, 2);
    Shape expected = {form->rank};
    for (int axis = 0; axis < form->rank; axis++)
        expected.dims[axis] = axis == form->block_axis
                                  ? (form->extents[axis] + form->block - 1) / form->block
                              : holds_floats && scales->dims[axis] == 1 ? 1
                                                                        : form->extents[axis];
    shape_broadcast_strides(&expected, &expected, form->scale_strides);
    if (!inference_expect_shape(inference, node, 2, expected))
        return false;
    int each = form->bits ? 8 / form->bits : 1;
    int64_t *last = &expected.dims[form->rank - 1];
    *last = (*last + each - 1) / each * each;
    shape_strides(&expected, form->zero_point_strides);
    *last /= each;
    return inference_expect_shape(inference, node, 3, expected);
}

bool table_form(const Inference *inference, const Node *node, TableForm *form) {
    const Tensor *data = inference_input(inference, node, 0);
    bool holds_floats = dtype_is_float(data->dtype);
    *form = (TableForm){data->shape.rank, .block = node_int(node, "block_size", 128)};
    if (!inference_axis(inference, node_int(node, "gather_axis", 0), form->rank,
                        &form->gather_axis) ||
        !inference_axis(inference, node_int(node, "quantize_axis", 1), form->rank,
                        &form->block_axis))
        return false;
    if (holds_floats && form->block == 0)
        form->block = (int64_t)1 << 30;
    if (!read_blocks(inference, node, form->block, &form->bits))
        return false;
    for (int axis = 0; axis < form->rank; axis++)
        form->extents[axis] = data->shape.dims[axis];
    if (data->dtype != DTYPE_UINT8) {
        form->bits = 0;
        return (!holds_floats || node_input(node, 3) == NO_VALUE ||
                INFER_FAIL(inference, "floats have no zero points")) &&
               read_scales(inference, node, holds_floats, form);
    }
    if (form->gather_axis != 0 || form->block_axis != form->rank - 1 || form->rank < 2)
        return INFER_OPEN(inference, "its documents pack bytes only along a quantized last axis");
    form->extents[form->rank - 1] *= 8 / form->bits;
    form->usual_zero_point = 1 << (form->bits - 1);
    return read_scales(inference, node, false, form);
}

bool infer_table(const Inference *inference, const Node *node) {
    TableForm form;
    const Shape *indices = inference_shape(inference, node, 1);
    Shape output = {0};
    return table_form(inference, node, &form) &&
           inference_append(inference, &output, form.extents, form.gather_axis) &&
           inference_append(inference, &output, indices->dims, indices->rank) &&
           inference_append(inference, &output, form.extents + form.gather_axis + 1,
                            form.rank - form.gather_axis - 1) &&
           inference_set_shape(inference, node, 0, &output);
}

bool experts_form(const Inference *inference, const Node *node, ExpertsForm *form) {
    enum { APART, INTERLEAVED, CONCATENATED };
    const Shape *input = inference_shape(inference, node, 0);
    const int64_t *second = inference_shape(inference, node, EXPERT_SECOND)->dims;
    int64_t fusion = APART;
    if (!inference_expect_rank(inference, node, 0, 2, 3) ||
        !inference_expect_rank(inference, node, EXPERT_SECOND, 3, 3) ||
        !inference_read_attribute(inference, node, "swiglu_fusion", APART, CONCATENATED, &fusion))
        return false;
    *form = (ExpertsForm){shape_span(input, 0, input->rank - 1),
                          input->dims[input->rank - 1],
                          second[0],
                          1,
                          second[2],
                          .activation = (ExpertActivation)node_choice(node, "activation_type"),
                          node_float(node, "activation_alpha", 1),
                          node_float(node, "activation_beta", 0),
                          node_float(node, "swiglu_limit", INFINITY),
                          node_int(node, "normalize_routing_weights", 0) != 0};
    bool is_fused = form->activation == EXPERT_SWIGLU && fusion != APART;
    bool has_third = node_input(node, EXPERT_THIRD) != NO_VALUE;
    if (form->activation == EXPERT_SWIGLU && is_fused == has_third)
        return INFER_OPEN(inference, "swiglu_fusion and its third matrix do not fit its documents");
    form->first_rows = (1 + is_fused) * form->units;
    form->unit_step = is_fused && fusion == INTERLEAVED ? 2 : 1;
    form->partner = !is_fused ? 0 : fusion == INTERLEAVED ? 1 : form->units;
    const Shape expected[] = {[EXPERT_ROUTER] = {2, {form->tokens, form->experts}},
                              {3, {form->experts, form->first_rows, form->hidden}},
                              {2, {form->experts, form->first_rows}},
                              {3, {form->experts, form->hidden, form->units}},
                              {2, {form->experts, form->hidden}},
                              {3, {form->experts, form->units, form->hidden}},
                              {2, {form->experts, form->units}}};
    for (size_t position = EXPERT_ROUTER; position < COUNT_OF(expected); position++)
        if (!inference_expect_shape(inference, node, position, expected[position]))
            return false;
    return inference_read_attribute(inference, node, "k", 1, form->experts, &form->chosen);
}

bool infer_experts(const Inference *inference, const Node *node) {
    ExpertsForm form;
    return experts_form(inference, node, &form) && infer_same_shape(inference, node);
}
