#include "graph/ops/fused_attention.h"

#include <math.h>

static const Choice unquantized[] = {{"NONE"}, {NULL}};

/* clang-format off */
#define HEADS {"num_heads", ATTRIBUTE_INT, .required = true}, {"scale", ATTRIBUTE_FLOAT}
#define MASKING {"unidirectional", ATTRIBUTE_INT}, {"mask_filter_value", ATTRIBUTE_FLOAT}
/* clang-format on */

const AttributeSpec projected_attention_attributes[] = {
    HEADS,
    MASKING,
    {"qkv_hidden_sizes", ATTRIBUTE_INTS},
    {"do_rotary", ATTRIBUTE_INT, .only_zero = true},
    {"rotary_embedding_dim", ATTRIBUTE_INT},
    {"past_present_share_buffer", ATTRIBUTE_INT, .only_zero = true},
    {NULL}};
const AttributeSpec multi_head_attributes[] = {HEADS, MASKING, {NULL}};
const AttributeSpec grouped_attention_attributes[] = {
    HEADS,
    {"kv_num_heads", ATTRIBUTE_INT, .required = true},
    {"causal", ATTRIBUTE_INT},
    {"softcap", ATTRIBUTE_FLOAT},
    {"local_window_size", ATTRIBUTE_INT},
    {"do_rotary", ATTRIBUTE_INT},
    {"rotary_interleaved", ATTRIBUTE_INT},
    {"smooth_softmax", ATTRIBUTE_INT},
    {"qk_output", ATTRIBUTE_INT, .only_zero = true},
    {"sliding_window_cache", ATTRIBUTE_INT, .only_zero = true},
    {"kv_cache_bit_width", ATTRIBUTE_INT, .only_zero = true},
    {"k_quant_type", ATTRIBUTE_STRING, .choices = unquantized},
    {"v_quant_type", ATTRIBUTE_STRING, .choices = unquantized},
    {"qk_norm_epsilon", ATTRIBUTE_FLOAT},
    {NULL},
};

/* Takes `heads` heads of `width` elements in all, from `start` on in each row of a shape of rank 3.
 */
static bool slice_rows(const Inference *inference, const Shape *rows, int64_t start, int64_t width,
                       int64_t heads, HeadSource *source) {
    if (rows->rank != 3 || width < heads || width % heads != 0)
        return INFER_FAIL(inference, "%s does not fit its numbers of heads", shape_text(rows).text);
    const int64_t *dims = rows->dims;
    source->heads = (Heads){dims[0],       heads,   dims[1],           width / heads,
                            width / heads, dims[2], dims[1] * dims[2], start};
    return true;
}

static bool whole_input(const Inference *inference, const Node *node, size_t position,
                        int64_t heads, HeadSource *source) {
    if (node_input(node, position) == NO_VALUE)
        return INFER_FAIL(inference, "lacks its input %s", op_operand(node->op, position)->name);
    const Shape *shape = inference_shape(inference, node, position);
    source->position = position;
    return slice_rows(inference, shape, 0, shape->dims[2], heads, source);
}

static bool read_projection(const Inference *inference, const Node *node, int64_t heads,
                            FusedAttentionForm *form) {
    if (!inference_expect_rank(inference, node, 0, 3, 3) ||
        !inference_expect_rank(inference, node, 1, 2, 2))
        return false;
    Shape rows = *inference_shape(inference, node, 0);
    int64_t total = inference_shape(inference, node, 1)->dims[1];
    const Tensor *widths = node_tensor(node, "qkv_hidden_sizes");
    if (!inference_expect_shape(inference, node, 1, (Shape){2, {rows.dims[2], total}}) ||
        !inference_expect_shape(inference, node, 2, (Shape){1, {total}}))
        return false;
    rows.dims[2] = total;
    int64_t start = 0;
    for (int k = 0; k < 3; k++) {
        int64_t width = !widths                     ? total / 3
                        : tensor_count(widths) == 3 ? tensor_integer(widths, k)
                                                    : 0;
        if (!shape_check(&rows, inference->status) ||
            !slice_rows(inference, &rows, start, width <= total ? width : 0, heads,
                        &form->sources[k]))
            return false;
        form->sources[k].past = op_operand_named(node->op, "past");
        start += width;
    }
    return start == total ||
           INFER_FAIL(inference, "its hidden sizes do not add up to its weights'");
}

/* The last two axes of a packed input are [parts, size]. */
static bool read_packed(const Inference *inference, const Node *node, size_t position,
                        int64_t heads, FusedAttentionForm *form) {
    const int64_t *dims = inference_shape(inference, node, position)->dims;
    int64_t parts = 3 - (int64_t)position;
    for (int64_t k = 0; k < parts; k++) {
        int64_t row = heads * parts * dims[4];
        HeadSource *source = &form->sources[(int64_t)position + k];
        source->position = position;
        source->heads = (Heads){dims[0],         heads, dims[1],       dims[4],
                                parts * dims[4], row,   dims[1] * row, k * dims[4]};
    }
    return inference_expect_shape(inference, node, position,
                                  (Shape){5, {dims[0], dims[1], heads, parts, dims[4]}});
}

static bool read_multi_head(const Inference *inference, const Node *node, int64_t heads,
                            FusedAttentionForm *form) {
    int64_t biased = 0;
    bool has_bias = node_input(node, 3) != NO_VALUE;
    for (size_t k = 0; k < 3; k++) {
        HeadSource *source = &form->sources[k];
        const Tensor *input = inference_input(inference, node, k);
        int rank = input ? input->shape.rank : 0;
        if (rank == 4 && k > 0) {
            if (has_bias)
                return INFER_OPEN(
                    inference,
                    "its documents do not say whether keys that come by head get their bias");
            source->position = k;
            source->heads = arrange_heads((Heads){input->shape.dims[0], input->shape.dims[1],
                                                  input->shape.dims[2], input->shape.dims[3]},
                                          4);
        } else if (source->heads.heads == 0 &&
                   !(rank == 5 && k < 2 ? read_packed(inference, node, k, heads, form)
                                        : whole_input(inference, node, k, heads, source))) {
            return false;
        }
        source->bias_start = has_bias ? biased : -1;
        biased += heads * source->heads.size;
    }
    return inference_expect_shape(inference, node, 3, (Shape){1, {biased}});
}

static bool read_grouped(const Inference *inference, const Node *node, int64_t heads,
                         FusedAttentionForm *form) {
    int64_t key_heads = 0;
    if (!inference_read_attribute(inference, node, "kv_num_heads", 1, heads, &key_heads))
        return false;
    if (node_input(node, 1) != NO_VALUE)
        return whole_input(inference, node, 0, heads, &form->sources[0]) &&
               whole_input(inference, node, 1, key_heads, &form->sources[1]) &&
               whole_input(inference, node, 2, key_heads, &form->sources[2]);
    const Shape *rows = inference_shape(inference, node, 0);
    int64_t size =
        rows->dims[2] % (heads + 2 * key_heads) == 0 ? rows->dims[2] / (heads + 2 * key_heads) : 0;
    return slice_rows(inference, rows, 0, heads * size, heads, &form->sources[0]) &&
           slice_rows(inference, rows, heads * size, key_heads * size, key_heads,
                      &form->sources[1]) &&
           slice_rows(inference, rows, (heads + key_heads) * size, key_heads * size, key_heads,
                      &form->sources[2]);
}

static Shape cache_shape(const Node *node, const Heads *heads, int64_t length) {
    return node->op == OP_PROJECTED_ATTENTION
               ? (Shape){5, {2, heads->batch, heads->heads, length, heads->size}}
               : (Shape){4, {heads->batch, heads->heads, length, heads->size}};
}

static bool read_past(const Inference *inference, const Node *node, FusedAttentionForm *form) {
    const Tensor *past = inference_input(inference, node, form->sources[1].past);
    if (!past != (node_input(node, form->sources[2].past) == NO_VALUE))
        return INFER_FAIL(inference, "past_key and past_value go together");
    form->past_length = past && past->shape.rank > 1 ? past->shape.dims[past->shape.rank - 2] : 0;
    form->present_length = form->keys = form->past_length + form->sources[1].heads.length;
    if (past && node->op == OP_PROJECTED_ATTENTION)
        form->sources[2].past_start = tensor_count(past) / 2;
    for (size_t k = 1; k < 3; k++)
        if (!inference_expect_shape(inference, node, form->sources[k].past,
                                    cache_shape(node, &form->sources[k].heads, form->past_length)))
            return false;
    return true;
}

/* Its past may be a buffer with room to spare, and each sample says how much of it is in use. */
static bool read_buffer(const Inference *inference, const Node *node, FusedAttentionForm *form) {
    const Heads *query = &form->sources[0].heads;
    if (form->sources[1].heads.length != query->length ||
        form->sources[2].heads.size != query->size)
        return INFER_OPEN(inference,
                          "its documents describe only keys and values like the queries");
    if (!inference_read_integer(inference, node, GROUPED_TOTAL,
                                query->length > 0 ? query->length : 1, form->keys, &form->keys))
        return false;
    form->is_prompt = form->keys == query->length;
    form->present_length = form->keys > form->past_length ? form->keys : form->past_length;
    form->has_sinks =
        node_int(node, "smooth_softmax", 0) == 1 || node_input(node, GROUPED_SINKS) != NO_VALUE;
    if (shape_count(inference_shape(inference, node, GROUPED_LAST_KEYS)) != query->batch)
        return INFER_FAIL(inference, "seqlens_k must have a number for each sample");
    const Tensor *cosines = inference_input(inference, node, GROUPED_COSINES);
    const Tensor *positions = inference_input(inference, node, GROUPED_POSITIONS);
    if (node_int(node, "do_rotary", 0)) {
        if (!cosines || node_input(node, GROUPED_SINES) == NO_VALUE || cosines->shape.rank != 2 ||
            cosines->shape.dims[0] < form->keys || 2 * cosines->shape.dims[1] > query->size)
            return INFER_FAIL(inference, "its rotary caches do not fit");
        form->pairs = cosines->shape.dims[1];
        if (!inference_expect_shape(inference, node, GROUPED_SINES, cosines->shape))
            return false;
    }
    if (positions && !shape_equal(&positions->shape, &(Shape){2, {query->batch, query->length}}))
        return INFER_OPEN(inference, "its documents give position_ids one number a token");
    return inference_expect_shape(inference, node, GROUPED_SINKS, (Shape){1, {query->heads}}) &&
           inference_read_attribute(inference, node, "local_window_size", -1,
                                    form->causal ? INT32_MAX : -1, &form->window) &&
           (form->window != 0 || INFER_OPEN(inference, "its releases differ on a window of 0"));
}

static bool read_masks(const Inference *inference, const Node *node, FusedAttentionForm *form) {
    const Heads *query = &form->sources[0].heads;
    Shape scores = {4, {query->batch, query->heads, query->length, form->keys}};
    const Tensor *bias =
        inference_input(inference, node, op_operand_named(node->op, "attention_bias"));
    const Tensor *padding = inference_input(inference, node, form->padding_position);
    if (!shape_check(&scores, inference->status))
        return false;
    if (bias && (bias->shape.rank != 4 || !shape_broadcasts_to(&bias->shape, &scores) ||
                 shape_span(&bias->shape, 2, 4) != shape_span(&scores, 2, 4)))
        return INFER_FAIL(inference, "attention_bias does not fit %s", shape_text(&scores).text);
    if (bias)
        shape_broadcast_strides(&bias->shape, &scores, form->bias_strides);
    const Shape shapes[] = {[PADDING_ENDS] = {1, {query->batch}},
                            {1, {2 * query->batch}},
                            {2, {query->batch, form->keys}},
                            {3, {query->batch, query->length, form->keys}}};
    for (Padding kind = PADDING_ENDS; padding && !form->padding && kind < COUNT_OF(shapes); kind++)
        form->padding = shape_equal(&padding->shape, &shapes[kind]) ? kind : PADDING_NONE;
    return !padding || form->padding ||
           FAIL(inference->status, STATUS_UNSUPPORTED, "a mask of the shape %s is not implemented",
                shape_text(&padding->shape).text);
}

bool fused_attention_form(const Inference *inference, const Node *node, FusedAttentionForm *form) {
    OpKind op = node->op;
    *form = (FusedAttentionForm){
        .sources = {{.bias_start = -1},
                    {.bias_start = -1, .past = op_operand_named(op, "past_key")},
                    {.bias_start = -1, .past = op_operand_named(op, "past_value")}},
        .softcap = node_float(node, "softcap", 0),
        .causal = node_int(node, "unidirectional",
                           node_int(node, "causal", op == OP_GROUPED_ATTENTION)) != 0,
        .window = -1,
        .padding_position =
            op_operand_named(op, op == OP_PROJECTED_ATTENTION ? "mask_index" : "key_padding_mask"),
        .padding_value = node_float(node, "mask_filter_value", -10000),
    };
    const Heads *query = &form->sources[0].heads;
    const Heads *key = &form->sources[1].heads;
    const Heads *value = &form->sources[2].heads;
    int64_t heads = 0;
    if (!inference_read_attribute(inference, node, "num_heads", 1, INT16_MAX, &heads) ||
        !(op == OP_PROJECTED_ATTENTION    ? read_projection
          : op == OP_MULTI_HEAD_ATTENTION ? read_multi_head
                                          : read_grouped)(inference, node, heads, form))
        return false;
    if (key->batch != query->batch || value->batch != query->batch || key->size != query->size ||
        key->heads != value->heads || key->length != value->length ||
        (op == OP_GROUPED_ATTENTION ? heads % key->heads != 0 : heads != key->heads))
        return INFER_FAIL(inference,
                          "the shapes of its queries, keys and values do not fit together");
    if (form->causal && key->length != query->length)
        return INFER_OPEN(
            inference,
            "its documents do not align a causal mask on other keys than the queries' own");
    form->scale = node_float(node, "scale", 0) != 0 ? node_float(node, "scale", 0)
                                                    : 1 / sqrt((double)query->size);
    form->result = arrange_heads((Heads){query->batch, heads, query->length, value->size}, 3);
    return read_past(inference, node, form) &&
           (op != OP_GROUPED_ATTENTION || read_buffer(inference, node, form)) &&
           read_masks(inference, node, form);
}

bool infer_fused_attention(const Inference *inference, const Node *node) {
    FusedAttentionForm form;
    if (!fused_attention_form(inference, node, &form))
        return false;
    if (node->op == OP_PROJECTED_ATTENTION && node_output(node, 1) != NO_VALUE &&
        form.sources[1].heads.size != form.sources[2].heads.size)
        return INFER_FAIL(inference, "a present needs keys and values of one size");
    for (size_t k = 1; k < 3; k++)
        if (!inference_set_shape(
                inference, node, k,
                (Shape[]){cache_shape(node, &form.sources[k].heads, form.present_length)}))
            return false;
    return inference_set_shape(
        inference, node, 0,
        &(Shape){3, {form.result.batch, form.result.length, form.result.position_stride}});
}
