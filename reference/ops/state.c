/* Operators that hand a state from one run to the next: CausalConvWithState, LinearAttention and
 * TensorScatter. */
#include "graph/ops/cache.h"
#include "graph/ops/recurrent.h"
#include "reference/ops.h"
#include "reference/sum.h"

/* Position 0 is that of the oldest sample of the past. */
static Ball sample_at(const BallTensor *input, const BallTensor *past, int64_t history, int64_t row,
                      int64_t position) {
    if (position >= history)
        return input->balls[row * input->shape.dims[2] + position - history];
    return past ? past->balls[row * history + position] : (Ball){0, 0};
}

bool evaluate_causal_conv(Evaluation *evaluation, const Node *node) {
    const BallTensor *input = evaluation_input(evaluation, node, 0);
    const BallTensor *weights = evaluation_input(evaluation, node, 1);
    const BallTensor *bias = evaluation_input(evaluation, node, 2);
    const BallTensor *past = evaluation_input(evaluation, node, 3);
    BallTensor *output = evaluation_new_output(evaluation, node, 0);
    BallTensor *present = evaluation_new_output(evaluation, node, 1);
    int64_t length = input->shape.dims[2];
    int64_t kernel = weights->shape.dims[2];
    int64_t dilation = node_int(node, "dilation", 1);
    int64_t history = (kernel - 1) * dilation;
    bool activates = node_choice(node, "activation") != 0;
    if (!evaluation_afford(evaluation, (double)shape_count(&input->shape) * (double)kernel))
        return false;
    for (int64_t i = shape_count(&output->shape); i-- > 0;) {
        int64_t channel = i / length % input->shape.dims[1];
        Sum sum = {0};
        for (int64_t k = 0; k < kernel; k++) {
            Ball weight = weights->balls[channel * kernel + k];
            sum_add(&sum, weight,
                    sample_at(input, past, history, i / length, i % length + k * dilation));
            /* A runtime may skip the zeros of a past that is left out. */
            sum.carried += past || ball_is_finite(weight) ? 0 : INFINITY;
        }
        sum_round_factors(&sum, output->format);
        if (bias)
            sum_add_bias(&sum, bias->balls[channel], 1, output->format);
        Ball result = sum_ball(&sum, kernel + 1, output->format);
        output->balls[i] = activates ? ball_function(OP_SWISH, result, output->format) : result;
    }
    for (int64_t i = history > 0 ? shape_count(&present->shape) : 0; i-- > 0;)
        present->balls[i] = sample_at(input, past, history, i / history, length + i % history);
    return true;
}

typedef struct {
    LinearAttentionForm form;
    const Ball *operands[6];
    const Format *format; /* of the recurrence */
    BallTensor *outputs[3];
    Ball *state; /* one column: key_size elements for one of a head's values */
} LinearAttention;

enum { QUERY, KEY, VALUE, PAST, DECAY, RATE };

static Ball read_state(const LinearAttention *work, const Ball *vector) {
    Sum sum = {0};
    for (int64_t k = 0; k < work->form.key_size; k++)
        sum_add(&sum, work->state[k], vector[k]);
    sum_round_factors(&sum, work->format);
    return sum_ball(&sum, work->form.key_size, work->format);
}

static void write_state(const LinearAttention *work, int64_t token, int64_t head, int64_t column) {
    const LinearAttentionForm *form = &work->form;
    const Format *format = work->format;
    const Ball *key =
        work->operands[KEY] +
        (token * form->key_heads + head / (form->state_heads / form->key_heads)) * form->key_size;
    for (int64_t k = 0; form->decays > 0 && k < form->key_size; k++) {
        Ball decay =
            work->operands[DECAY]
                          [token * form->decays +
                           (form->decays == form->state_heads ? head : head * form->key_size + k)];
        work->state[k] =
            ball_multiply(work->state[k], ball_function(OP_EXP, decay, format), format);
    }
    Ball written =
        work->operands[VALUE][(token * form->state_heads + head) * form->value_size + column];
    if (form->rates > 0)
        written = ball_multiply(work->operands[RATE][token * form->rates + head % form->rates],
                                ball_subtract(written, read_state(work, key), format), format);
    for (int64_t k = 0; k < form->key_size; k++)
        work->state[k] = two_products(work->state[k], (Ball){1, 0}, key[k], written, format);
}

static void store_state(const LinearAttention *work, BallTensor *output, int64_t matrix,
                        int64_t column) {
    for (int64_t k = 0; output && k < work->form.key_size; k++) {
        Ball x = work->state[k];
        output->balls[(matrix * work->form.key_size + k) * work->form.value_size + column] =
            ball_is_finite(x) ? ball_rounded(x.value, x.radius, output->format) : BALL_UNDECIDED;
    }
}

static void attend_linearly(const LinearAttention *work, int64_t matrix, int64_t column) {
    const LinearAttentionForm *form = &work->form;
    int64_t head = matrix % form->state_heads;
    int64_t readers = form->output_heads / form->state_heads;
    for (int64_t k = 0; k < form->key_size; k++)
        work->state[k] =
            work->operands[PAST]
                ? work->operands[PAST][(matrix * form->key_size + k) * form->value_size + column]
                : (Ball){0, 0};
    for (int64_t step = 0; step < form->steps; step++) {
        int64_t token = matrix / form->state_heads * form->steps + step;
        write_state(work, token, head, column);
        store_state(work, work->outputs[2], token * form->state_heads + head, column);
        for (int64_t reader = head * readers; reader < (head + 1) * readers; reader++) {
            const Ball *query =
                work->operands[QUERY] +
                (token * form->query_heads + reader / (form->output_heads / form->query_heads)) *
                    form->key_size;
            Ball result = ball_multiply(
                read_state(work, query),
                (Ball){form->scale, roundings_error(work->format, 4) * fabs(form->scale)},
                work->outputs[0]->format);
            work->outputs[0]
                ->balls[(token * form->output_heads + reader) * form->value_size + column] =
                ball_is_finite(result) ? result : BALL_UNDECIDED;
        }
    }
    store_state(work, work->outputs[1], matrix, column);
}

bool evaluate_linear_attention(Evaluation *evaluation, const Node *node) {
    LinearAttention work = {.format = format_of(DTYPE_FLOAT32, evaluation->options.precision)};
    const LinearAttentionForm *form = &work.form;
    const double work_an_element = 32;
    if (!linear_attention_form(&evaluation->inference, node, &work.form) ||
        !evaluation_afford(
            evaluation, work_an_element * (double)(form->batch * form->steps * form->output_heads) *
                            (double)form->key_size * (double)form->value_size))
        return false;
    for (size_t position = 0; position < node->inputs.count; position++)
        work.operands[position] = node_input(node, position) == NO_VALUE
                                      ? NULL
                                      : evaluation_input(evaluation, node, position)->balls;
    for (size_t position = 0; position < COUNT_OF(work.outputs); position++)
        work.outputs[position] = evaluation_new_output(evaluation, node, position);
    work.state = ARENA_NEW(evaluation->inference.arena, Ball, form->key_size);
    for (int64_t matrix = 0; matrix < form->batch * form->state_heads; matrix++)
        for (int64_t column = 0; column < form->value_size; column++)
            attend_linearly(&work, matrix, column);
    return true;
}

bool evaluate_tensor_scatter(Evaluation *evaluation, const Node *node) {
    CacheForm form = cache_form(&evaluation->inference, node);
    const BallTensor *past = evaluation_input(evaluation, node, 0);
    const BallTensor *update = evaluation_input(evaluation, node, 1);
    const BallTensor *starts = evaluation_input(evaluation, node, 2);
    BallTensor *output = evaluation_new_moved(evaluation, node, 0);
    const Lines *lines = &form.lines;
    for (int64_t i = shape_count(&output->shape); i-- > 0;)
        ball_tensor_move(output, i, past, i);
    for (int64_t row = 0; row < lines->outer; row++) {
        int64_t start = 0;
        if (starts &&
            !read_position(evaluation, starts, row / form.sample_rows,
                           form.is_circular ? INT64_MAX : lines->length - form.written + 1, &start))
            return false;
        for (int64_t i = 0; i < form.written * lines->inner; i++)
            ball_tensor_move(
                output,
                (row * lines->length + (start % lines->length + i / lines->inner) % lines->length) *
                        lines->inner +
                    i % lines->inner,
                update, row * form.written * lines->inner + i);
    }
    return true;
}
