/* Attention, unfused or as ggml_flash_attn_ext. Heads lie as ne = [size, length, heads, batch]. */
#include "graph/ops/attention.h"

#include <math.h>
#include <sys/param.h>

#include "fuzz/targets/ggml/device.h"
#include "fuzz/targets/ggml/ops/ops.h"

enum { CACHE_STEP = 256, LEAST_HEAD = 64, LEAST_CAPPED_HEAD = 128, OLD_MASK_STEP = 64 };

typedef struct {
    AttentionForm form;
    const Tensor *mask; /* these two may be NULL */
    const Tensor *valid_lengths;
    Operand *query;
    Operand *key;
    Operand *value;
} Attention;

static Operand *heads_of(Lowering *lowering, size_t position, const Heads *heads) {
    Operand *given = input_of(lowering, position);
    if (input_shape(lowering, position)->rank == AXES)
        return given;
    return swapped(lowering,
                   reshaped(lowering, given,
                            (Extents){{heads->size, heads->heads, heads->length, heads->batch}}),
                   1);
}

/* The past keys or values and the new ones, which are the output at that position too. */
static Operand *join_cache(Lowering *lowering, const AttentionForm *form, size_t position) {
    Operand *joined = heads_of(lowering, position, position == 1 ? &form->key : &form->value);
    if (form->past_length > 0) {
        Operand *past = input_of(lowering, position + ATTENTION_PAST_KEY - 1);
        joined = converted(lowering,
                           GGML(concat, fit(lowering, past, TAKES_ANY_ROWS),
                                fit(lowering, joined, TAKES_ANY_ROWS), 1),
                           past->type);
    }
    set_output(lowering, position, joined);
    return joined;
}

/* `at` is a batch, a head, a query and a key. */
static double bias_at(const Attention *attention, const int64_t at[AXES]) {
    const AttentionForm *form = &attention->form;
    int64_t valid = attention->valid_lengths ? tensor_integer(attention->valid_lengths, at[0])
                                             : form->scores.dims[3];
    int64_t ahead =
        at[3] - at[2] - (attention->valid_lengths ? valid - form->query.length : form->past_length);
    if (at[2] >= form->query.length || at[3] >= MIN(valid, form->mask_length) ||
        (form->causal && ahead > 0) || (form->left_window >= 0 && -ahead > form->left_window) ||
        (form->right_window >= 0 && ahead > form->right_window))
        return -INFINITY;
    int64_t element = 0;
    for (int axis = 0; attention->mask && axis < AXES; axis++)
        element += at[axis] * form->mask_strides[axis];
    double given = attention->mask ? tensor_real(attention->mask, element) : 0;
    return !attention->mask || dtype_is_float(attention->mask->dtype) ? given
           : given != 0                                               ? 0
                                                                      : -INFINITY;
}

/* Sets `mask`, to NULL if it would add nothing. ggml leaves open what a query with no key gives. */
static bool make_mask(Lowering *lowering, const Attention *attention, DType dtype, int64_t queries,
                      int64_t keys, Operand **mask) {
    const AttentionForm *form = &attention->form;
    Shape shape = {AXES,
                   {form->mask_strides[0] || attention->valid_lengths ? form->query.batch : 1,
                    form->mask_strides[1] ? form->query.heads : 1, queries, keys}};
    Tensor biases = tensor_new(lowering->inference.arena, dtype, &shape);
    Walk walk = {.shape = shape};
    bool adds = false;
    for (int64_t first = 0; first < shape_count(&shape); first += keys) {
        bool has_key = walk.index[2] >= form->query.length;
        for (int64_t i = first; i < first + keys; i++, walk_next(&walk)) {
            tensor_set_real(&biases, i, bias_at(attention, walk.index));
            has_key |= tensor_real(&biases, i) != -INFINITY;
            adds |= tensor_real(&biases, i) != 0;
        }
        if (!has_key)
            return refuse(lowering, "ggml needs a key for each query");
    }
    *mask = adds ? leaf_of_bytes(lowering, type_of(dtype), extents_of(&shape), biases.data) : NULL;
    return true;
}

static Operand *attend_unfused(Lowering *lowering, const Attention *attention) {
    const AttentionForm *form = &attention->form;
    Operand *mask;
    if (!make_mask(lowering, attention,
                   attention->query->type == TYPE_F16 ? DTYPE_FLOAT16 : DTYPE_FLOAT32,
                   form->query.length, form->scores.dims[3], &mask))
        return NULL;
    Operand *scores = multiply(lowering, attention->key, attention->query);
    if (form->softcap != 0)
        scores = GGML(tanh, GGML(scale, scores, (float)(form->scale / form->softcap)));
    Operand *shares = GGML(soft_max_ext, scores, mask,
                           form->softcap != 0 ? form->softcap : (float)form->scale, 0);
    return multiply(lowering, swapped(lowering, attention->value, 0), shares);
}

static Operand *widened(Lowering *lowering, Operand *heads, int64_t size) {
    return heads->ne[0] == size
               ? heads
               : GGML(pad, fit(lowering, heads, TAKES_DENSE), (int)(size - heads->ne[0]), 0, 0, 0);
}

/* As llama.cpp keeps them: a row for each position, written into zeroed float16 memory. */
static Operand *cached(Lowering *lowering, Operand *heads, int64_t room) {
    Arena *arena = lowering->inference.arena;
    const int64_t *ne = heads->ne;
    int64_t *positions = ARENA_NEW(arena, int64_t, ne[1]);
    for (int64_t i = 0; i < ne[1]; i++)
        positions[i] = i;
    Operand *cache = leaf_of_bytes(lowering, TYPE_F16, (Extents){{ne[0] * ne[2], room, ne[3], 1}},
                                   ARENA_NEW(arena, uint16_t, ne[0] * ne[2] * room * ne[3]));
    Operand *rows = reshaped(lowering, fit(lowering, swapped(lowering, heads, 1), TAKES_DENSE),
                             (Extents){{ne[0] * ne[2], ne[1], ne[3], 1}});
    cache = GGML(set_rows, cache, rows,
                 leaf_of_bytes(lowering, TYPE_I64, (Extents){{ne[1], 1, 1, 1}}, positions));
    return swapped(lowering, reshaped(lowering, cache, (Extents){{ne[0], ne[2], room, ne[3]}}), 1);
}

/* The kernels have only some head sizes. If the model's is refused, heads get zeros up to a usual
 * one. */
static Operand *attend_flash(Lowering *lowering, const Attention *attention) {
    const AttentionForm *form = &attention->form;
    bool is_cached = form_in_use(lowering)->attention == ATTENTION_FLASH_ON_CACHE;
    int64_t sizes[2] = {form->key.size, form->value.size};
    if (lowering->care != CARE_NONE) {
        int64_t size = form->softcap != 0 ? LEAST_CAPPED_HEAD : LEAST_HEAD;
        while (size < MAX(sizes[0], sizes[1]))
            size *= 2;
        sizes[0] = sizes[1] = size;
    }
    int64_t keys = is_cached ? roundup(form->scores.dims[3], CACHE_STEP) : form->scores.dims[3];
    Operand *mask;
    if (!make_mask(lowering, attention, DTYPE_FLOAT16,
                   roundup(form->query.length, is_old_ggml(lowering) ? OLD_MASK_STEP : 1), keys,
                   &mask))
        return attend_unfused(lowering, attention);
    Operand *stored[2] = {widened(lowering, attention->key, sizes[0]),
                          widened(lowering, attention->value, sizes[1])};
    for (size_t i = 0; i < 2; i++)
        stored[i] = is_cached ? cached(lowering, stored[i], keys)
                              : fit(lowering, converted(lowering, stored[i], TYPE_F16),
                                    TAKES_ANY_ROWS | TAKES_F16);
    Operand *query = fit(lowering, widened(lowering, attention->query, sizes[0]), TAKES_ANY_ROWS);
    Operand *result = GGML(flash_attn_ext, query, stored[0], stored[1], mask, (float)form->scale, 0,
                           form->softcap);
    lowering->ggml->flash_attn_ext_set_prec(result, SUMS_IN_F32);
    Extents wanted = own_extents(result);
    wanted.ne[0] = form->value.size;
    return swapped(lowering, corner(lowering, result, wanted, 0), 1);
}

Operand *lower_attention(Lowering *lowering, const LoweredOp *op) {
    (void)op;
    const Node *node = lowering->node;
    Attention attention = {
        .valid_lengths = inference_input(&lowering->inference, node, ATTENTION_VALID_LENGTHS)};
    const AttentionForm *form = &attention.form;
    if (!attention_form(&lowering->inference, node, &attention.form) ||
        (node_input(node, ATTENTION_MASK) != NO_VALUE &&
         !(attention.mask = host_input(lowering, ATTENTION_MASK))))
        return NULL;
    attention.query = heads_of(lowering, 0, &form->query);
    attention.key = join_cache(lowering, form, 1);
    attention.value = join_cache(lowering, form, 2);
    /* Flash attention holds its operands in float16, which lacks the range of bfloat16. */
    bool may_flash = attention.query->type != TYPE_BF16 && attention.value->type != TYPE_BF16;
    lowering->features |= may_flash ? MET_ATTENTION : 0;
    Operand *result = may_flash && form_in_use(lowering)->attention != ATTENTION_UNFUSED
                          ? attend_flash(lowering, &attention)
                          : attend_unfused(lowering, &attention);
    return result && input_shape(lowering, 0)->rank < AXES ? swapped(lowering, result, 1) : result;
}
