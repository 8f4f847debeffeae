#include "graph/ops/attention.h"

#include <inttypes.h>
#include <math.h>

#include "graph/ops/elementwise.h"

const AttributeSpec attention_attributes[] = {
    {"scale", ATTRIBUTE_FLOAT},
    {"softcap", ATTRIBUTE_FLOAT},
    {"is_causal", ATTRIBUTE_INT},
    {"q_num_heads", ATTRIBUTE_INT},
    {"kv_num_heads", ATTRIBUTE_INT},
    {"qk_matmul_output_mode", ATTRIBUTE_INT},
    {"softmax_precision", ATTRIBUTE_INT, .names_type = true},
    {"left_window_size", ATTRIBUTE_INT, .since = 25},
    {"right_window_size", ATTRIBUTE_INT, .since = 25},
    {NULL},
};
const AttributeSpec rotary_attributes[] = {
    {"interleaved", ATTRIBUTE_INT},
    {"num_heads", ATTRIBUTE_INT},
    {"rotary_embedding_dim", ATTRIBUTE_INT},
    {NULL},
};

const AttributeSpec fused_rotary_attributes[] = {
    {"interleaved", ATTRIBUTE_INT},
    {"num_heads", ATTRIBUTE_INT},
    {"rotary_embedding_dim", ATTRIBUTE_INT},
    {"scale", ATTRIBUTE_FLOAT},
    {"is_packed_batching", ATTRIBUTE_INT, .only_zero = true},
    {NULL}};

bool type_attention(Model *model, const Node *node, Status *status) {
    bool has_past = node_input(node, ATTENTION_PAST_KEY) != NO_VALUE;
    if (has_past != (node_input(node, ATTENTION_PAST_VALUE) != NO_VALUE) ||
        (has_past && node_input(node, ATTENTION_VALID_LENGTHS) != NO_VALUE))
        return FAIL(status, STATUS_INVALID,
                    "past_key and past_value go together, and without nonpad_kv_seqlen");
    DType precision;
    if (!node_dtype(node, "softmax_precision", DTYPE_FLOAT32, &precision, status))
        return false;
    if (!dtype_is_float(precision))
        return FAIL(status, STATUS_INVALID, "softmax_precision cannot be %s",
                    dtype_name(precision));
    node_set_output_dtype(model, node, 2, node_input_dtype(model, node, 2));
    return true;
}

Heads arrange_heads(Heads heads, int rank) {
    heads.batch_stride = heads.heads * heads.length * heads.size;
    heads.head_stride = rank == 4 ? heads.length * heads.size : heads.size;
    heads.position_stride = rank == 4 ? heads.size : heads.heads * heads.size;
    return heads;
}

/* At rank 3, the last axis holds `stated` heads. */
static bool read_heads(const Inference *inference, const Node *node, size_t position,
                       int64_t stated, Heads *heads) {
    if (!inference_expect_rank(inference, node, position, 3, 4))
        return false;
    const Shape *shape = inference_shape(inference, node, position);
    const int64_t *dims = shape->dims;
    int64_t count = shape->rank == 4 ? dims[1] : stated;
    if (count < 1 || (shape->rank == 3 && (dims[2] % count != 0 || count > dims[2])))
        return INFER_FAIL(inference, "%s cannot be split into %" PRId64 " heads",
                          shape_text(shape).text, count);
    *heads = arrange_heads(shape->rank == 4 ? (Heads){dims[0], count, dims[2], dims[3]}
                                            : (Heads){dims[0], count, dims[1], dims[2] / count},
                           shape->rank);
    return true;
}

static Shape cache_shape(const Heads *heads, int64_t length) {
    return (Shape){4, {heads->batch, heads->heads, length, heads->size}};
}

static bool read_mask(const Inference *inference, const Node *node, AttentionForm *form) {
    const Tensor *mask = inference_input(inference, node, ATTENTION_MASK);
    Shape covered = form->scores;
    if (mask && mask->shape.rank > 0 && mask->shape.dims[mask->shape.rank - 1] < covered.dims[3]) {
        covered.dims[3] = mask->shape.dims[mask->shape.rank - 1];
        if (covered.dims[3] == 1)
            return INFER_OPEN(
                inference,
                "the specification leaves open whether a mask of one key is broadcast or padded");
    }
    form->mask_length = covered.dims[3];
    if (!mask)
        return true;
    if (!shape_broadcasts_to(&mask->shape, &covered))
        return INFER_FAIL(inference, "attn_mask of shape %s does not broadcast to %s",
                          shape_text(&mask->shape).text, shape_text(&form->scores).text);
    shape_broadcast_strides(&mask->shape, &covered, form->mask_strides);
    return true;
}

bool attention_form(const Inference *inference, const Node *node, AttentionForm *form) {
    int64_t stage = node_int(node, "qk_matmul_output_mode", SCORES_RAW);
    *form = (AttentionForm){
        .softcap = node_float(node, "softcap", 0),
        .causal = node_int(node, "is_causal", 0) != 0,
        .left_window = node_int(node, "left_window_size", -1),
        .right_window = node_int(node, "right_window_size", -1),
        .stage = (ScoreStage)stage,
    };
    if (stage < SCORES_RAW || stage > SCORES_NORMALIZED || form->left_window < -1 ||
        form->right_window < -1)
        return INFER_FAIL(inference, "qk_matmul_output_mode or a window size is out of range");
    int rank = inference_shape(inference, node, 0)->rank;
    const Heads *query = &form->query;
    const Heads *key = &form->key;
    const Heads *value = &form->value;
    if (!read_heads(inference, node, 0, node_int(node, "q_num_heads", 0), &form->query) ||
        !read_heads(inference, node, 1, node_int(node, "kv_num_heads", 0), &form->key) ||
        !read_heads(inference, node, 2, node_int(node, "kv_num_heads", 0), &form->value) ||
        !inference_expect_rank(inference, node, 1, rank, rank) ||
        !inference_expect_rank(inference, node, 2, rank, rank))
        return false;
    if (key->batch != query->batch || value->batch != query->batch || key->size != query->size ||
        key->heads != value->heads || key->length != value->length ||
        query->heads % key->heads != 0)
        return INFER_FAIL(inference, "the shapes of Q, K and V do not fit together");
    const Tensor *past = inference_input(inference, node, ATTENTION_PAST_KEY);
    form->past_length = past && past->shape.rank == 4 ? past->shape.dims[2] : 0;
    form->scores =
        (Shape){4, {query->batch, query->heads, query->length, form->past_length + key->length}};
    form->scale = node_attribute(node, "scale") ? node_float(node, "scale", 0)
                                                : 1 / sqrt((double)query->size);
    Shape result = {4, {query->batch, query->heads, query->length, value->size}};
    if (!shape_check(&result, inference->status) || !shape_check(&form->scores, inference->status))
        return false;
    form->result =
        arrange_heads((Heads){query->batch, query->heads, query->length, value->size}, rank);
    return inference_expect_shape(inference, node, ATTENTION_PAST_KEY,
                                  cache_shape(key, form->past_length)) &&
           inference_expect_shape(inference, node, ATTENTION_PAST_VALUE,
                                  cache_shape(value, form->past_length)) &&
           inference_expect_shape(inference, node, ATTENTION_VALID_LENGTHS,
                                  (Shape){1, {query->batch}}) &&
           read_mask(inference, node, form);
}

bool infer_attention(const Inference *inference, const Node *node) {
    AttentionForm form;
    if (!attention_form(inference, node, &form))
        return false;
    /* ONNX's inference takes a past of length 0 for one of unknown length. */
    if (node_output(node, 3) != NO_VALUE && node_input(node, ATTENTION_PAST_KEY) != NO_VALUE &&
        form.past_length == 0)
        inference_note_refusable(inference);
    /* And it wants the present key and value together. */
    if ((node_output(node, 1) == NO_VALUE) != (node_output(node, 2) == NO_VALUE))
        inference_note_refusable(inference);
    Shape result = *inference_shape(inference, node, 0);
    result.dims[result.rank - 1] = form.result.position_stride;
    Shape keys = cache_shape(&form.key, form.scores.dims[3]);
    Shape values = cache_shape(&form.value, form.scores.dims[3]);
    return inference_set_shape(inference, node, 0, &result) &&
           inference_set_shape(inference, node, 1, &keys) &&
           inference_set_shape(inference, node, 2, &values) &&
           inference_set_shape(inference, node, 3, &form.scores);
}

/* ONNX Runtime's form may leave the number of heads to the width of its cache. */
static int64_t rotated_heads(const Inference *inference, const Node *node, const RotaryForm *form) {
    int64_t width = 2 * inference_shape(inference, node, form->cosines)->dims[1];
    int64_t stated = node_int(node, "num_heads", 0);
    return stated == 0 && op_has(node->op, TRAIT_VENDOR) && width > 0
               ? inference_shape(inference, node, 0)->dims[2] / width
               : stated;
}

bool rotary_form(const Inference *inference, const Node *node, RotaryForm *form) {
    *form = (RotaryForm){.interleaved = node_int(node, "interleaved", 0) != 0,
                         .cosines = op_operand_named(node->op, "cos_cache"),
                         .positions = op_operand_named(node->op, "position_ids")};
    const Heads *input = &form->input;
    if (!read_heads(inference, node, 0, rotated_heads(inference, node, form), &form->input))
        return false;
    int64_t rotated = node_int(node, "rotary_embedding_dim", 0);
    if (rotated == 0)
        rotated = input->size;
    if (rotated < 0 || rotated > input->size || rotated % 2 != 0)
        return INFER_FAIL(inference, "cannot rotate %" PRId64 " of a head's %" PRId64 " elements",
                          rotated, input->size);
    form->pairs = rotated / 2;
    const Tensor *positions = inference_input(inference, node, form->positions);
    const Shape *given = inference_shape(inference, node, form->cosines);
    bool is_vendors = op_has(node->op, TRAIT_VENDOR);
    if (is_vendors && (node_float(node, "scale", 1) != 1 ||
                       (given->dims[1] != form->pairs && 2 * given->dims[1] == input->size)))
        return INFER_OPEN(inference, "its documents do not say what a scale or a wider cache does");
    form->counts_on = is_vendors && positions && positions->shape.rank < 2;
    form->cached_positions = positions ? given->dims[0] : input->batch * input->length;
    if (is_vendors && input->length > form->cached_positions)
        return INFER_FAIL(inference, "the sequence is longer than its cache");
    Shape cache = positions ? (Shape){2, {form->cached_positions, form->pairs}}
                            : (Shape){3, {input->batch, input->length, form->pairs}};
    return inference_expect_shape(inference, node, form->cosines, cache) &&
           inference_expect_shape(inference, node, form->cosines + 1, cache) &&
           (form->counts_on ? inference_expect_scalar(inference, node, form->positions)
                            : inference_expect_shape(inference, node, form->positions,
                                                     (Shape){2, {input->batch, input->length}}));
}

bool infer_rotary(const Inference *inference, const Node *node) {
    RotaryForm form;
    return rotary_form(inference, node, &form) && infer_same_shape(inference, node);
}
