/* RNN, GRU and LSTM, and ReverseSequence. */
#include "graph/ops/recurrent.h"
#include "reference/ops.h"
#include "reference/sum.h"

/* One direction of one sample. Its weights start at that direction's. */
typedef struct {
    const RecurrentForm *form;
    const Format *format;
    const Activation *activations;
    const Ball *weights;
    const Ball *recurrence;
    const Ball *bias;      /* or NULL */
    const Ball *peepholes; /* or NULL */
    const Ball *input;     /* of the step */
    Ball *hidden;
    Ball *cell; /* in a GRU, the hidden state times the reset gate */
    Ball *next;
    bool clips_cell;
    bool opens_as_it_forgets; /* with coupled gates, the forget gate leads */
} Cell;

static const Ball one = {1, 0};

static Ball activate_unclipped(const Activation *activation, Ball x, const Format *format) {
    static const OpKind functions[ACTIVATION_KINDS] = {[ACTIVATION_SIGMOID] = OP_SIGMOID,
                                                       [ACTIVATION_TANH] = OP_TANH,
                                                       [ACTIVATION_SOFTSIGN] = OP_SOFTSIGN,
                                                       [ACTIVATION_SOFTPLUS] = OP_SOFTPLUS,
                                                       [ACTIVATION_LEAKY_RELU] = OP_LEAKY_RELU,
                                                       [ACTIVATION_THRESHOLDED_RELU] =
                                                           OP_THRESHOLDED_RELU,
                                                       [ACTIVATION_ELU] = OP_ELU,
                                                       [ACTIVATION_HARD_SIGMOID] = OP_HARD_SIGMOID};
    Ball alpha = ball_of_attribute(activation->alpha, format);
    Ball beta = ball_of_attribute(activation->beta, format);
    switch (activation->kind) {
    case ACTIVATION_RELU:
        return ball_clamp(x, 0, INFINITY);
    case ACTIVATION_AFFINE:
        return ball_add(ball_multiply(alpha, x, format), beta, format);
    case ACTIVATION_SCALED_TANH:
        return ball_multiply(alpha, ball_function(OP_TANH, ball_multiply(beta, x, format), format),
                             format);
    default:
        return function_apply(&reference_op(functions[activation->kind])->function,
                              (Coefficients){activation->alpha, activation->beta}, x, format);
    }
}

static Ball activate(const Cell *cell, int which, Ball x) {
    float clip = cell->form->clip;
    if (clip < INFINITY) {
        x = ball_clamp(x, -clip, clip);
        x.radius += ball_of_attribute(clip, cell->format).radius;
    }
    return activate_unclipped(&cell->activations[which], x, cell->format);
}

/* Adds one row of W x + Wb, or of R h + Rb. Either may be stored before the two meet. */
static void add_row(const Cell *cell, Sum *sum, int64_t row, const Ball *state) {
    const RecurrentForm *form = cell->form;
    int64_t length = state ? form->hidden : form->input_size;
    const Ball *weights = (state ? cell->recurrence : cell->weights) + row * length;
    Sum part = {0};
    for (int64_t k = 0; k < length; k++)
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): W and R are never left out */
        sum_add(&part, weights[k], (state ? state : cell->input)[k]);
    sum_round_factors(&part, cell->format);
    if (cell->bias)
        sum_add_bias(&part, cell->bias[(state ? form->gates * form->hidden : 0) + row], 1,
                     cell->format);
    part.carried += cell->format->storage_error * fabs(part.value);
    *sum = (Sum){sum->value + part.value, sum->magnitude + part.magnitude,
                 sum->carried + part.carried, sum->special + part.special};
}

static Ball total(const Cell *cell, const Sum *sum) {
    return sum_ball(sum, cell->form->input_size + cell->form->hidden + 3, cell->format);
}

static Sum gate_sum(const Cell *cell, int gate, int64_t unit, const Ball *state) {
    Sum sum = {0};
    add_row(cell, &sum, gate * cell->form->hidden + unit, NULL);
    if (state)
        add_row(cell, &sum, gate * cell->form->hidden + unit, state);
    return sum;
}

static Ball open_gate(const Cell *cell, int gate, int64_t unit) {
    Sum sum = gate_sum(cell, gate, unit, cell->hidden);
    if (cell->peepholes)
        sum_add(&sum, cell->peepholes[gate * cell->form->hidden + unit], cell->cell[unit]);
    return activate(cell, 0, total(cell, &sum));
}

static Ball step_lstm(const Cell *cell, int64_t unit) {
    enum { INPUT, OUTPUT, FORGET, CANDIDATE };
    const Format *format = cell->format;
    Ball opened = open_gate(cell, INPUT, unit);
    Ball kept = open_gate(cell, FORGET, unit);
    if (cell->form->couples_gates && cell->opens_as_it_forgets)
        opened = ball_subtract(one, kept, format);
    else if (cell->form->couples_gates)
        kept = ball_subtract(one, opened, format);
    Sum candidate = gate_sum(cell, CANDIDATE, unit, cell->hidden);
    Ball state = cell->cell[unit] = two_products(
        kept, cell->cell[unit], opened, activate(cell, 1, total(cell, &candidate)), format);
    return ball_multiply(open_gate(cell, OUTPUT, unit),
                         cell->clips_cell
                             ? activate(cell, 2, state)
                             : activate_unclipped(&cell->activations[2], state, format),
                         format);
}

enum { GRU_UPDATE, GRU_RESET, GRU_CANDIDATE };

/* The blend may be written as candidate + update * (hidden - candidate). */
static Ball step_gru(const Cell *cell, int64_t unit) {
    const Format *format = cell->format;
    bool resets_after = cell->form->resets_after_product;
    Sum sum = gate_sum(cell, GRU_CANDIDATE, unit, resets_after ? NULL : cell->cell);
    if (resets_after) {
        Sum recurrent = {0};
        add_row(cell, &recurrent, GRU_CANDIDATE * cell->form->hidden + unit, cell->hidden);
        sum_add(&sum, open_gate(cell, GRU_RESET, unit), total(cell, &recurrent));
    }
    Ball candidate = activate(cell, 1, total(cell, &sum));
    Ball update = open_gate(cell, GRU_UPDATE, unit);
    Ball blend = two_products(ball_subtract(one, update, format), candidate, update,
                              cell->hidden[unit], format);
    if (ball_is_finite(blend))
        blend.radius += (roundings_error(format, 3) + 2 * format->storage_error) *
                        (1 + fabs(update.value)) * fabs(candidate.value);
    return ball_is_finite(blend) ? blend : BALL_UNDECIDED;
}

static void advance(Cell *cell) {
    const RecurrentForm *form = cell->form;
    for (int64_t unit = 0;
         form->gates == GRU_GATES && !form->resets_after_product && unit < form->hidden; unit++)
        cell->cell[unit] =
            ball_multiply(open_gate(cell, GRU_RESET, unit), cell->hidden[unit], cell->format);
    for (int64_t unit = 0; unit < form->hidden; unit++)
        cell->next[unit] = form->gates == LSTM_GATES  ? step_lstm(cell, unit)
                           : form->gates == GRU_GATES ? step_gru(cell, unit)
                                                      : open_gate(cell, 0, unit);
    Ball *spent = cell->hidden;
    cell->hidden = cell->next;
    cell->next = spent;
}

static const Ball *balls_from(const Evaluation *evaluation, const Node *node, size_t position,
                              int64_t start) {
    const BallTensor *tensor = evaluation_input(evaluation, node, position);
    return tensor ? tensor->balls + start : NULL;
}

/* NULL stands for zeros, and for an output that is left out. */
static void copy_state(const RecurrentForm *form, Ball *to, const Ball *from) {
    for (int64_t unit = 0; to && unit < form->hidden; unit++)
        to[unit] = from ? from[unit] : (Ball){0, 0};
}

static bool run_sample(Evaluation *evaluation, const Node *node, Cell cell, int direction,
                       int64_t sample, BallTensor *const outputs[3]) {
    const RecurrentForm *form = cell.form;
    const BallTensor *lengths = evaluation_input(evaluation, node, RECURRENT_LENGTHS);
    int64_t length = form->steps;
    if (lengths && !read_position(evaluation, lengths, sample, form->steps + 1, &length))
        return false;
    int64_t state = direction * form->state.direction + sample * form->state.sample;
    copy_state(form, cell.hidden, balls_from(evaluation, node, RECURRENT_HIDDEN, state));
    copy_state(form, cell.cell, balls_from(evaluation, node, RECURRENT_CELL, state));
    for (int64_t taken = 0; taken < form->steps; taken++) {
        int64_t step = form->is_reversed[direction] && taken < length ? length - 1 - taken : taken;
        cell.input =
            balls_from(evaluation, node, 0, step * form->input.step + sample * form->input.sample);
        if (taken < length)
            advance(&cell);
        if (outputs[0])
            copy_state(form,
                       outputs[0]->balls + step * form->output.step +
                           direction * form->output.direction + sample * form->output.sample,
                       taken < length ? cell.hidden : NULL);
    }
    for (int k = 1; k <= 2; k++) {
        const Ball *last = k == 1 ? cell.hidden : cell.cell;
        /* After no step, runtimes give the initial state or zeros. */
        for (int64_t unit = 0; outputs[k] && unit < form->hidden; unit++)
            outputs[k]->balls[state + unit] =
                length > 0 ? last[unit] : ball_union(last[unit], BALL_EITHER_ZERO);
    }
    return true;
}

/* A runtime may leave out the product with a state that is not given, where IEEE has 0 times
 * infinity. */
static bool may_skip_product(const Evaluation *evaluation, const Node *node, size_t weights,
                             size_t state) {
    const BallTensor *factor = evaluation_input(evaluation, node, weights);
    return factor && node_input(node, state) == NO_VALUE &&
           ball_tensor_census(factor).finite < shape_count(&factor->shape);
}

bool evaluate_recurrent(Evaluation *evaluation, const Node *node) {
    RecurrentForm form;
    if (!recurrent_form(&evaluation->inference, node, &form))
        return false;
    if (may_skip_product(evaluation, node, 2, RECURRENT_HIDDEN) ||
        may_skip_product(evaluation, node, RECURRENT_PEEPHOLES, RECURRENT_CELL))
        return INFER_OPEN(&evaluation->inference,
                          "the specification leaves open whether weights that are not finite meet "
                          "a state that is left out");
    const double activation_work = 64;
    int64_t rows = form.gates * form.hidden;
    if (!evaluation_afford(evaluation,
                           (double)(form.steps * form.batch * form.directions) * (double)rows *
                               ((double)(form.input_size + form.hidden) + activation_work)))
        return false;
    BallTensor *outputs[3];
    for (size_t k = 0; k < COUNT_OF(outputs); k++)
        outputs[k] = evaluation_new_output(evaluation, node, k);
    Ball *states = ARENA_NEW(evaluation->inference.arena, Ball, 3 * form.hidden);
    Cell cell = {&form, evaluation_input(evaluation, node, 0)->format, .hidden = states,
                 states + form.hidden, states + 2 * form.hidden};
    /* The cell state is the input of an activation, and most runtimes do not clip it. */
    cell.clips_cell = form.gates == LSTM_GATES && form.clip < INFINITY &&
                      evaluation_reading(evaluation, QUESTION_CELL_CLIP, 2) == 1;
    cell.opens_as_it_forgets =
        form.couples_gates && evaluation_reading(evaluation, QUESTION_COUPLED_GATES, 2) == 1;
    for (int direction = 0; direction < form.directions; direction++) {
        cell.activations = form.activations[direction];
        cell.weights = balls_from(evaluation, node, 1, direction * rows * form.input_size);
        cell.recurrence = balls_from(evaluation, node, 2, direction * rows * form.hidden);
        cell.bias = balls_from(evaluation, node, RECURRENT_BIAS, 2 * rows * direction);
        cell.peepholes =
            balls_from(evaluation, node, RECURRENT_PEEPHOLES, 3 * form.hidden * direction);
        for (int64_t sample = 0; sample < form.batch; sample++)
            if (!run_sample(evaluation, node, cell, direction, sample, outputs))
                return false;
    }
    return true;
}

bool evaluate_reverse_sequence(Evaluation *evaluation, const Node *node) {
    const BallTensor *input = evaluation_input(evaluation, node, 0);
    BallTensor *output = evaluation_new_moved(evaluation, node, 0);
    int time_axis = (int)node_int(node, "time_axis", 0);
    int64_t stride = shape_span(&input->shape, time_axis + 1, input->shape.rank);
    Walk walk = {.shape = input->shape};
    for (int64_t i = 0, count = shape_count(&input->shape); i < count; i++, walk_next(&walk)) {
        int64_t length;
        int64_t step = walk.index[time_axis];
        if (!read_position(evaluation, evaluation_input(evaluation, node, 1),
                           walk.index[!time_axis], input->shape.dims[time_axis] + 1, &length))
            return false;
        ball_tensor_move(output, i, input,
                         i + (step < length ? length - 1 - 2 * step : 0) * stride);
    }
    return true;
}
