/* MoE. The router's numbers are logits, as its kernels and its unfused form take them. */
#include "graph/ops/blocked.h"
#include "reference/ops.h"
#include "reference/ops/softmax.h"
#include "reference/sum.h"

typedef struct {
    ExpertsForm form;
    const BallTensor *operands[EXPERT_THIRD_BIAS + 1];
    const Format *format;
    bool approximates_gelu;
    Ball *logits; /* of a token; -inf for those that it does not choose */
    Ball *shares;
    Weight *weights;
    Ball *units;
    Sum *results;
} Experts;

static Ball project(const Experts *work, size_t matrix, int64_t row, const Ball *vector) {
    const BallTensor *weights = work->operands[matrix];
    const BallTensor *bias = work->operands[matrix + 1];
    int64_t length = weights->shape.dims[2];
    Sum sum = {0};
    for (int64_t k = 0; k < length; k++)
        sum_add(&sum, ball_tensor_at(weights, row * length + k), vector[k]);
    sum_round_factors(&sum, work->format);
    if (bias)
        sum_add_bias(&sum, ball_tensor_at(bias, row), 1, work->format);
    return sum_ball(&sum, length + 1, work->format);
}

static Ball activate_unit(const Experts *work, int64_t expert, int64_t unit, const Ball *token) {
    const ExpertsForm *form = &work->form;
    const Format *format = work->format;
    int64_t row = expert * form->first_rows + unit * form->unit_step;
    Ball gate = project(work, EXPERT_FIRST, row, token);
    Ball linear = form->partner > 0 ? project(work, EXPERT_FIRST, row + form->partner, token)
                  : work->operands[EXPERT_THIRD]
                      ? project(work, EXPERT_THIRD, expert * form->units + unit, token)
                      : (Ball){1, 0};
    if (form->activation == EXPERT_SWIGLU) {
        double limit_error = isinf(form->limit) ? 0 : ball_of_attribute(form->limit, format).radius;
        gate = ball_clamp(gate, -INFINITY, form->limit);
        linear = ball_clamp(linear, -form->limit, form->limit);
        gate = function_apply(&reference_op(OP_SWISH)->function, (Coefficients){form->alpha},
                              (Ball){gate.value, gate.radius + limit_error}, format);
        linear = ball_add((Ball){linear.value, linear.radius + limit_error},
                          ball_of_attribute(form->beta, format), format);
    } else if (form->activation == EXPERT_GELU) {
        gate = function_apply(&reference_op(OP_GELU)->function,
                              (Coefficients){work->approximates_gelu}, gate, format);
    } else if (form->activation != EXPERT_IDENTITY) {
        gate = form->activation == EXPERT_RELU ? ball_clamp(gate, 0, INFINITY)
                                               : ball_function(OP_SWISH, gate, format);
    }
    return ball_multiply(gate, linear, format);
}

/* Sets the shares. Returns false if rounding could change which experts are chosen, or if one is
 * chosen with no share, which a kernel may run or skip. */
static bool route(const Experts *work, const Ball *logits) {
    const ExpertsForm *form = &work->form;
    Lines row = {1, form->experts, 1};
    softmax_row(&row, logits, work->shares, work->weights, false, work->format);
    for (int64_t expert = 0; expert < form->experts; expert++) {
        Ball own = work->shares[expert];
        int64_t surely_ahead = 0;
        int64_t perhaps_ahead = -1;
        for (int64_t rival = 0; rival < form->experts; rival++) {
            double lead = work->shares[rival].value - own.value;
            surely_ahead += lead > own.radius + work->shares[rival].radius;
            perhaps_ahead += !(-lead > own.radius + work->shares[rival].radius);
        }
        bool is_chosen = surely_ahead < form->chosen;
        if (!ball_is_finite(own) || is_chosen != (perhaps_ahead < form->chosen) ||
            (is_chosen && logits[expert].value == -INFINITY))
            return false;
        work->logits[expert] = is_chosen ? logits[expert] : (Ball){-INFINITY, 0};
    }
    for (int64_t expert = 0; form->normalizes && expert < form->experts; expert++)
        if (isfinite(work->logits[expert].value))
            work->logits[expert].radius += 2 * softmax_error(form->experts, work->format);
    if (form->normalizes)
        softmax_row(&row, work->logits, work->shares, work->weights, false, work->format);
    return true;
}

static void mix_experts(const Experts *work, int64_t token, Ball *output) {
    const ExpertsForm *form = &work->form;
    const Ball *input = work->operands[0]->balls + token * form->hidden;
    bool is_routed = route(work, work->operands[EXPERT_ROUTER]->balls + token * form->experts);
    for (int64_t k = 0; k < form->hidden; k++)
        work->results[k] = (Sum){0};
    for (int64_t expert = 0; is_routed && expert < form->experts; expert++) {
        if (work->logits[expert].value == -INFINITY)
            continue;
        for (int64_t unit = 0; unit < form->units; unit++)
            work->units[unit] = activate_unit(work, expert, unit, input);
        for (int64_t k = 0; k < form->hidden; k++)
            sum_add(&work->results[k], work->shares[expert],
                    project(work, EXPERT_SECOND, expert * form->hidden + k, work->units));
    }
    for (int64_t k = 0; k < form->hidden; k++) {
        sum_store_terms(&work->results[k], form->chosen, (double)form->chosen, work->format);
        output[k] = is_routed && work->results[k].special == 0
                        ? sum_ball(&work->results[k], form->chosen, work->format)
                        : BALL_UNDECIDED;
    }
}

bool evaluate_experts(Evaluation *evaluation, const Node *node) {
    Arena *arena = evaluation->inference.arena;
    BallTensor *output = evaluation_new_output(evaluation, node, 0);
    Experts work = {.format = output->format};
    const ExpertsForm *form = &work.form;
    if (!experts_form(&evaluation->inference, node, &work.form) ||
        !evaluation_afford(evaluation,
                           (double)form->tokens * (8 * (double)(form->chosen * form->units) *
                                                       (double)(form->hidden + 16) +
                                                   (double)form->experts * (double)form->experts)))
        return false;
    for (size_t position = 0; position < COUNT_OF(work.operands); position++)
        work.operands[position] = (position < EXPERT_FIRST ? evaluation_input : evaluation_stored)(
            evaluation, node, position);
    work.approximates_gelu = form->activation == EXPERT_GELU &&
                             evaluation_reading(evaluation, QUESTION_EXPERT_GELU, 2) == 0;
    work.logits = ARENA_NEW(arena, Ball, form->experts);
    work.shares = ARENA_NEW(arena, Ball, form->experts);
    work.weights = ARENA_NEW(arena, Weight, form->experts);
    work.units = ARENA_NEW(arena, Ball, form->units);
    work.results = ARENA_NEW(arena, Sum, form->hidden);
    for (int64_t token = 0; token < form->tokens; token++)
        mix_experts(&work, token, output->balls + token * form->hidden);
    return true;
}
