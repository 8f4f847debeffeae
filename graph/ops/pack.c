#include "graph/ops/pack.h"

#include "graph/ops/elementwise.h"

#define LACKED(name)                                                                               \
    { name, .is_lacked = true }

/* The last seven need codebooks of thousands of entries. */
static const Choice formats[] = {
    {"gguf:q4_0"},          {"gguf:q4_1"},         {"gguf:q5_0"},        {"gguf:q5_1"},
    {"gguf:q8_0"},          {"gguf:q8_1"},         {"gguf:q2_k"},        {"gguf:q3_k"},
    {"gguf:q4_k"},          {"gguf:q5_k"},         {"gguf:q6_k"},        {"gguf:q8_k"},
    {"gguf:iq4_nl"},        {"gguf:iq4_xs"},       {"gguf:tq1_0"},       {"gguf:tq2_0"},
    {"gguf:mxfp4"},         {"gguf:nvfp4"},        {"gguf:q1_0"},        {"gguf:q2_0"},
    LACKED("gguf:iq2_xxs"), LACKED("gguf:iq2_xs"), LACKED("gguf:iq2_s"), LACKED("gguf:iq3_xxs"),
    LACKED("gguf:iq3_s"),   LACKED("gguf:iq1_s"),  LACKED("gguf:iq1_m"), {NULL}};

/* clang-format off */
#define CODING {"axis", ATTRIBUTE_INT}, {"bits", ATTRIBUTE_INT}, {"radix", ATTRIBUTE_INT}, \
    {"group_size", ATTRIBUTE_INT}
/* clang-format on */

const AttributeSpec pack_attributes[] = {
    CODING, {"output_type", ATTRIBUTE_INT, .names_type = true}, {NULL}};
const AttributeSpec unpack_attributes[] = {CODING, {NULL}};
const AttributeSpec dequantize_packed_attributes[] = {
    {"format", ATTRIBUTE_STRING, .required = true, .choices = formats},
    {"shape", ATTRIBUTE_INTS, .required = true},
    {"output_dtype", ATTRIBUTE_INT, .names_type = true},
    {NULL},
};

BlockSize block_size_of(BlockFormat format) {
    static const BlockSize sizes[BLOCK_FORMATS] = {
        [BLOCK_Q4_0] = {32, 18},   [BLOCK_Q4_1] = {32, 20},     [BLOCK_Q5_0] = {32, 22},
        [BLOCK_Q5_1] = {32, 24},   [BLOCK_Q8_0] = {32, 34},     [BLOCK_Q8_1] = {32, 36},
        [BLOCK_Q2_K] = {256, 84},  [BLOCK_Q3_K] = {256, 110},   [BLOCK_Q4_K] = {256, 144},
        [BLOCK_Q5_K] = {256, 176}, [BLOCK_Q6_K] = {256, 210},   [BLOCK_Q8_K] = {256, 292},
        [BLOCK_IQ4_NL] = {32, 18}, [BLOCK_IQ4_XS] = {256, 136}, [BLOCK_TQ1_0] = {256, 54},
        [BLOCK_TQ2_0] = {256, 66}, [BLOCK_MXFP4] = {32, 17},    [BLOCK_NVFP4] = {64, 36},
        [BLOCK_Q1_0] = {128, 18},  [BLOCK_Q2_0] = {64, 18}};
    return sizes[format];
}

bool type_pack(Model *model, const Node *node, Status *status) {
    DType words;
    return node_dtype(node, "output_type", DTYPE_UINT8, &words, status) &&
           type_result(model, node, words, op_dtypes(OP_UNPACK, model->opset), status);
}

bool type_dequantize_packed(Model *model, const Node *node, Status *status) {
    DType output;
    return node_dtype(node, "output_dtype", DTYPE_FLOAT32, &output, status) &&
           type_result(model, node, output, DTYPES_FLOAT, status);
}

static bool read_coding(const Inference *inference, const Node *node, PackForm *form) {
    int64_t bits = 0;
    bool has_bits = node_attribute(node, "bits") != NULL;
    if (has_bits && (node_attribute(node, "radix") || node_attribute(node, "group_size")))
        return INFER_FAIL(inference, "cannot have both bits and a radix");
    if (has_bits && !inference_read_attribute(inference, node, "bits", 1, 8, &bits))
        return false;
    form->radix = has_bits << bits;
    form->group = has_bits;
    if (!inference_read_attribute(inference, node, "radix", 2, 256, &form->radix) ||
        !inference_read_attribute(inference, node, "group_size", 1, 62, &form->group))
        return false;
    int64_t numbers = 1;
    for (int64_t digit = 0; digit < form->group; digit++)
        if (__builtin_mul_overflow(numbers, form->radix, &numbers))
            return INFER_FAIL(inference, "a group of codes does not fit int64");
    form->width = 64 - __builtin_clzll((uint64_t)numbers - 1);
    return true;
}

bool pack_form(const Inference *inference, const Node *node, PackForm *form) {
    const Shape *input = inference_shape(inference, node, 0);
    bool packs = node->op == OP_PACK;
    *form = (PackForm){
        .word_bits = (int)dtype_bits(
            model_value(inference->model, packs ? node_output(node, 0) : node_input(node, 0))
                ->dtype)};
    if (!inference_axis(inference, node_int(node, "axis", -1), input->rank, &form->axis) ||
        !read_coding(inference, node, form))
        return false;
    Lines lines = shape_lines(input, form->axis, form->axis + 1);
    form->outer = lines.outer;
    form->inner = lines.inner;
    form->codes = lines.length;
    if (!packs && !inference_read_integer(inference, node, 1, 0, (int64_t)1 << 48, &form->codes))
        return false;
    form->words =
        ((form->codes + form->group - 1) / form->group * form->width + form->word_bits - 1) /
        form->word_bits;
    return packs || form->words == lines.length ||
           INFER_FAIL(inference, "the count does not fit the words of %s", shape_text(input).text);
}

bool infer_pack(const Inference *inference, const Node *node) {
    PackForm form;
    if (!pack_form(inference, node, &form))
        return false;
    Shape output = *inference_shape(inference, node, 0);
    output.dims[form.axis] = node->op == OP_PACK ? form.words : form.codes;
    return inference_set_shape(inference, node, 0, &output);
}

bool infer_dequantize_packed(const Inference *inference, const Node *node) {
    const Tensor *extents = node_tensor(node, "shape");
    BlockSize block = block_size_of((BlockFormat)node_choice(node, "format"));
    Shape output = {0};
    if (!inference_append(inference, &output, extents->data, tensor_count(extents)) ||
        !inference_set_shape(inference, node, 0, &output))
        return false;
    if (output.rank == 0 || output.dims[output.rank - 1] % block.elements != 0)
        return INFER_FAIL(inference, "the rows of %s are not whole blocks of %d",
                          shape_text(&output).text, block.elements);
    return inference_expect_shape(
        inference, node, 0, (Shape){1, {shape_count(&output) / block.elements * block.bytes}});
}
