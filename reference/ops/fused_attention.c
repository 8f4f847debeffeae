/* ONNX Runtime's attentions, as ONNX's own Attention of the heads, the caches and the one additive
 * mask that their operands come to. */
#include "graph/ops/fused_attention.h"
#include "reference/ops.h"

typedef struct {
    Unfused *unfused;
    Evaluation *evaluation;
    const Node *node;
    FusedAttentionForm form;
    const BallTensor *projection; /* or NULL */
    const Format *format;
    int64_t *totals;    /* by sample: its keys in use */
    int64_t *pasts;     /* and those of them that are past */
    int64_t *positions; /* by token, where it is rotated */
    int64_t window;     /* the keys that a query sees before its own; -1 for all */
} Fusion;

static const Ball masked = {-INFINITY, 0};

static const BallTensor *input_named(const Fusion *fusion, const char *name) {
    return evaluation_input(fusion->evaluation, fusion->node,
                            op_operand_named(fusion->node->op, name));
}

static bool read_lengths(Fusion *fusion) {
    const FusedAttentionForm *form = &fusion->form;
    const Heads *query = &form->sources[0].heads;
    const BallTensor *last_keys = input_named(fusion, "seqlens_k");
    for (int64_t sample = 0; sample < query->batch; sample++) {
        int64_t last = form->keys - 1;
        if (last_keys && !read_position(fusion->evaluation, last_keys, sample, form->keys, &last))
            return false;
        fusion->totals[sample] = last + 1;
        fusion->pasts[sample] = form->is_prompt ? 0 : last + 1 - form->sources[1].heads.length;
        if (fusion->pasts[sample] < 0)
            return INFER_FAIL(&fusion->evaluation->inference,
                              "seqlens_k leaves no room for the new tokens");
    }
    return true;
}

/* Of a prompt, the documents say that the kernel may read only the first position. */
static bool read_positions(Fusion *fusion) {
    const Heads *query = &fusion->form.sources[0].heads;
    const BallTensor *given = input_named(fusion, "position_ids");
    bool counts_on = given && fusion->form.is_prompt &&
                     evaluation_reading(&fusion->unfused->inner, QUESTION_PROMPT_POSITIONS, 2) == 0;
    int64_t rows =
        inference_shape(&fusion->evaluation->inference, fusion->node, GROUPED_COSINES)->dims[0];
    for (int64_t token = 0; token < query->batch * query->length; token++) {
        int64_t later = !given || counts_on ? token % query->length : 0;
        int64_t *position = &fusion->positions[token];
        *position = fusion->pasts[token / query->length];
        if (given && !read_position(fusion->evaluation, given, counts_on ? 0 : token, rows - later,
                                    position))
            return false;
        *position += later;
    }
    return true;
}

static void read_vector(const Fusion *fusion, size_t which, const int64_t *at, int64_t step,
                        Ball *vector) {
    const HeadSource *source = &fusion->form.sources[which];
    const Heads *heads = &source->heads;
    const BallTensor *input =
        fusion->projection ? fusion->projection
                           : evaluation_input(fusion->evaluation, fusion->node, source->position);
    const BallTensor *bias = source->bias_start < 0 ? NULL : input_named(fusion, "bias");
    for (int64_t k = 0; k < heads->size; k++) {
        vector[k] = input->balls[heads_offset(heads, at[0], at[1], step) + k];
        if (bias)
            vector[k] =
                ball_add(vector[k], bias->balls[source->bias_start + at[1] * heads->size + k],
                         fusion->format);
    }
    if (fusion->form.pairs > 0 && which < 2)
        rotate_vector(
            &(Rotation){evaluation_weights(fusion->evaluation, fusion->node, GROUPED_COSINES),
                        evaluation_weights(fusion->evaluation, fusion->node, GROUPED_SINES),
                        fusion->form.pairs, node_int(fusion->node, "rotary_interleaved", 0) != 0},
            fusion->positions[at[0] * heads->length + step], vector);
}

/* The queries, or the past and new keys or values, with `spare` for each position not in use. */
static ValueId gather_heads(const Fusion *fusion, size_t which, int64_t length, Ball spare) {
    const HeadSource *source = &fusion->form.sources[which];
    const Heads *heads = &source->heads;
    Walk rows = {.shape = {3, {heads->batch, heads->heads, length}}};
    BallTensor gathered = ball_tensor_new(
        fusion->unfused->arena, node_data_dtype(fusion->evaluation->inference.model, fusion->node),
        fusion->format, &(Shape){4, {heads->batch, heads->heads, length, heads->size}});
    for (int64_t row = 0, count = shape_count(&rows.shape); row < count; row++, walk_next(&rows)) {
        Ball *vector = gathered.balls + row * heads->size;
        int64_t step = rows.index[2] - (which > 0 ? fusion->pasts[rows.index[0]] : 0);
        bool is_spare = which > 0 && rows.index[2] >= fusion->totals[rows.index[0]];
        int64_t stored = source->past_start +
                         (row / length * fusion->form.past_length + rows.index[2]) * heads->size;
        for (int64_t k = 0; (is_spare || step < 0) && k < heads->size; k++)
            vector[k] = is_spare ? spare
                                 : evaluation_input(fusion->evaluation, fusion->node, source->past)
                                       ->balls[stored + k];
        if (!is_spare && step >= 0)
            read_vector(fusion, which, rows.index, step, vector);
    }
    return unfused_value(fusion->unfused, &gathered);
}

/* 1 for a key that is padding, 0 for another, and NaN if that is open. */
static double padding_at(const FusedAttentionForm *form, const BallTensor *mask,
                         const int64_t *at) {
    const Heads *query = &form->sources[0].heads;
    if (form->padding >= PADDING_KEY_FLAGS) {
        Ball flag =
            mask->balls[(form->padding == PADDING_KEY_FLAGS ? at[0]
                                                            : at[0] * query->length + at[2]) *
                            form->keys +
                        at[3]];
        return flag.radius == 0 && (flag.value == 0 || flag.value == 1) ? 1 - flag.value : NAN;
    }
    Ball end = mask->balls[at[0]];
    Ball start = form->padding == PADDING_ENDS ? (Ball){0, 0} : mask->balls[query->batch + at[0]];
    bool is_sound = end.radius + start.radius == 0 && start.value >= 0 && end.value >= 0 &&
                    end.value <= (double)form->keys;
    return !is_sound ? NAN : (double)at[3] < start.value || (double)at[3] >= end.value ? 1 : 0;
}

/* Kernels mask a score by adding the filter value or by leaving it out. */
static Ball mask_at(const Fusion *fusion, const BallTensor *padding, const BallTensor *bias,
                    const int64_t *at) {
    const FusedAttentionForm *form = &fusion->form;
    Ball filter = ball_far_below(fmax(form->padding_value, -fusion->format->largest));
    int64_t total = fusion->totals[at[0]];
    int64_t own = fusion->pasts[at[0]] + at[2];
    if (form->is_prompt && own >= total)
        return BALL_UNDECIDED;
    if (at[3] >= total || (fusion->window >= 0 && own - at[3] > fusion->window))
        return masked;
    const int64_t *strides = form->bias_strides;
    Ball offset = bias ? bias->balls[at[0] * strides[0] + at[1] * strides[1] + at[2] * strides[2] +
                                     at[3] * strides[3]]
                       : (Ball){0, 0};
    if (form->causal && at[3] > own) {
        if (fusion->node->op == OP_GROUPED_ATTENTION)
            return masked;
        /* Some kernels add a later key's bias too, and an infinite one then spoils the row. */
        return offset.value + offset.radius <= 0 ? filter
                                                 : ball_add(offset, filter, fusion->format);
    }
    double is_padding = padding ? padding_at(form, padding, at) : 0;
    Ball added = is_padding == 0 ? (Ball){0, 0} : is_padding == 1 ? filter : BALL_UNDECIDED;
    return bias ? ball_add(offset, added, fusion->format) : added;
}

/* A sink is one more key, of zeros, whose mask is the sink's score. */
static ValueId build_mask(const Fusion *fusion) {
    const FusedAttentionForm *form = &fusion->form;
    const Heads *query = &form->sources[0].heads;
    const BallTensor *padding =
        evaluation_input(fusion->evaluation, fusion->node, form->padding_position);
    const BallTensor *bias = input_named(fusion, "attention_bias");
    const BallTensor *sinks = input_named(fusion, "head_sink");
    Walk walk = {.shape = {4,
                           {query->batch, bias || sinks ? query->heads : 1, query->length,
                            form->keys + form->has_sinks}}};
    BallTensor mask = ball_tensor_new(
        fusion->unfused->arena, node_data_dtype(fusion->evaluation->inference.model, fusion->node),
        fusion->format, &walk.shape);
    for (int64_t i = 0, count = shape_count(&walk.shape); i < count; i++, walk_next(&walk))
        mask.balls[i] = walk.index[3] < form->keys ? mask_at(fusion, padding, bias, walk.index)
                        : sinks                    ? sinks->balls[walk.index[1]]
                                                   : (Ball){0, 0};
    return unfused_value(fusion->unfused, &mask);
}

static bool prepare(Fusion *fusion) {
    Unfused *unfused = fusion->unfused;
    const FusedAttentionForm *form = &fusion->form;
    const Heads *query = &form->sources[0].heads;
    if (!fused_attention_form(&fusion->evaluation->inference, fusion->node, &fusion->form) ||
        !evaluation_admit(fusion->evaluation,
                          (double)(query->batch * query->heads) *
                              (double)(form->present_length + query->length + 1) *
                              (double)(query->length + 2 * query->size + 2 * form->result.size)))
        return false;
    fusion->totals = ARENA_NEW(unfused->arena, int64_t, query->batch);
    fusion->pasts = ARENA_NEW(unfused->arena, int64_t, query->batch);
    fusion->positions = ARENA_NEW(unfused->arena, int64_t, query->batch * query->length);
    /* Older releases do not count a query's own key toward its window. */
    fusion->window = form->window < 0 || form->window >= form->keys
                         ? -1
                         : form->window - 1 +
                               evaluation_reading(&fusion->unfused->inner, QUESTION_WINDOW_EDGE, 2);
    if (!read_lengths(fusion) || (form->pairs > 0 && !read_positions(fusion)))
        return false;
    if (fusion->node->op != OP_PROJECTED_ATTENTION)
        return true;
    ValueId product =
        APPLY(unfused, OP_MATMUL, unfused_input(unfused, 0), unfused_input(unfused, 1));
    product = unfused_add(unfused, product, unfused_input(unfused, 2));
    fusion->projection = unfused->failed ? NULL : evaluation_value(&unfused->inner, product);
    return !unfused->failed;
}

void define_fused_attention(Unfused *unfused) {
    const Node *node = unfused->fused;
    Fusion fusion = {unfused, unfused->outer, node,
                     .format = format_of(node_data_dtype(unfused->outer->inference.model, node),
                                         unfused->outer->options.precision)};
    const FusedAttentionForm *form = &fusion.form;
    unfused->failed = !prepare(&fusion);
    if (unfused->failed)
        return;
    const Ball zero = {0, 0};
    int64_t keys = form->keys + form->has_sinks;
    Node attention =
        UNFUSED_DRAFT(unfused, OP_ATTENTION, gather_heads(&fusion, 0, form->result.length, zero),
                      gather_heads(&fusion, 1, keys, zero), gather_heads(&fusion, 2, keys, zero),
                      build_mask(&fusion));
    node_set_float(&attention, unfused->arena, "scale", (float)form->scale);
    ValueId result = unfused_emit_inheriting(unfused, attention);
    unfused_output(unfused, 0, unfused_transpose(unfused, result, (int64_t[]){0, 2, 1, 3}, 4));
    if (node->outputs.count == 1)
        return;
    ValueId present_keys = gather_heads(&fusion, 1, form->present_length, BALL_UNDECIDED);
    ValueId present_values = gather_heads(&fusion, 2, form->present_length, BALL_UNDECIDED);
    if (node->op == OP_PROJECTED_ATTENTION)
        present_keys = unfused_emit_with(
            unfused, UNFUSED_DRAFT(unfused, OP_CONCAT, present_keys, present_values), "axis", 0);
    unfused_output(unfused, 1, present_keys);
    unfused_output(unfused, 2, present_values);
}
