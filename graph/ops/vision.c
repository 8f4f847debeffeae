#include "graph/ops/vision.h"

#include "graph/ops/region.h"

static const Choice poolings[] = {{"avg"}, {"max"}, {NULL}};
static const Choice shifts[] = {{"half_pixel"}, {"output_half_pixel"}, {NULL}};

const AttributeSpec suppression_attributes[] = {{"center_point_box", ATTRIBUTE_INT}, {NULL}};
const AttributeSpec roi_align_attributes[] = {
    {"mode", ATTRIBUTE_STRING, .choices = poolings},
    {"coordinate_transformation_mode", ATTRIBUTE_STRING, .since = 16, .choices = shifts},
    {"output_height", ATTRIBUTE_INT},
    {"output_width", ATTRIBUTE_INT},
    {"sampling_ratio", ATTRIBUTE_INT},
    {"spatial_scale", ATTRIBUTE_FLOAT},
    {NULL},
};
const AttributeSpec roi_pool_attributes[] = {
    {"pooled_shape", ATTRIBUTE_INTS, .required = true}, {"spatial_scale", ATTRIBUTE_FLOAT}, {NULL}};
const AttributeSpec affine_grid_attributes[] = {{"align_corners", ATTRIBUTE_INT}, {NULL}};
const AttributeSpec center_crop_pad_attributes[] = {{"axes", ATTRIBUTE_INTS}, {NULL}};

bool roi_is_centered(const Inference *inference, const Node *node) {
    return inference->model->opset >= 16 &&
           node_choice(node, "coordinate_transformation_mode") == 0;
}

bool infer_suppression(const Inference *inference, const Node *node) {
    const int64_t *scores = inference_shape(inference, node, 1)->dims;
    int64_t format = 0;
    return inference_expect_rank(inference, node, 1, 3, 3) &&
           inference_expect_shape(inference, node, 0, (Shape){3, {scores[0], scores[2], 4}}) &&
           inference_expect_scalar(inference, node, SUPPRESSION_MOST_BOXES) &&
           inference_expect_scalar(inference, node, SUPPRESSION_OVERLAP) &&
           inference_expect_scalar(inference, node, SUPPRESSION_LEAST_SCORE) &&
           inference_read_attribute(inference, node, "center_point_box", 0, 1, &format);
}

/* Sets all of the output but its height and width. */
static bool read_regions(const Inference *inference, const Node *node, int64_t numbers,
                         Shape *output) {
    const Shape *input = inference_shape(inference, node, 0);
    *output = (Shape){4, {inference_shape(inference, node, 1)->dims[0], input->dims[1], 1, 1}};
    return inference_expect_rank(inference, node, 0, 4, 4) &&
           inference_expect_shape(inference, node, 1, (Shape){2, {output->dims[0], numbers}}) &&
           ((shape_span(input, 2, 4) > 0 && (input->dims[0] > 0 || output->dims[0] == 0)) ||
            INFER_FAIL(inference, "the image is empty"));
}

bool infer_roi_align(const Inference *inference, const Node *node) {
    Shape output;
    int64_t ratio = 0;
    return read_regions(inference, node, 4, &output) &&
           inference_expect_shape(inference, node, 2, (Shape){1, {output.dims[0]}}) &&
           inference_read_attribute(inference, node, "output_height", 1, INT32_MAX,
                                    &output.dims[2]) &&
           inference_read_attribute(inference, node, "output_width", 1, INT32_MAX,
                                    &output.dims[3]) &&
           inference_read_attribute(inference, node, "sampling_ratio", 0, INT16_MAX, &ratio) &&
           inference_set_shape(inference, node, 0, &output);
}

bool infer_roi_pool(const Inference *inference, const Node *node) {
    const Tensor *pooled = node_tensor(node, "pooled_shape");
    Shape output;
    if (!read_regions(inference, node, 5, &output))
        return false;
    if (tensor_count(pooled) != 2 || tensor_integer(pooled, 0) < 1 || tensor_integer(pooled, 1) < 1)
        return INFER_FAIL(inference, "pooled_shape must have 2 positive numbers");
    output.rank = 2;
    return inference_append(inference, &output, pooled->data, 2) &&
           inference_set_shape(inference, node, 0, &output);
}

bool infer_affine_grid(const Inference *inference, const Node *node) {
    Shape size;
    if (!shape_from_operand(inference, node, 1, &size))
        return false;
    if (size.rank != 4 && size.rank != 5)
        return INFER_FAIL(inference, "size must have 4 or 5 numbers");
    int64_t axes = size.rank - 2;
    Shape output = shape_without_axis(&size, 1);
    return inference_expect_shape(inference, node, 0, (Shape){3, {size.dims[0], axes, axes + 1}}) &&
           inference_append(inference, &output, &axes, 1) &&
           inference_set_shape(inference, node, 0, &output);
}
