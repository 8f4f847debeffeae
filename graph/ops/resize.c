#include "graph/ops/resize.h"

#include <inttypes.h>
#include <math.h>

static const Choice modes[] = {{"nearest"}, {"linear"}, {"cubic", .since = 11}, {NULL}};
static const Choice mappings[] = {
    {"half_pixel"},
    {"asymmetric"},
    {"align_corners"},
    {"pytorch_half_pixel"},
    {"tf_crop_and_resize"},
    {"half_pixel_symmetric", .since = 19},
    {"tf_half_pixel_for_nn", .before = 13},
    {NULL},
};
static const Choice roundings[] = {
    {"round_prefer_floor"}, {"round_prefer_ceil"}, {"floor"}, {"ceil"}, {NULL}};
static const Choice aspects[] = {{"stretch"}, {"not_larger"}, {"not_smaller"}, {NULL}};

const AttributeSpec resize_attributes[] = {
    {"mode", ATTRIBUTE_STRING, .choices = modes},
    {"coordinate_transformation_mode", ATTRIBUTE_STRING, .since = 11, .choices = mappings},
    {"nearest_mode", ATTRIBUTE_STRING, .since = 11, .choices = roundings},
    {"cubic_coeff_a", ATTRIBUTE_FLOAT, .since = 11},
    {"exclude_outside", ATTRIBUTE_INT, .since = 11},
    {"extrapolation_value", ATTRIBUTE_FLOAT, .since = 11},
    {"antialias", ATTRIBUTE_INT, .since = 18},
    {"axes", ATTRIBUTE_INTS, .since = 18},
    {"keep_aspect_ratio_policy", ATTRIBUTE_STRING, .since = 18, .choices = aspects},
    {NULL},
};

const AttributeSpec upsample_attributes[] = {
    {"mode", ATTRIBUTE_STRING, .choices = modes},
    {"scales", ATTRIBUTE_FLOATS, .before = 9, .required = true},
    {NULL}};

/* The axes that roi, scales and sizes speak of. */
typedef struct {
    int count;
    ResizeAxis *axes[MAX_RANK];
} Listed;

/* An empty tensor stands for an operand that is left out. */
static const Tensor *given_operand(const Inference *inference, const Node *node, size_t position) {
    const Tensor *operand =
        op_operand(node->op, position) ? inference_operand(inference, node, position) : NULL;
    return operand && tensor_count(operand) > 0 ? operand : NULL;
}

static bool check_length(const Inference *inference, const Tensor *operand, const char *name,
                         int length) {
    if (!operand || operand->shape.rank != 1 || tensor_count(operand) != length)
        return INFER_FAIL(inference, "%s must have the shape [%d]", name, length);
    return true;
}

static bool list_axes(const Inference *inference, const Node *node, ResizeForm *form,
                      Listed *listed) {
    int rank = form->output.rank;
    const Tensor *axes = node_tensor(node, "axes");
    if (axes && tensor_count(axes) == 0)
        axes = NULL;
    int order[MAX_RANK] = {0};
    if (axes && !inference_axes(inference, axes, rank, order))
        return false;
    listed->count = axes ? (int)tensor_count(axes) : rank;
    for (int i = 0; i < listed->count; i++)
        listed->axes[i] = &form->axes[axes ? order[i] : i];
    return true;
}

static bool apply_roi(const Inference *inference, const Tensor *roi, const Listed *listed) {
    if (!check_length(inference, roi, "roi", 2 * listed->count))
        return false;
    for (int i = 0; i < listed->count; i++) {
        listed->axes[i]->start = tensor_real(roi, i);
        listed->axes[i]->end = tensor_real(roi, listed->count + i);
        if (!isfinite(listed->axes[i]->start) || !isfinite(listed->axes[i]->end))
            return INFER_FAIL(inference, "roi is not finite");
    }
    return true;
}

static bool apply_scales(const Inference *inference, const Tensor *scales, const Listed *listed) {
    if (!check_length(inference, scales, "scales", listed->count))
        return false;
    for (int i = 0; i < listed->count; i++) {
        ResizeAxis *axis = listed->axes[i];
        axis->scale = tensor_real(scales, i);
        double length = (double)axis->input * axis->scale;
        if (axis->scale < 1 && inference->model->opset < 10)
            return INFER_FAIL(inference, "cannot scale down before opset 10");
        if (!(axis->scale > 0 && length < 0x1p48))
            return INFER_FAIL(inference, "the scale %g is out of range", axis->scale);
        axis->output = (int64_t)length;
        if (floorf((float)length) != floor(length))
            return INFER_OPEN(inference,
                              "%" PRId64 " times the scale %.9g has another floor in float32",
                              axis->input, axis->scale);
        if (floor(length * (axis->end - axis->start)) != floor(length))
            return INFER_OPEN(
                inference, "the specification leaves open whether roi changes the output's size");
    }
    return true;
}

static bool keep_aspect(const Inference *inference, ResizeAspect aspect, const Listed *listed) {
    ResizeAxis leader = {0};
    for (int i = 0; i < listed->count; i++) {
        const ResizeAxis *axis = listed->axes[i];
        if (axis->input == 0)
            return INFER_OPEN(inference, "an empty input has no aspect ratio");
        if (i == 0 ||
            (aspect == ASPECT_NOT_LARGER ? axis->scale < leader.scale : axis->scale > leader.scale))
            leader = *axis;
    }
    for (int i = 0; i < listed->count; i++) {
        ResizeAxis *axis = listed->axes[i];
        double length =
            floor((double)leader.output * (double)axis->input / (double)leader.input + 0.5);
        if (length > 0x1p48)
            return INFER_FAIL(inference, "the sizes are out of range");
        float rough_scale = (float)leader.output / (float)leader.input;
        if (roundf(rough_scale * (float)axis->input) != length)
            return INFER_OPEN(
                inference, "the extent that keeps the aspect ratio rounds another way in float32");
        axis->scale = leader.scale;
        axis->output = (int64_t)length;
    }
    return true;
}

static bool apply_sizes(const Inference *inference, const Tensor *sizes, ResizeAspect aspect,
                        const Listed *listed) {
    if (!check_length(inference, sizes, "sizes", listed->count))
        return false;
    for (int i = 0; i < listed->count; i++) {
        ResizeAxis *axis = listed->axes[i];
        axis->output = tensor_integer(sizes, i);
        if (axis->output < 0 || (axis->input == 0 && axis->output > 0))
            return INFER_FAIL(inference, "cannot resize an extent of %" PRId64 " to %" PRId64,
                              axis->input, axis->output);
        axis->scale = axis->input > 0 ? (double)axis->output / (double)axis->input : 1;
    }
    return aspect == ASPECT_STRETCH || keep_aspect(inference, aspect, listed);
}

bool resize_axis_is_unchanged(const ResizeAxis *axis) {
    return axis->scale == 1 && axis->start == 0 && axis->end == 1;
}

/* Its formula adds half a pixel even at a scale of 1, where runtimes leave the axis alone. */
static bool shifts_an_unchanged_axis(const ResizeForm *form) {
    bool rounds_back = form->mode == RESIZE_NEAREST &&
                       (form->rounding == ROUND_FLOOR || form->rounding == ROUND_PREFER_FLOOR);
    if (form->mapping != MAPPING_TF_HALF_PIXEL || rounds_back)
        return false;
    for (int axis = 0; axis < form->output.rank; axis++)
        if (form->axes[axis].input > 1 && form->axes[axis].input == form->axes[axis].output)
            return true;
    return false;
}

bool resize_form(const Inference *inference, const Node *node, ResizeForm *form) {
    const Shape *input = &inference_input(inference, node, 0)->shape;
    *form = (ResizeForm){
        .mode = (ResizeMode)node_choice(node, "mode"),
        .mapping = (ResizeMapping)node_choice(node, "coordinate_transformation_mode"),
        .rounding = (ResizeRounding)node_choice(node, "nearest_mode"),
        .antialias = node_int(node, "antialias", 0) != 0,
        .exclude_outside = node_int(node, "exclude_outside", 0) != 0,
        .cubic_a = node_float(node, "cubic_coeff_a", -0.75F),
        .extrapolation = node_float(node, "extrapolation_value", 0),
        .output = *input,
    };
    for (int axis = 0; axis < input->rank; axis++)
        form->axes[axis] = (ResizeAxis){input->dims[axis], input->dims[axis], .scale = 1, .end = 1};

    /* Opset 10 has scales where roi came later, and the formulas of Upsample. */
    bool is_first_form = inference->model->opset < 11;
    if (is_first_form) {
        form->mapping = MAPPING_ASYMMETRIC;
        form->rounding = ROUND_FLOOR;
    }
    const Tensor *scales = given_operand(inference, node, is_first_form ? 1 : 2);
    const Tensor *sizes = given_operand(inference, node, 3);
    if (!scales == !sizes)
        return INFER_FAIL(inference, "needs exactly one of scales and sizes");
    Listed listed;
    if (!list_axes(inference, node, form, &listed))
        return false;
    if (listed.count == 0)
        return INFER_FAIL(inference, "cannot resize a scalar");
    if (form->mapping == MAPPING_CROP &&
        !apply_roi(inference, given_operand(inference, node, 1), &listed))
        return false;
    ResizeAspect aspect = (ResizeAspect)node_choice(node, "keep_aspect_ratio_policy");
    if (!(scales ? apply_scales(inference, scales, &listed)
                 : apply_sizes(inference, sizes, aspect, &listed)))
        return false;
    for (int axis = 0; axis < input->rank; axis++)
        form->output.dims[axis] = form->axes[axis].output;
    for (int axis = 0; is_first_form && form->mode == RESIZE_NEAREST && axis < input->rank; axis++)
        if (form->axes[axis].scale < 1 && fmod(1, form->axes[axis].scale) != 0)
            return INFER_OPEN(inference, "opset 10 does not say which neighbour a downscale takes");
    if (shifts_an_unchanged_axis(form))
        return INFER_OPEN(inference,
                          "the specification leaves open whether tf_half_pixel_for_nn shifts "
                          "an axis that keeps its size");
    return true;
}

bool infer_resize(const Inference *inference, const Node *node) {
    ResizeForm form;
    return resize_form(inference, node, &form) &&
           inference_set_shape(inference, node, 0, &form.output);
}
