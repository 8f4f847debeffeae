#include "graph/ops/fused.h"

#include "graph/ops/window.h"

static const Choice gemm_activations[] = {
    {""},     {"Relu"},     {"LeakyRelu"}, {"Sigmoid"},         {"Tanh"}, {"HardSigmoid"}, {"Elu"},
    {"Selu"}, {"Softplus"}, {"Softsign"},  {"ThresholdedRelu"}, {NULL}};

const AttributeSpec fused_matmul_attributes[] = {
    {"alpha", ATTRIBUTE_FLOAT},     {"transA", ATTRIBUTE_INT},      {"transB", ATTRIBUTE_INT},
    {"transBatchA", ATTRIBUTE_INT}, {"transBatchB", ATTRIBUTE_INT}, {NULL}};
const AttributeSpec fused_gemm_attributes[] = {
    {"alpha", ATTRIBUTE_FLOAT},
    {"beta", ATTRIBUTE_FLOAT},
    {"transA", ATTRIBUTE_INT},
    {"transB", ATTRIBUTE_INT},
    {"activation", ATTRIBUTE_STRING, .choices = gemm_activations},
    {"activation_alpha", ATTRIBUTE_FLOAT},
    {"activation_beta", ATTRIBUTE_FLOAT},
    {"activation_gamma", ATTRIBUTE_FLOAT},
    {NULL},
};
const AttributeSpec embed_norm_attributes[] = {
    {"epsilon", ATTRIBUTE_FLOAT}, {"mask_index_type", ATTRIBUTE_INT}, {NULL}};
const AttributeSpec fused_group_norm_attributes[] = {
    {"epsilon", ATTRIBUTE_FLOAT},
    {"groups", ATTRIBUTE_INT, .required = true},
    {"activation", ATTRIBUTE_INT, .required = true},
    {"channels_last", ATTRIBUTE_INT},
    {NULL}};

FusedActivation fused_activation(const Node *node) {
    const Attribute *name = node_attribute(node, "activation");
    const Tensor *listed = node_tensor(node, "activation_params");
    OpKind op = name ? op_named(name->text) : OP_UNKNOWN;
    Coefficients usual = elementwise_coefficients(&(Node){op});
    if (listed)
        return (FusedActivation){
            op,
            {tensor_count(listed) > 0 ? (float)tensor_real(listed, 0) : usual.first,
             tensor_count(listed) > 1 ? (float)tensor_real(listed, 1) : usual.second}};
    return (FusedActivation){
        op,
        {node_float(node, "activation_alpha", usual.first),
         node_float(node, op == OP_SELU ? "activation_gamma" : "activation_beta", usual.second)}};
}

bool infer_biased(const Inference *inference, const Node *node) {
    const Shape *input = inference_shape(inference, node, 0);
    return inference_expect_rank(inference, node, 0, 1, MAX_RANK) &&
           inference_expect_shape(inference, node, 1, (Shape){1, {input->dims[input->rank - 1]}}) &&
           infer_same_shape(inference, node);
}

Shape fused_factor_order(const Inference *inference, const Node *node, size_t factor,
                         int order[MAX_RANK]) {
    Shape shape = *inference_shape(inference, node, factor);
    int rank = shape.rank;
    bool rotates = node_int(node, factor ? "transBatchB" : "transBatchA", 0) != 0;
    for (int axis = 0; axis < rank; axis++)
        order[axis] = rotates && axis < rank - 1 ? (axis + 1) % (rank - 1) : axis;
    if (rank > 1 && node_int(node, factor ? "transB" : "transA", 0)) {
        order[rank - 1] = order[rank - 2];
        order[rank - 2] = rank - 1;
    }
    for (int axis = 0; axis < rank; axis++)
        shape.dims[axis] = inference_shape(inference, node, factor)->dims[order[axis]];
    return shape;
}

bool fused_matmul_form(const Inference *inference, const Node *node, MatMulForm *form) {
    int order[MAX_RANK] = {0};
    Shape left = fused_factor_order(inference, node, 0, order);
    Shape right = fused_factor_order(inference, node, 1, order);
    if ((node_int(node, "transBatchA", 0) || node_int(node, "transBatchB", 0)) &&
        (left.rank < 3 || left.rank != right.rank))
        return INFER_FAIL(inference, "a transposed batch needs two factors of one rank above 2");
    if (!matmul_form_of(inference, &(Node){OP_MATMUL}, &left, &right, form))
        return false;
    form->alpha = node_float(node, "alpha", 1);
    return true;
}

bool infer_fused_matmul(const Inference *inference, const Node *node) {
    MatMulForm form;
    return fused_matmul_form(inference, node, &form) &&
           inference_set_shape(inference, node, 0, &form.output);
}

bool infer_fused_conv(const Inference *inference, const Node *node) {
    return infer_window(inference, node) &&
           inference_expect_shape(inference, node, 3,
                                  inference->facts[node_output(node, 0)].tensor.shape);
}

bool infer_skip_norm(const Inference *inference, const Node *node) {
    const Shape *input = inference_shape(inference, node, 0);
    if (!inference_expect_rank(inference, node, 0, 2, 3))
        return false;
    if (!shape_broadcasts_to(inference_shape(inference, node, 1), input))
        return INFER_FAIL(inference, "skip does not broadcast to %s", shape_text(input).text);
    for (size_t position = 2; position < node->inputs.count; position++)
        if (!inference_expect_shape(inference, node, position,
                                    (Shape){1, {input->dims[input->rank - 1]}}))
            return false;
    Shape statistics = *input;
    statistics.dims[input->rank - 1] = 1;
    return inference_set_shape(inference, node, 0, input) &&
           inference_set_shape(inference, node, 1, &statistics) &&
           inference_set_shape(inference, node, 2, &statistics) &&
           inference_set_shape(inference, node, 3, input);
}

bool type_embed_norm(Model *model, const Node *node, Status *status) {
    (void)model;
    return (node_input(node, EMBED_SEGMENT_IDS) == NO_VALUE) ==
               (node_input(node, EMBED_SEGMENTS) == NO_VALUE) ||
           FAIL(status, STATUS_INVALID, "segment_ids and segment_embedding go together");
}

bool infer_embed_norm(const Inference *inference, const Node *node) {
    if (!inference_expect_rank(inference, node, 0, 2, 2) ||
        !inference_expect_rank(inference, node, EMBED_SCALE, 1, 1))
        return false;
    Shape tokens = *inference_shape(inference, node, 0);
    Shape hidden = *inference_shape(inference, node, EMBED_SCALE);
    for (size_t table = EMBED_WORDS; table <= EMBED_SEGMENTS; table++)
        if (node_input(node, table) != NO_VALUE &&
            !inference_expect_shape(
                inference, node, table,
                (Shape){2, {inference_shape(inference, node, table)->dims[0], hidden.dims[0]}}))
            return false;
    const Tensor *positions = inference_input(inference, node, EMBED_POSITION_IDS);
    if (!positions && tokens.dims[1] > inference_shape(inference, node, EMBED_POSITIONS)->dims[0])
        return INFER_FAIL(inference, "the sequence is longer than position_embedding");
    Shape output = {3, {tokens.dims[0], tokens.dims[1], hidden.dims[0]}};
    return inference_expect_shape(inference, node, EMBED_SEGMENT_IDS, tokens) &&
           inference_expect_shape(inference, node, EMBED_SHIFT, hidden) &&
           inference_expect_shape(inference, node, EMBED_MASK, tokens) &&
           inference_expect_shape(inference, node, EMBED_POSITION_IDS,
                                  positions && positions->shape.dims[0] == 1
                                      ? (Shape){2, {1, tokens.dims[1]}}
                                      : tokens) &&
           inference_set_shape(inference, node, 0, &output) &&
           inference_set_shape(inference, node, 1, &(Shape){1, {tokens.dims[0]}}) &&
           inference_set_shape(inference, node, 2, &output);
}

bool infer_fused_group_norm(const Inference *inference, const Node *node) {
    Shape channels = {
        1, {inference_shape(inference, node, 0)->dims[node_int(node, "channels_last", 1) ? 3 : 1]}};
    int64_t groups = 1;
    int64_t activation = 0;
    return inference_expect_rank(inference, node, 0, 4, 4) &&
           inference_read_attribute(inference, node, "groups", 1, INT32_MAX, &groups) &&
           inference_read_attribute(inference, node, "activation", 0, 1, &activation) &&
           (channels.dims[0] % groups == 0 ||
            INFER_FAIL(inference, "groups does not divide the channels")) &&
           inference_expect_shape(inference, node, 1, channels) &&
           inference_expect_shape(inference, node, 2, channels) &&
           infer_same_shape(inference, node);
}
