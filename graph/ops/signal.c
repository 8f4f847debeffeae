#include "graph/ops/signal.h"

#include "graph/ops/elementwise.h"

#define OUTPUT_TYPE                                                                                \
    { "output_datatype", ATTRIBUTE_INT, .names_type = true }

const AttributeSpec dft_attributes[] = {{"inverse", ATTRIBUTE_INT},
                                        {"onesided", ATTRIBUTE_INT},
                                        {"axis", ATTRIBUTE_INT, .before = 20},
                                        {NULL}};
const AttributeSpec stft_attributes[] = {{"onesided", ATTRIBUTE_INT}, {NULL}};
const AttributeSpec window_function_attributes[] = {
    OUTPUT_TYPE, {"periodic", ATTRIBUTE_INT}, {NULL}};
const AttributeSpec hamming_attributes[] = {OUTPUT_TYPE,
                                            {"periodic", ATTRIBUTE_INT},
                                            {"alpha", ATTRIBUTE_FLOAT, .since = 29},
                                            {"beta", ATTRIBUTE_FLOAT, .since = 29},
                                            {NULL}};
const AttributeSpec mel_attributes[] = {OUTPUT_TYPE, {NULL}};

bool type_table(Model *model, const Node *node, Status *status) {
    DType dtype;
    return node_dtype(node, "output_datatype", DTYPE_FLOAT32, &dtype, status) &&
           type_result(model, node, dtype, DTYPES_NUMBER, status);
}

static bool read_frames(const Inference *inference, const Node *node, FourierForm *form) {
    const Tensor *window = inference_input(inference, node, 2);
    if (!inference_expect_rank(inference, node, 0, 3, 3) ||
        !inference_expect_rank(inference, node, 2, 1, 1))
        return false;
    form->length = window ? tensor_count(window) : form->samples;
    if (!inference_read_integer(inference, node, 1, 1, INT64_MAX, &form->frame_step) ||
        !inference_read_integer(inference, node, 3, 1, form->samples, &form->length))
        return false;
    form->frames = (form->samples - form->length) / form->frame_step + 1;
    return inference_expect_shape(inference, node, 2, (Shape){1, {form->length}});
}

static bool read_axis(const Inference *inference, const Node *node, int *axis) {
    int rank = inference_shape(inference, node, 0)->rank;
    int64_t named =
        node_int(node, "axis", node->op == OP_STFT || inference->model->opset < 20 ? 1 : -2);
    if (node->op == OP_DFT &&
        !inference_read_integer(inference, node, 2, INT64_MIN, INT64_MAX, &named))
        return false;
    return inference_axis(inference, named, rank, axis) &&
           (*axis < rank - 1 ||
            INFER_FAIL(inference, "the last axis holds the real and imaginary parts"));
}

bool fourier_form(const Inference *inference, const Node *node, FourierForm *form) {
    const Shape *input = inference_shape(inference, node, 0);
    int axis;
    if (!read_axis(inference, node, &axis))
        return false;
    int64_t parts = input->dims[input->rank - 1];
    bool is_inverse = node_int(node, "inverse", 0) != 0;
    bool is_one_sided = node_int(node, "onesided", node->op == OP_STFT) != 0;
    if (parts < 1 || parts > 2 || (is_one_sided && parts != 1 + is_inverse))
        return INFER_FAIL(inference, "the last extent of %s does not fit its mode",
                          shape_text(input).text);
    *form = (FourierForm){shape_span(input, 0, axis),
                          input->dims[axis],
                          shape_span(input, axis + 1, input->rank - 1),
                          1,
                          .input_parts = (int)parts,
                          .output_parts = is_one_sided && is_inverse ? 1 : 2,
                          is_inverse};
    form->length = form->output_parts == 1 ? 2 * (form->samples - 1) : form->samples;
    if (node->op == OP_STFT
            ? !read_frames(inference, node, form)
            : !inference_read_integer(inference, node, 1, 1, INT32_MAX, &form->length))
        return false;
    int64_t half = form->length / 2 + 1;
    form->bins = is_one_sided && !is_inverse ? half : form->length;
    form->terms = form->output_parts == 1 ? half : form->length;
    form->terms = form->terms < form->samples ? form->terms : form->samples;
    return true;
}

bool infer_fourier(const Inference *inference, const Node *node) {
    FourierForm form;
    int axis;
    if (!fourier_form(inference, node, &form) || !read_axis(inference, node, &axis))
        return false;
    Shape output = *inference_shape(inference, node, 0);
    output.dims[axis] = form.bins;
    output.dims[output.rank - 1] = form.output_parts;
    return (node->op != OP_STFT || inference_insert_axis(inference, &output, axis, form.frames)) &&
           inference_set_shape(inference, node, 0, &output);
}

CosineWindow cosine_window(const Inference *inference, const Node *node) {
    int64_t period =
        tensor_integer(inference_input(inference, node, 0), 0) - !node_int(node, "periodic", 1);
    if (node->op == OP_BLACKMAN_WINDOW)
        return (CosineWindow){0.42F, 0.5F, 0.08F, period};
    if (node->op == OP_HANN_WINDOW)
        return (CosineWindow){0.5F, 0.5F, 0, period};
    if (inference->model->opset < 29)
        return (CosineWindow){25.0F / 46, 21.0F / 46, 0, period};
    return (CosineWindow){node_float(node, "alpha", 0.54F), node_float(node, "beta", 0.46F), 0,
                          period};
}

bool infer_window_function(const Inference *inference, const Node *node) {
    Shape output = {1};
    return inference_read_integer(inference, node, 0, 0, INT32_MAX, &output.dims[0]) &&
           inference_set_shape(inference, node, 0, &output);
}

bool infer_mel(const Inference *inference, const Node *node) {
    int64_t bands = 0;
    int64_t length = 0;
    return inference_read_integer(inference, node, 0, 0, INT32_MAX, &bands) &&
           (bands > 0 ||
            INFER_OPEN(inference, "the specification leaves open a bank of no filters")) &&
           inference_read_integer(inference, node, 1, 0, INT32_MAX, &length) &&
           inference_expect_scalar(inference, node, 2) &&
           inference_expect_scalar(inference, node, 3) &&
           inference_expect_scalar(inference, node, 4) &&
           inference_set_shape(inference, node, 0, &(Shape){2, {length / 2 + 1, bands}});
}
