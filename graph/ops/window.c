#include "graph/ops/window.h"
#include "graph/ops/region.h"

#include <inttypes.h>

static const Choice auto_pads[] = {{"NOTSET"}, {"SAME_UPPER"}, {"SAME_LOWER"}, {"VALID"}, {NULL}};

/* Opset 20 renamed two modes. Each is a GridMode modulo 3. */
static const Choice grid_modes[] = {
    {"linear", .since = 20},
    {"nearest"},
    {"cubic", .since = 20},
    {"bilinear", .before = 20},
    {"nearest"},
    {"bicubic", .before = 20},
    {NULL},
};
static const Choice grid_paddings[] = {{"zeros"}, {"border"}, {"reflection"}, {NULL}};

/* clang-format off */
#define PLACEMENT(needs_kernel, dilations_since)                                                   \
    {"kernel_shape", ATTRIBUTE_INTS, .required = (needs_kernel)}, {"strides", ATTRIBUTE_INTS},     \
    {"dilations", ATTRIBUTE_INTS, .since = (dilations_since)}, {"pads", ATTRIBUTE_INTS},           \
    {"auto_pad", ATTRIBUTE_STRING, .choices = auto_pads}
/* clang-format on */

const AttributeSpec conv_attributes[] = {PLACEMENT(false, 1), {"group", ATTRIBUTE_INT}, {NULL}};
static const Choice conv_activations[] = {{""},          {"Relu"}, {"LeakyRelu"},
                                          {"Sigmoid"},   {"Tanh"}, {"HardSigmoid"},
                                          {"HardSwish"}, {"Clip"}, {NULL}};
const AttributeSpec fused_conv_attributes[] = {
    PLACEMENT(false, 1),
    {"group", ATTRIBUTE_INT},
    {"activation", ATTRIBUTE_STRING, .choices = conv_activations},
    {"activation_params", ATTRIBUTE_FLOATS},
    {NULL}};
const AttributeSpec conv_transpose_attributes[] = {
    PLACEMENT(false, 1),
    {"group", ATTRIBUTE_INT},
    {"output_padding", ATTRIBUTE_INTS},
    {"output_shape", ATTRIBUTE_INTS},
    {NULL},
};
const AttributeSpec max_pool_attributes[] = {
    PLACEMENT(true, 10),
    {"ceil_mode", ATTRIBUTE_INT, .since = 10},
    {"storage_order", ATTRIBUTE_INT, .since = 8},
    {NULL},
};
const AttributeSpec average_pool_attributes[] = {
    PLACEMENT(true, 19),
    {"ceil_mode", ATTRIBUTE_INT, .since = 10},
    {"count_include_pad", ATTRIBUTE_INT},
    {NULL},
};
const AttributeSpec lp_pool_attributes[] = {
    PLACEMENT(true, 18),
    {"ceil_mode", ATTRIBUTE_INT, .since = 18},
    {"p", ATTRIBUTE_INT},
    {NULL},
};
const AttributeSpec global_lp_pool_attributes[] = {{"p", ATTRIBUTE_INT}, {NULL}};
const AttributeSpec deform_conv_attributes[] = {{"kernel_shape", ATTRIBUTE_INTS},
                                                {"strides", ATTRIBUTE_INTS},
                                                {"dilations", ATTRIBUTE_INTS},
                                                {"pads", ATTRIBUTE_INTS},
                                                {"group", ATTRIBUTE_INT},
                                                {"offset_group", ATTRIBUTE_INT},
                                                {NULL}};
const AttributeSpec max_unpool_attributes[] = {{"kernel_shape", ATTRIBUTE_INTS, .required = true},
                                               {"strides", ATTRIBUTE_INTS},
                                               {"pads", ATTRIBUTE_INTS},
                                               {NULL}};
const AttributeSpec col2im_attributes[] = {
    {"strides", ATTRIBUTE_INTS}, {"dilations", ATTRIBUTE_INTS}, {"pads", ATTRIBUTE_INTS}, {NULL}};
const AttributeSpec grid_sample_attributes[] = {
    {"mode", ATTRIBUTE_STRING, .choices = grid_modes},
    {"padding_mode", ATTRIBUTE_STRING, .choices = grid_paddings},
    {"align_corners", ATTRIBUTE_INT},
    {NULL},
};

bool type_max_pool(Model *model, const Node *node, Status *status) {
    return model->opset >= 8 || node->outputs.count == 1 ||
           FAIL(status, STATUS_INVALID, "has no Indices before opset 8");
}

/* Fails unless a list is left out or has `length` numbers from `least` up. */
static bool check_list(const Inference *inference, const Node *node, const char *name, int length,
                       int64_t least) {
    const Tensor *list = node_tensor(node, name);
    if (list && tensor_count(list) != length)
        return INFER_FAIL(inference, "%s must have %d numbers, not %" PRId64, name, length,
                          tensor_count(list));
    for (int i = 0; list && i < length; i++)
        if (tensor_integer(list, i) < least || tensor_integer(list, i) > INT32_MAX)
            return INFER_FAIL(inference, "%s cannot hold %" PRId64, name, tensor_integer(list, i));
    return true;
}

static int64_t list_item(const Node *node, const char *name, int position, int64_t fallback) {
    const Tensor *list = node_tensor(node, name);
    return list ? tensor_integer(list, position) : fallback;
}

static int64_t reach_of(const WindowAxis *axis) {
    return (axis->kernel - 1) * axis->dilation + 1;
}

static void share_padding(WindowAxis *axis, int64_t total, AutoPad auto_pad) {
    axis->pad_before = auto_pad == AUTO_PAD_SAME_UPPER ? total / 2 : total - total / 2;
    axis->pad_after = total - axis->pad_before;
}

static bool place_windows(const Inference *inference, const Node *node, AutoPad auto_pad,
                          WindowAxis *axis) {
    if (auto_pad == AUTO_PAD_SAME_UPPER || auto_pad == AUTO_PAD_SAME_LOWER) {
        axis->output = (axis->input + axis->stride - 1) / axis->stride;
        int64_t total = (axis->output - 1) * axis->stride + reach_of(axis) - axis->input;
        share_padding(axis, total > 0 ? total : 0, auto_pad);
        if (total < 0 && node_int(node, "ceil_mode", 0))
            return INFER_OPEN(inference,
                              "the text and ONNX's shape inference differ on SAME with ceil_mode");
        return total >= -1 ||
               INFER_OPEN(inference,
                          "the specification leaves open whether auto_pad may pad by less than 0");
    }
    int64_t room = axis->input + axis->pad_before + axis->pad_after - reach_of(axis);
    if (room < 0)
        return INFER_OPEN(inference,
                          "the specification leaves open a kernel that is larger than its input");
    axis->output = room / axis->stride + 1;
    if (!node_int(node, "ceil_mode", 0))
        return true;
    if (auto_pad == AUTO_PAD_VALID && room % axis->stride != 0)
        return INFER_OPEN(inference,
                          "the text and ONNX's shape inference differ on VALID with ceil_mode");
    axis->output += room % axis->stride != 0;
    if ((axis->output - 1) * axis->stride < axis->input + axis->pad_before)
        return true;
    axis->output--;
    bool rule_is_stated = inference->model->opset >= 22 && node->op != OP_LP_POOL;
    return (rule_is_stated && (axis->output - 1) * axis->stride < axis->input + axis->pad_before) ||
           INFER_OPEN(inference, "the specification leaves open whether ceil_mode keeps a window "
                                 "that starts past the data");
}

static bool place_transposed(const Inference *inference, const Node *node, AutoPad auto_pad,
                             int position, WindowAxis *axis) {
    int64_t extra = list_item(node, "output_padding", position, 0);
    if (axis->input == 0 || (double)axis->input * (double)axis->stride > 0x1p48 ||
        (extra >= axis->stride && extra >= axis->dilation))
        return INFER_FAIL(inference, "the input, strides and output_padding do not fit");
    if (extra >= axis->stride)
        return INFER_OPEN(
            inference, "the specification leaves open whether output_padding may reach the stride");
    int64_t full = axis->stride * (axis->input - 1) + extra + reach_of(axis);
    bool same = auto_pad == AUTO_PAD_SAME_UPPER || auto_pad == AUTO_PAD_SAME_LOWER;
    bool given = node_attribute(node, "output_shape") != NULL;
    axis->output =
        list_item(node, "output_shape", position,
                  same ? axis->input * axis->stride : full - axis->pad_before - axis->pad_after);
    if (!same && !given)
        return axis->output > 0 || INFER_FAIL(inference, "the pads leave no output");
    /* ONNX's inference gives up on this, with the wrong rank. */
    if (axis->output < axis->input)
        inference_note_refusable(inference);
    int64_t total = full - axis->output;
    /* ONNX's tests put one missing position at the end, where output_padding could have. */
    bool grows_by_one = total == -1 && !same && extra + 1 < axis->stride;
    share_padding(axis, total, grows_by_one ? AUTO_PAD_SAME_UPPER : auto_pad);
    bool old_text_differs = inference->model->opset < 11 && !grows_by_one &&
                            (total % 2 != 0 || (same && axis->stride > 1));
    if ((total < 0 && !grows_by_one) || (same && !given && extra > 0) || old_text_differs)
        return INFER_OPEN(inference,
                          "the specification leaves open how this output size is padded");
    return true;
}

static bool read_weights(const Inference *inference, const Node *node, WindowForm *form) {
    size_t position = node->op == OP_QLINEAR_CONV ? 3 : 1;
    if (!inference_expect_rank(inference, node, position, form->output.rank, form->output.rank))
        return false;
    const Shape *weights = inference_shape(inference, node, position);
    int64_t groups = form->groups = node_int(node, "group", 1);
    bool transposed = node->op == OP_CONV_TRANSPOSE;
    int64_t joined = 0;
    bool fits = groups >= 1 && !__builtin_mul_overflow(weights->dims[1], groups, &joined) &&
                weights->dims[0] % groups == 0 &&
                form->channels == (transposed ? weights->dims[0] : joined);
    form->features = transposed ? joined : weights->dims[0];
    for (int i = 0; i < form->spatial_rank; i++) {
        int64_t kernel = form->axes[i].kernel = weights->dims[i + 2];
        fits &= kernel > 0 && kernel <= INT32_MAX &&
                kernel == list_item(node, "kernel_shape", i, kernel);
    }
    if (!fits)
        return INFER_FAIL(inference,
                          "W of shape %s does not fit %" PRId64 " channels, group=%" PRId64
                          " and kernel_shape",
                          shape_text(weights).text, form->channels, groups);
    return inference_expect_shape(inference, node, op_operand_named(node->op, "B"),
                                  (Shape){1, {form->features}});
}

static bool read_axes(const Inference *inference, const Node *node, const int64_t *extents,
                      WindowForm *form) {
    int rank = form->spatial_rank;
    if (!check_list(inference, node, "kernel_shape", rank, 1) ||
        !check_list(inference, node, "strides", rank, 1) ||
        !check_list(inference, node, "dilations", rank, 1) ||
        !check_list(inference, node, "pads", 2 * rank, 0) ||
        !check_list(inference, node, "output_padding", rank, 0) ||
        !check_list(inference, node, "output_shape", rank, 1))
        return false;
    for (int i = 0; i < rank; i++)
        form->axes[i] = (WindowAxis){extents[i],
                                     1,
                                     list_item(node, "kernel_shape", i, extents[i]),
                                     list_item(node, "strides", i, 1),
                                     list_item(node, "dilations", i, 1),
                                     list_item(node, "pads", i, 0),
                                     list_item(node, "pads", rank + i, 0)};
    return true;
}

bool window_form(const Inference *inference, const Node *node, WindowForm *form) {
    bool global = !op_attribute(node->op, "kernel_shape");
    if (!inference_expect_rank(inference, node, 0, global ? 2 : 3, MAX_RANK))
        return false;
    const Shape *input = inference_shape(inference, node, 0);
    int rank = input->rank - 2;
    *form = (WindowForm){
        rank,
        .batch = input->dims[0],
        .channels = input->dims[1],
        .features = input->dims[1],
        .groups = 1,
        .order = node_int(node, "p", 2),
        .counts_padding = node_int(node, "count_include_pad", 0) != 0,
        .column_major = node_int(node, "storage_order", 0) != 0,
        .output = *input,
    };
    if (!read_axes(inference, node, input->dims + 2, form))
        return false;
    if (form->order < 1)
        return INFER_FAIL(inference, "p must be positive");
    if (op_attribute(node->op, "group") && !read_weights(inference, node, form))
        return false;
    AutoPad auto_pad = (AutoPad)node_choice(node, "auto_pad");
    form->output.dims[1] = form->features;
    for (int i = 0; i < rank; i++) {
        WindowAxis *axis = &form->axes[i];
        if (auto_pad != AUTO_PAD_NOT_SET && axis->pad_before + axis->pad_after > 0)
            return INFER_FAIL(inference, "cannot have both auto_pad and pads");
        if (!global &&
            !(node->op == OP_CONV_TRANSPOSE ? place_transposed(inference, node, auto_pad, i, axis)
                                            : place_windows(inference, node, auto_pad, axis)))
            return false;
        form->output.dims[i + 2] = axis->output;
    }
    return true;
}

bool infer_window(const Inference *inference, const Node *node) {
    WindowForm form;
    return window_form(inference, node, &form) &&
           inference_set_shape(inference, node, 0, &form.output) &&
           inference_set_shape(inference, node, 1, &form.output);
}

bool infer_deform_conv(const Inference *inference, const Node *node) {
    WindowForm form;
    int64_t groups = 1;
    if (!window_form(inference, node, &form) ||
        !inference_read_attribute(inference, node, "offset_group", 1, form.channels, &groups))
        return false;
    if (form.channels % groups != 0)
        return INFER_FAIL(inference, "offset_group does not divide the channels");
    Shape mask = form.output;
    mask.dims[1] = groups * shape_span(inference_shape(inference, node, 1), 2, mask.rank);
    Shape offsets = mask;
    offsets.dims[1] *= form.spatial_rank;
    return inference_expect_shape(inference, node, 2, offsets) &&
           inference_expect_shape(inference, node, 4, mask) &&
           inference_set_shape(inference, node, 0, &form.output);
}

bool infer_max_unpool(const Inference *inference, const Node *node) {
    Shape output = *inference_shape(inference, node, 0);
    WindowForm form = {output.rank - 2};
    if (!inference_expect_rank(inference, node, 0, 3, MAX_RANK) ||
        !inference_expect_shape(inference, node, 1, output) ||
        !inference_expect_shape(inference, node, 2, (Shape){1, {output.rank}}) ||
        !read_axes(inference, node, output.dims + 2, &form))
        return false;
    for (int i = 0; i < form.spatial_rank; i++) {
        const WindowAxis *axis = &form.axes[i];
        if (axis->input > INT32_MAX)
            return INFER_FAIL(inference, "the input is too large");
        output.dims[i + 2] =
            (axis->input - 1) * axis->stride + axis->kernel - axis->pad_before - axis->pad_after;
    }
    Shape unpadded = output;
    if (node_input(node, 2) != NO_VALUE && !shape_from_operand(inference, node, 2, &output))
        return false;
    /* The specification speaks only of an output_shape that pads the spatial axes. */
    for (int axis = 0; axis < output.rank; axis++)
        if (output.dims[axis] < unpadded.dims[axis] ||
            (axis < 2 && output.dims[axis] > unpadded.dims[axis]))
            inference_note_refusable(inference);
    return inference_set_shape(inference, node, 0, &output) &&
           (shape_count(&output) > 0 || shape_count(inference_shape(inference, node, 0)) == 0 ||
            INFER_FAIL(inference, "the output is empty, so no index is in range"));
}

bool col2im_form(const Inference *inference, const Node *node, WindowForm *form) {
    const Shape *input = inference_shape(inference, node, 0);
    Shape image;
    Shape block;
    if (!inference_expect_rank(inference, node, 0, 3, 3) ||
        !shape_from_operand(inference, node, 1, &image) ||
        !shape_from_operand(inference, node, 2, &block))
        return false;
    *form = (WindowForm){image.rank, .batch = input->dims[0], .output = {2, {input->dims[0]}}};
    if (block.rank != image.rank || shape_count(&block) == 0 || shape_count(&block) > INT32_MAX ||
        input->dims[1] % shape_count(&block) != 0)
        return INFER_FAIL(inference, "blocks of %s do not fit %s", shape_text(&block).text,
                          shape_text(input).text);
    form->output.dims[1] = form->channels = input->dims[1] / shape_count(&block);
    if (!inference_append(inference, &form->output, image.dims, image.rank) ||
        !read_axes(inference, node, image.dims, form))
        return false;
    double blocks = 1;
    for (int i = 0; i < image.rank; i++) {
        WindowAxis *axis = &form->axes[i];
        axis->kernel = block.dims[i];
        if (!place_windows(inference, node, AUTO_PAD_NOT_SET, axis))
            return false;
        axis->input = axis->output;
        axis->output = image.dims[i];
        blocks *= (double)axis->input;
    }
    return blocks == (double)input->dims[2] ||
           INFER_FAIL(inference, "the image has %g blocks, and the input %" PRId64, blocks,
                      input->dims[2]);
}

bool infer_col2im(const Inference *inference, const Node *node) {
    WindowForm form;
    return col2im_form(inference, node, &form) &&
           inference_set_shape(inference, node, 0, &form.output);
}

bool grid_form(const Inference *inference, const Node *node, GridForm *form) {
    bool only_images = inference->model->opset < 20;
    if (!inference_expect_rank(inference, node, 0, only_images ? 4 : 3, only_images ? 4 : MAX_RANK))
        return false;
    const Shape *input = inference_shape(inference, node, 0);
    const Shape *grid = inference_shape(inference, node, 1);
    if (grid->rank != input->rank || grid->dims[0] != input->dims[0] ||
        grid->dims[grid->rank - 1] != input->rank - 2 || shape_span(input, 2, input->rank) == 0)
        return INFER_FAIL(inference, "a grid of shape %s cannot sample %s", shape_text(grid).text,
                          shape_text(input).text);
    *form = (GridForm){(GridMode)(node_choice(node, "mode") % (GRID_CUBIC + 1)),
                       (GridPadding)node_choice(node, "padding_mode"),
                       node_int(node, "align_corners", 0) != 0, *input};
    for (int axis = 2; axis < input->rank; axis++)
        form->output.dims[axis] = grid->dims[axis - 1];
    return true;
}

bool infer_grid_sample(const Inference *inference, const Node *node) {
    GridForm form;
    return grid_form(inference, node, &form) &&
           inference_set_shape(inference, node, 0, &form.output);
}
