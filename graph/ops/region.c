#include "graph/ops/region.h"

#include <inttypes.h>

#include "graph/ops/layout.h"

static const Choice pad_modes[] = {
    {"constant"}, {"reflect"}, {"edge"}, {"wrap", .since = 19}, {NULL}};
static const Choice block_orders[] = {{"DCR"}, {"CRD"}, {NULL}};

const AttributeSpec slice_attributes[] = {
    {"starts", ATTRIBUTE_INTS, .before = 10, .required = true},
    {"ends", ATTRIBUTE_INTS, .before = 10, .required = true},
    {"axes", ATTRIBUTE_INTS, .before = 10},
    {NULL},
};
const AttributeSpec split_attributes[] = {
    {"axis", ATTRIBUTE_INT},
    {"split", ATTRIBUTE_INTS, .before = 13},
    {"num_outputs", ATTRIBUTE_INT, .since = 18},
    {NULL},
};
const AttributeSpec pad_attributes[] = {
    {"mode", ATTRIBUTE_STRING, .choices = pad_modes},
    {"pads", ATTRIBUTE_INTS, .before = 11, .required = true},
    {"value", ATTRIBUTE_FLOAT, .before = 11},
    {NULL},
};
const AttributeSpec depth_to_space_attributes[] = {
    {"blocksize", ATTRIBUTE_INT, .required = true},
    {"mode", ATTRIBUTE_STRING, .since = 11, .choices = block_orders},
    {NULL},
};
const AttributeSpec space_to_depth_attributes[] = {
    {"blocksize", ATTRIBUTE_INT, .required = true},
    {"mode", ATTRIBUTE_STRING, .since = 28, .choices = block_orders},
    {NULL},
};
const AttributeSpec trilu_attributes[] = {{"upper", ATTRIBUTE_INT}, {NULL}};

/* No extent is larger, so sums of a few such numbers cannot overflow. */
static const int64_t largest_extent = (int64_t)1 << 48;

static bool expect_length(const Inference *inference, const Node *node, size_t position,
                          int64_t length) {
    const Tensor *operand = inference_operand(inference, node, position);
    return !operand || shape_equal(&operand->shape, &(Shape){1, {length}}) ||
           INFER_FAIL(inference, "%s must have the shape [%" PRId64 "], not %s",
                      op_operand(node->op, position)->name, length,
                      shape_text(&operand->shape).text);
}

/* The axes in the fourth operand, or else the first `count`. */
static bool listed_axes(const Inference *inference, const Node *node, int64_t count,
                        int axes[MAX_RANK]) {
    int rank = inference_shape(inference, node, 0)->rank;
    const Tensor *given = inference_operand(inference, node, 3);
    if (count > rank)
        return INFER_FAIL(inference, "names %" PRId64 " axes of an input of rank %d", count, rank);
    for (int i = 0; i < count; i++)
        axes[i] = i;
    return expect_length(inference, node, 3, count) &&
           (!given || inference_axes(inference, given, rank, axes));
}

static int64_t clamp_index(int64_t index, int64_t extent, int64_t least, int64_t most) {
    if (index < 0)
        index += extent;
    return index < least ? least : index > most ? most : index;
}

bool slice_form(const Inference *inference, const Node *node, StridedForm *form) {
    const Shape *input = inference_shape(inference, node, 0);
    const Tensor *starts = inference_operand(inference, node, 1);
    const Tensor *ends = inference_operand(inference, node, 2);
    const Tensor *steps = inference_input(inference, node, 4);
    int64_t count = tensor_count(starts);
    int axes[MAX_RANK] = {0};
    if (!expect_length(inference, node, 1, count) || !expect_length(inference, node, 2, count) ||
        !expect_length(inference, node, 4, count) || !listed_axes(inference, node, count, axes))
        return false;
    *form = (StridedForm){*input};
    shape_strides(input, form->strides);
    for (int i = 0; i < count; i++) {
        int64_t extent = input->dims[axes[i]];
        int64_t step = steps ? tensor_integer(steps, i) : 1;
        if (step == 0)
            return INFER_FAIL(inference, "a step is 0");
        if (extent == 0)
            continue;
        int64_t last = step > 0 ? extent : extent - 1;
        int64_t start = clamp_index(tensor_integer(starts, i), extent, 0, last);
        int64_t span =
            clamp_index(tensor_integer(ends, i), extent, step > 0 ? 0 : -1, last) - start;
        int64_t length =
            span != 0 && (span > 0) == (step > 0) ? (span > 0 ? span - 1 : span + 1) / step + 1 : 0;
        form->view.dims[axes[i]] = length;
        form->start += start * form->strides[axes[i]];
        form->strides[axes[i]] *= length > 1 ? step : 1;
    }
    form->output = form->view;
    return true;
}

bool shape_from_operand(const Inference *inference, const Node *node, size_t position,
                        Shape *shape) {
    const Tensor *operand = inference_input(inference, node, position);
    *shape = (Shape){0};
    return inference_expect_rank(inference, node, position, 1, 1) &&
           inference_append(inference, shape, operand->data, tensor_count(operand)) &&
           shape_check(shape, inference->status);
}

bool expand_form(const Inference *inference, const Node *node, StridedForm *form) {
    const Shape *input = inference_shape(inference, node, 0);
    Shape wanted;
    *form = (StridedForm){0};
    if (!shape_from_operand(inference, node, 1, &wanted))
        return false;
    if (!shape_broadcast(input, &wanted, &form->view))
        return INFER_FAIL(inference, "cannot expand %s to %s", shape_text(input).text,
                          shape_text(&wanted).text);
    shape_broadcast_strides(input, &form->view, form->strides);
    form->output = form->view;
    return true;
}

bool blocks_form(const Inference *inference, const Node *node, StridedForm *form) {
    if (!inference_expect_rank(inference, node, 0, 4, 4))
        return false;
    const int64_t *dims = inference_shape(inference, node, 0)->dims;
    int64_t block = node_int(node, "blocksize", 0);
    bool to_space = node->op == OP_DEPTH_TO_SPACE;
    bool channels_first = node_choice(node, "mode") == 1;
    const int64_t largest_block = 1 << 12;
    if (block < 1 || block > largest_block ||
        (to_space ? dims[1] % (block * block) != 0 : dims[2] % block != 0 || dims[3] % block != 0))
        return INFER_FAIL(inference, "blocksize=%" PRId64 " does not fit %s", block,
                          shape_text(inference_shape(inference, node, 0)).text);
    /* The input is split into six axes, which are permuted. */
    static const int permutations[2][2][MAX_RANK] = {{{0, 3, 5, 1, 2, 4}, {0, 1, 3, 5, 2, 4}},
                                                     {{0, 3, 4, 1, 5, 2}, {0, 1, 4, 2, 5, 3}}};
    int64_t depth = dims[1] / (block * block);
    Shape split = {6, {dims[0], dims[1], dims[2] / block, block, dims[3] / block, block}};
    if (to_space)
        split = (Shape){6,
                        {dims[0], channels_first ? depth : block, block,
                         channels_first ? block : depth, dims[2], dims[3]}};
    if (!shape_check(&split, inference->status))
        return false;
    const int *permutation = permutations[to_space][channels_first];
    *form = (StridedForm){{6}};
    for (int axis = 0; axis < split.rank; axis++)
        form->view.dims[axis] = split.dims[permutation[axis]];
    permuted_strides(&split, permutation, form->strides);
    form->output =
        to_space ? (Shape){4, {dims[0], depth, dims[2] * block, dims[3] * block}}
                 : (Shape){4, {dims[0], dims[1] * block * block, dims[2] / block, dims[3] / block}};
    return true;
}

static bool pad_axis(const Inference *inference, PadForm *form, int axis, int64_t before,
                     int64_t after) {
    if (before < -largest_extent || before > largest_extent || after < -largest_extent ||
        after > largest_extent)
        return INFER_FAIL(inference, "the pads are out of range");
    int64_t extent = form->output.dims[axis];
    int64_t kept = extent + (before < 0 ? before : 0) + (after < 0 ? after : 0);
    int64_t added = before > after ? before : after;
    form->before[axis] = before;
    form->output.dims[axis] += before + after;
    if (form->output.dims[axis] < 0 || (form->mode != PAD_CONSTANT && extent == 0 && added > 0))
        return INFER_FAIL(inference,
                          "cannot pad an extent of %" PRId64 " by %" PRId64 " and %" PRId64, extent,
                          before, after);
    if (form->mode == PAD_REFLECT && extent == 1 && added > 0)
        return INFER_OPEN(inference, "the specification leaves open how one element is reflected");
    bool reads_what_is_cut = form->mode == PAD_WRAP ||
                             (form->mode == PAD_REFLECT && added >= kept) ||
                             (form->mode == PAD_EDGE && kept == 0);
    if (kept < 0 || (kept < extent && added > 0 && reads_what_is_cut))
        return INFER_OPEN(inference,
                          "the specification leaves open whether Pad cuts or adds first");
    return true;
}

static bool center_form(const Inference *inference, const Node *node, PadForm *form) {
    const Tensor *named = node_tensor(node, "axes");
    int axes[MAX_RANK] = {0};
    Shape extents;
    if (!shape_from_operand(inference, node, 1, &extents) ||
        !expect_length(inference, node, 1, named ? tensor_count(named) : form->output.rank) ||
        (named && !inference_axes(inference, named, form->output.rank, axes)))
        return false;
    for (int i = 0; i < extents.rank; i++) {
        int axis = named ? axes[i] : i;
        form->before[axis] = (extents.dims[i] - form->output.dims[axis]) / 2;
        form->output.dims[axis] = extents.dims[i];
    }
    return true;
}

bool pad_form(const Inference *inference, const Node *node, PadForm *form) {
    *form = (PadForm){(PadMode)node_choice(node, "mode"),
                      .output = *inference_shape(inference, node, 0)};
    if (node->op == OP_CENTER_CROP_PAD)
        return center_form(inference, node, form);
    const Tensor *pads = inference_operand(inference, node, 1);
    const Tensor *given_axes = inference_input(inference, node, 3);
    int64_t count = given_axes ? tensor_count(given_axes) : form->output.rank;
    int axes[MAX_RANK] = {0};
    if (!expect_length(inference, node, 1, 2 * count) ||
        !inference_expect_scalar(inference, node, 2) || !listed_axes(inference, node, count, axes))
        return false;
    for (int i = 0; i < count; i++)
        if (!pad_axis(inference, form, axes[i], tensor_integer(pads, i),
                      tensor_integer(pads, count + i)))
            return false;
    return true;
}

bool tile_form(const Inference *inference, const Node *node, PadForm *form) {
    *form = (PadForm){PAD_WRAP, .output = *inference_shape(inference, node, 0)};
    if (!expect_length(inference, node, 1, form->output.rank))
        return false;
    for (int axis = 0; axis < form->output.rank; axis++) {
        int64_t repeats = tensor_integer(inference_input(inference, node, 1), axis);
        if (repeats < 0 ||
            __builtin_mul_overflow(form->output.dims[axis], repeats, &form->output.dims[axis]))
            return INFER_FAIL(inference, "cannot repeat an axis %" PRId64 " times", repeats);
    }
    return true;
}

bool infer_slice(const Inference *inference, const Node *node) {
    StridedForm form;
    return slice_form(inference, node, &form) &&
           inference_set_shape(inference, node, 0, &form.output);
}

bool infer_expand(const Inference *inference, const Node *node) {
    StridedForm form;
    return expand_form(inference, node, &form) &&
           inference_set_shape(inference, node, 0, &form.output);
}

bool infer_blocks(const Inference *inference, const Node *node) {
    StridedForm form;
    return blocks_form(inference, node, &form) &&
           inference_set_shape(inference, node, 0, &form.output);
}

bool infer_pad(const Inference *inference, const Node *node) {
    PadForm form;
    return pad_form(inference, node, &form) &&
           inference_set_shape(inference, node, 0, &form.output);
}

bool infer_tile(const Inference *inference, const Node *node) {
    PadForm form;
    return tile_form(inference, node, &form) &&
           inference_set_shape(inference, node, 0, &form.output);
}

int split_axis_of(const Inference *inference, const Node *node) {
    return concat_axis(node, inference_shape(inference, node, 0)->rank);
}

bool infer_split(const Inference *inference, const Node *node) {
    Shape shape = *inference_shape(inference, node, 0);
    const Tensor *sizes = inference_operand(inference, node, 1);
    int64_t parts = (int64_t)node->outputs.count;
    int axis;
    if (!inference_axis(inference, node_int(node, "axis", 0), shape.rank, &axis) ||
        !expect_length(inference, node, 1, parts))
        return false;
    bool counted = node_attribute(node, "num_outputs") != NULL;
    if (inference->model->opset >= 18 &&
        (counted == (sizes != NULL) || node_int(node, "num_outputs", parts) != parts))
        return INFER_FAIL(inference, "needs either split, or num_outputs to match its outputs");
    int64_t extent = shape.dims[axis];
    int64_t chunk = (extent + parts - 1) / parts;
    if (counted && extent > 0 && chunk * (parts - 1) >= extent)
        return INFER_OPEN(inference,
                          "the specification leaves open a split with nothing for its last part");
    int64_t left = extent;
    for (int64_t i = 0; i < parts; i++) {
        shape.dims[axis] = sizes                       ? tensor_integer(sizes, i)
                           : counted && i == parts - 1 ? left
                                                       : chunk;
        if (shape.dims[axis] < 0 || shape.dims[axis] > left ||
            (i == parts - 1 && shape.dims[axis] != left))
            return INFER_FAIL(inference, "its parts do not add up to the extent %" PRId64, extent);
        left -= shape.dims[axis];
        if (!inference_set_shape(inference, node, (size_t)i, &shape))
            return false;
    }
    return true;
}

bool infer_trilu(const Inference *inference, const Node *node) {
    return inference_expect_rank(inference, node, 0, 2, MAX_RANK) &&
           inference_expect_scalar(inference, node, 1) &&
           inference_set_shape(inference, node, 0, inference_shape(inference, node, 0));
}

void fold_slice(const Inference *inference, const Node *node) {
    StridedForm form;
    if (!slice_form(inference, node, &form))
        return;
    Tensor *output = inference_new_contents(inference, node);
    Walk walk = walk_strided(&form.view, form.strides);
    for (int64_t i = 0; i < tensor_count(output); i++, walk_next(&walk))
        tensor_copy_element(output, i, inference_input(inference, node, 0),
                            form.start + walk.offset[0]);
}
