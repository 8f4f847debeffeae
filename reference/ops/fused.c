/* ONNX Runtime's fusions of activations, products and normalizations, as the nodes that they
 * replace. */
#include "graph/ops/fused.h"
#include "reference/ops.h"

void define_biased_gelu(Unfused *unfused) {
    ValueId input = unfused_input(unfused, 0);
    Node gelu =
        UNFUSED_DRAFT(unfused, OP_GELU, unfused_add(unfused, input, unfused_input(unfused, 1)));
    if (unfused->fused->op == OP_FAST_GELU)
        node_set_text(&gelu, unfused->arena, "approximate", "tanh");
    unfused_output(unfused, 0, unfused_emit(unfused, gelu));
}

void define_quick_gelu(Unfused *unfused) {
    Node swish = UNFUSED_DRAFT(unfused, OP_SWISH, unfused_input(unfused, 0));
    node_set_float(&swish, unfused->arena, "alpha", elementwise_coefficients(unfused->fused).first);
    unfused_output(unfused, 0, unfused_emit(unfused, swish));
}

static ValueId activated(Unfused *unfused, ValueId id) {
    FusedActivation activation = fused_activation(unfused->fused);
    const float coefficients[] = {activation.coefficients.first, activation.coefficients.second};
    if (activation.op == OP_UNKNOWN)
        return id;
    if (activation.op == OP_CLIP)
        return APPLY(unfused, OP_CLIP, id, unfused_scalar(unfused, id, coefficients[0]),
                     unfused_scalar(unfused, id, coefficients[1]));
    Node node = UNFUSED_DRAFT(unfused, activation.op, id);
    const AttributeSpec *specs = op_schema(activation.op)->attributes;
    for (size_t i = 0; specs && i < COUNT_OF(coefficients) && specs[i].name; i++)
        node_set_float(&node, unfused->arena, specs[i].name, coefficients[i]);
    return unfused_emit(unfused, node);
}

void define_fused_product(Unfused *unfused) {
    ValueId product = APPLY_INHERITING(
        unfused, unfused->fused->op == OP_FUSED_CONV ? OP_CONV : OP_GEMM, unfused_input(unfused, 0),
        unfused_input(unfused, 1), unfused_input(unfused, 2));
    unfused_output(unfused, 0,
                   activated(unfused, unfused_add(unfused, product, unfused_input(unfused, 3))));
}

static ValueId ordered_factor(Unfused *unfused, size_t factor) {
    int order[MAX_RANK] = {0};
    int64_t permutation[MAX_RANK];
    int rank = fused_factor_order(&unfused->outer->inference, unfused->fused, factor, order).rank;
    bool moves = false;
    for (int axis = 0; axis < rank; axis++)
        moves |= (permutation[axis] = order[axis]) != axis;
    ValueId id = unfused_input(unfused, factor);
    return moves ? unfused_transpose(unfused, id, permutation, rank) : id;
}

void define_fused_matmul(Unfused *unfused) {
    ValueId product =
        APPLY(unfused, OP_MATMUL, ordered_factor(unfused, 0), ordered_factor(unfused, 1));
    float alpha = node_float(unfused->fused, "alpha", 1);
    unfused_output(unfused, 0,
                   alpha == 1
                       ? product
                       : APPLY(unfused, OP_MUL, product, unfused_scalar(unfused, product, alpha)));
}

static Node sum_norm_draft(Unfused *unfused, OpKind op, ValueId sum, ValueId scale, ValueId shift) {
    Node norm = UNFUSED_DRAFT(unfused, op, sum, scale, shift);
    node_set_float(&norm, unfused->arena, "epsilon",
                   node_float(unfused->fused, "epsilon", SUM_NORM_EPSILON));
    return norm;
}

/* Nothing says what the mean of the form without one is. */
static ValueId undecided_statistics(Unfused *unfused) {
    const Tensor *inferred =
        &unfused->outer->inference.facts[node_output(unfused->fused, 1)].tensor;
    BallTensor open = ball_tensor_new(unfused->arena, inferred->dtype,
                                      format_of(inferred->dtype, PRECISION_FULL), &inferred->shape);
    for (int64_t i = shape_count(&open.shape); i-- > 0;)
        open.balls[i] = BALL_UNDECIDED;
    return unfused_value(unfused, &open);
}

void define_skip_norm(Unfused *unfused) {
    const Node *node = unfused->fused;
    bool centers = node->op == OP_SKIP_LAYER_NORM;
    ValueId sum = APPLY(unfused, OP_ADD, unfused_input(unfused, 0), unfused_input(unfused, 1));
    sum = unfused_add(unfused, sum, unfused_input(unfused, op_operand_named(node->op, "bias")));
    Node norm = sum_norm_draft(unfused, centers ? OP_LAYER_NORM : OP_SIMPLIFIED_NORM, sum,
                               unfused_input(unfused, 2),
                               unfused_input(unfused, op_operand_named(node->op, "beta")));
    ValueId mean = centers                            ? unfused_add_output(unfused, &norm)
                   : node_output(node, 1) != NO_VALUE ? undecided_statistics(unfused)
                                                      : NO_VALUE;
    ValueId inverse = unfused_add_output(unfused, &norm);
    unfused_output(unfused, 0, unfused_emit(unfused, norm));
    unfused_output(unfused, 1, mean);
    unfused_output(unfused, 2, inverse);
    unfused_output(unfused, 3, sum);
}

/* The number of words, where the mask is ones and then zeros. Of any other mask, and of none, the
 * documents and the kernels say different things. */
static ValueId count_words(Unfused *unfused, const Shape *tokens) {
    const BallTensor *mask = evaluation_input(unfused->outer, unfused->fused, EMBED_MASK);
    BallTensor counts =
        ball_tensor_new(unfused->arena, DTYPE_INT32, format_of(DTYPE_INT32, PRECISION_FULL),
                        &(Shape){1, {tokens->dims[0]}});
    for (int64_t sample = 0; sample < tokens->dims[0]; sample++) {
        int64_t words = 0;
        bool is_decided = mask != NULL;
        for (int64_t k = 0; is_decided && k < tokens->dims[1]; k++) {
            Ball flag = mask->balls[sample * tokens->dims[1] + k];
            words += flag.value == 1 && words == k;
            is_decided = ball_is_decided(flag) && flag.value == (words > k);
        }
        ball_tensor_set_integer(&counts, sample, words, is_decided);
    }
    return unfused_value(unfused, &counts);
}

static ValueId look_up(Unfused *unfused, size_t table, size_t ids) {
    const BallTensor *given = evaluation_input(unfused->outer, unfused->fused, ids);
    int64_t row;
    for (int64_t i = given ? shape_count(&given->shape) : 0; !unfused->failed && i-- > 0;)
        unfused->failed = !read_position(
            unfused->outer, given, i,
            inference_shape(&unfused->outer->inference, unfused->fused, table)->dims[0], &row);
    return given ? APPLY(unfused, OP_GATHER, unfused_input(unfused, table),
                         unfused_input(unfused, ids))
                 : NO_VALUE;
}

void define_embed_norm(Unfused *unfused) {
    const Shape *tokens = inference_shape(&unfused->outer->inference, unfused->fused, 0);
    ValueId positions = look_up(unfused, EMBED_POSITIONS, EMBED_POSITION_IDS);
    if (positions == NO_VALUE)
        positions =
            unfused_slice(unfused, unfused_input(unfused, EMBED_POSITIONS), 0, 0, tokens->dims[1]);
    ValueId sum = APPLY(unfused, OP_ADD, look_up(unfused, EMBED_WORDS, 0), positions);
    sum = unfused_add(unfused, sum, look_up(unfused, EMBED_SEGMENTS, EMBED_SEGMENT_IDS));
    unfused_output(unfused, 0,
                   unfused_emit(unfused, sum_norm_draft(unfused, OP_LAYER_NORM, sum,
                                                        unfused_input(unfused, EMBED_SCALE),
                                                        unfused_input(unfused, EMBED_SHIFT))));
    unfused_output(unfused, 1, count_words(unfused, tokens));
    unfused_output(unfused, 2, sum);
}

void define_fused_group_norm(Unfused *unfused) {
    const Node *node = unfused->fused;
    bool is_channels_last = node_int(node, "channels_last", 1) != 0;
    DType dtype = node_input_dtype(unfused->outer->inference.model, node, 0);
    ValueId image = unfused_input(unfused, 0);
    if (is_channels_last)
        image = unfused_transpose(unfused, image, (int64_t[]){0, 3, 1, 2}, 4);
    /* Its kernels keep a float32 scale and shift as they are. */
    DType wide =
        node_input_dtype(unfused->outer->inference.model, node, 1) == dtype ? dtype : DTYPE_FLOAT32;
    Node norm = UNFUSED_DRAFT(unfused, OP_GROUP_NORM, unfused_cast(unfused, image, wide),
                              unfused_cast(unfused, unfused_input(unfused, 1), wide),
                              unfused_cast(unfused, unfused_input(unfused, 2), wide));
    unfused_inherit(unfused, &norm);
    image = unfused_cast(
        unfused, unfused_emit_with(unfused, norm, "num_groups", node_int(node, "groups", 1)),
        dtype);
    if (node_int(node, "activation", 0))
        image = APPLY(unfused, OP_SWISH, image);
    unfused_output(unfused, 0,
                   is_channels_last ? unfused_transpose(unfused, image, (int64_t[]){0, 2, 3, 1}, 4)
                                    : image);
}
