/* Attention and RotaryEmbedding. */
#include "graph/ops/attention.h"

#include "reference/ops.h"
#include "reference/ops/softmax.h"
#include "reference/sum.h"

typedef struct {
    AttentionForm form;
    const BallTensor *query;
    const BallTensor *mask;
    const BallTensor *valid_lengths;
    BallTensor keys; /* the past ones and the new, as [batch, heads, length, size] */
    BallTensor values;
    BallTensor *result;
    BallTensor *shown; /* the fourth output, or NULL */
    const Format *softmax_format;
    Ball *scores; /* of one query */
    Ball *shares;
    Weight *weights;
} Attention;

/* Joins the new keys or values, at `position`, to the past ones, and gives them as that output. */
static BallTensor join_cache(Evaluation *evaluation, const Node *node, const AttentionForm *form,
                             size_t position) {
    const Heads *heads = position == 1 ? &form->key : &form->value;
    const BallTensor *fresh = evaluation_input(evaluation, node, position);
    const BallTensor *past = evaluation_input(evaluation, node, position + ATTENTION_PAST_KEY - 1);
    Shape shape = {4, {heads->batch, heads->heads, form->scores.dims[3], heads->size}};
    BallTensor joined =
        ball_tensor_new(evaluation->inference.arena, fresh->dtype, fresh->format, &shape);
    joined.origin = origin_of_nothing();
    ball_tensor_join(&joined, fresh, evaluation->inference.arena);
    if (past)
        ball_tensor_join(&joined, past, evaluation->inference.arena);
    Walk walk = {.shape = shape};
    for (int64_t i = 0, taken = 0, count = shape_count(&shape); i < count; i++, walk_next(&walk)) {
        const int64_t *at = walk.index;
        if (at[2] < form->past_length)
            ball_tensor_move(&joined, i, past, taken++);
        else
            ball_tensor_move(&joined, i, fresh,
                             heads_offset(heads, at[0], at[1], at[2] - form->past_length) + at[3]);
    }
    if (node_output(node, position) != NO_VALUE)
        evaluation->values[node_output(node, position)] = joined;
    return joined;
}

/* Q and K may each be scaled, by a float32 root of the scale, and stored. */
static Ball raw_score(const Attention *attention, const Ball *query, const Ball *key) {
    const Format *format = attention->query->format;
    int64_t size = attention->form.query.size;
    Sum sum = {0};
    for (int64_t k = 0; k < size; k++)
        sum_add(&sum, query[k], key[k]);
    sum_round_factors(&sum, format);
    sum_scale(&sum, attention->form.scale, format);
    sum_store_terms(&sum, size, 2, format);
    sum.carried += (8 * format_within(format, DTYPE_FLOAT32)->unit + 2 * format->storage_error) *
                   fabs(sum.value);
    return sum_ball(&sum, size + 2, format);
}

static Ball capped_score(Ball score, float softcap, const Format *format) {
    if (softcap == 0)
        return score;
    Ball cap = {softcap, 0};
    return ball_multiply(ball_function(OP_TANH, ball_divide(score, cap, format), format), cap,
                         format);
}

/* What is added to the score of the key `key` for the query at `at`: batch, head and position. */
static Ball score_bias(const Attention *attention, const int64_t *at, int64_t key) {
    const AttentionForm *form = &attention->form;
    const Ball masked = {-INFINITY, 0};
    int64_t valid =
        attention->valid_lengths ? attention->valid_lengths->integers[at[0]] : form->scores.dims[3];
    int64_t ahead =
        key - at[2] - (attention->valid_lengths ? valid - form->query.length : form->past_length);
    bool is_hidden = key >= valid || key >= form->mask_length || (form->causal && ahead > 0) ||
                     (form->left_window >= 0 && -ahead > form->left_window) ||
                     (form->right_window >= 0 && ahead > form->right_window);
    if (!attention->mask || key >= form->mask_length)
        return is_hidden ? masked : (Ball){0, 0};
    const int64_t *strides = form->mask_strides;
    Ball given = attention->mask->balls[at[0] * strides[0] + at[1] * strides[1] +
                                        at[2] * strides[2] + key * strides[3]];
    /* A runtime may add the two masks, or put one in the other's place. */
    if (is_hidden)
        return attention->mask->integers || given.value + given.radius < INFINITY ? masked
                                                                                  : BALL_UNDECIDED;
    if (!attention->mask->integers)
        return given;
    return !ball_is_decided(given) ? given : given.value != 0 ? (Ball){0, 0} : masked;
}

static void attend(const Attention *attention, int64_t row, const int64_t *at) {
    const AttentionForm *form = &attention->form;
    const Format *format = attention->query->format;
    int64_t length = form->scores.dims[3];
    int64_t first_key =
        (at[0] * form->key.heads + at[1] / (form->query.heads / form->key.heads)) * length;
    const Ball *query = attention->query->balls + heads_offset(&form->query, at[0], at[1], at[2]);
    bool all_masked = true;
    for (int64_t key = 0; key < length; key++) {
        Ball stages[SCORES_NORMALIZED + 1] = {raw_score(
            attention, query, attention->keys.balls + (first_key + key) * form->key.size)};
        Ball capped = stages[SCORES_CAPPED] =
            capped_score(stages[SCORES_RAW], form->softcap, format);
        Ball bias = score_bias(attention, at, key);
        all_masked &= bias.value == -INFINITY;
        /* A runtime may add the mask to a NaN, or put the mask in its place. */
        stages[SCORES_MASKED] = !ball_is_finite(capped) ? BALL_UNDECIDED
                                : bias.value == 0 && bias.radius == 0
                                    ? capped
                                    : ball_add(capped, bias, format);
        attention->scores[key] =
            ball_stored(stages[SCORES_MASKED], format->stored_as, attention->softmax_format);
        if (attention->shown)
            attention->shown->balls[row * length + key] = stages[form->stage];
    }
    softmax_row(&(Lines){1, length, 1}, attention->scores, attention->shares, attention->weights,
                false, attention->softmax_format);
    for (int64_t key = 0; key < length; key++) {
        if (all_masked)
            attention->shares[key] = ball_rounded(0, 0, format);
        if (attention->shown && form->stage == SCORES_NORMALIZED)
            attention->shown->balls[row * length + key] = attention->shares[key];
    }
    for (int64_t k = 0; k < form->value.size; k++) {
        Sum sum = {0};
        for (int64_t key = 0; key < length; key++)
            sum_add(&sum, attention->shares[key],
                    attention->values.balls[(first_key + key) * form->value.size + k]);
        sum_round_factors(&sum, format);
        sum_store_terms(&sum, length, attention->values.dtype != attention->query->dtype,
                        format_coarser(format, attention->values.format));
        sum_store(&sum, length, attention->result,
                  heads_offset(&form->result, at[0], at[1], at[2]) + k);
    }
}

static bool check_attention_operands(const Evaluation *evaluation, const Attention *attention) {
    if (attention->mask && dtype_in(attention->mask->dtype, DTYPES_INTEGER))
        return FAIL(evaluation->inference.status, STATUS_UNDECIDED,
                    "the specification does not say what a mask of integers means");
    for (int64_t batch = 0; attention->valid_lengths && batch < attention->form.query.batch;
         batch++) {
        int64_t valid;
        if (!read_position(evaluation, attention->valid_lengths, batch,
                           attention->form.scores.dims[3] + 1, &valid))
            return false;
    }
    return true;
}

bool evaluate_attention(Evaluation *evaluation, const Node *node) {
    AttentionForm form;
    if (!attention_form(&evaluation->inference, node, &form))
        return false;
    Attention attention = {form, evaluation_input(evaluation, node, 0),
                           evaluation_input(evaluation, node, ATTENTION_MASK),
                           evaluation_input(evaluation, node, ATTENTION_VALID_LENGTHS)};
    int64_t length = form.scores.dims[3];
    const double softmax_work = 64; /* for each score, in terms of a sum */
    double sizes = (double)(form.key.size + form.value.size + 1);
    if (!check_attention_operands(evaluation, &attention) ||
        !evaluation_admit(
            evaluation, (double)length * (3 + (double)(form.key.batch * form.key.heads) * sizes)) ||
        !evaluation_afford(evaluation, (double)shape_span(&form.scores, 0, 3) *
                                           (double)(length + 1) * (sizes + softmax_work)))
        return false;
    attention.keys = join_cache(evaluation, node, &form, 1);
    attention.values = join_cache(evaluation, node, &form, 2);
    attention.result = evaluation_new_output(evaluation, node, 0);
    attention.shown = evaluation_new_output(evaluation, node, 3);
    DType precision;
    if (!node_dtype(node, "softmax_precision", attention.query->dtype, &precision,
                    evaluation->inference.status))
        return false;
    attention.softmax_format = format_coarser(attention.query->format,
                                              format_of(precision, evaluation->options.precision));
    attention.scores = ARENA_NEW(evaluation->inference.arena, Ball, length);
    attention.shares = ARENA_NEW(evaluation->inference.arena, Ball, length);
    attention.weights = ARENA_NEW(evaluation->inference.arena, Weight, length);
    Walk rows = {.shape = form.scores};
    rows.shape.rank--;
    for (int64_t row = 0, count = shape_count(&rows.shape); row < count; row++, walk_next(&rows))
        attend(&attention, row, rows.index);
    return true;
}

/* A computed sine or cosine is off by an absolute 2^-9, however small it is, and the pair may be
 * stored in float16 on the way. */
static double angle_error(Ball first, Ball second, Ball cosine, Ball sine) {
    double size = fabs(first.value) + first.radius + fabs(second.value) + second.radius;
    return size > dtype_info(DTYPE_FLOAT16)->largest
               ? INFINITY
               : (size * 0x1p-8 + 0x1p-23) *
                     (fabs(cosine.value) + cosine.radius + fabs(sine.value) + sine.radius);
}

void rotate_vector(const Rotation *rotation, int64_t position, Ball *vector) {
    for (int64_t pair = 0; pair < rotation->pairs; pair++) {
        Ball *first = &vector[rotation->interleaved ? 2 * pair : pair];
        Ball *second = first + (rotation->interleaved ? 1 : rotation->pairs);
        Ball cosine = ball_tensor_at(rotation->cosines, position * rotation->pairs + pair);
        Ball sine = ball_tensor_at(rotation->sines, position * rotation->pairs + pair);
        Ball turned = two_products(*first, cosine, *second, (Ball){-sine.value, sine.radius},
                                   rotation->cosines->format);
        double slack = rotation->computes_angles ? angle_error(*first, *second, cosine, sine) : 0;
        *second = two_products(*first, sine, *second, cosine, rotation->cosines->format);
        *first = turned;
        if (slack != 0) {
            *first = isfinite(slack) ? (Ball){first->value, first->radius + slack} : BALL_UNDECIDED;
            *second =
                isfinite(slack) ? (Ball){second->value, second->radius + slack} : BALL_UNDECIDED;
        }
    }
}

bool evaluate_rotary(Evaluation *evaluation, const Node *node) {
    RotaryForm form;
    if (!rotary_form(&evaluation->inference, node, &form))
        return false;
    const BallTensor *input = evaluation_input(evaluation, node, 0);
    BallTensor *output = evaluation_new_output(evaluation, node, 0);
    Rotation rotation = {evaluation_weights(evaluation, node, form.cosines),
                         evaluation_weights(evaluation, node, form.cosines + 1), form.pairs,
                         form.interleaved, evaluation->options.precision & ALLOWS_COMPUTED_ANGLES};
    const BallTensor *positions = evaluation_input(evaluation, node, form.positions);
    const Heads *heads = &form.input;
    int64_t count = shape_count(&output->shape);
    for (int64_t i = 0; i < count; i++)
        ball_tensor_move(output, i, input, i);
    for (int64_t token = 0; token < heads->batch * heads->length; token++) {
        int64_t row = token;
        int64_t later = form.counts_on ? token % heads->length : 0;
        if (positions && !read_position(evaluation, positions, form.counts_on ? 0 : token,
                                        form.cached_positions - later, &row))
            return false;
        for (int64_t head = 0; head < heads->heads; head++)
            rotate_vector(&rotation, row + later,
                          output->balls + heads_offset(heads, token / heads->length, head,
                                                       token % heads->length));
    }
    return true;
}
