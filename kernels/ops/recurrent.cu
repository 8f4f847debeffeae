#include "kernels/ops/elementwise.cuh"

/* What one block works on: one direction of one sample. */
typedef struct {
    int direction;
    int64_t input; /* where the step's starts */
    float *hidden;
    float *cell; /* in a GRU, the hidden state times the reset gate */
    float *next;
} Lane;

DEVICE float input_part(const RecurrentParams *params, const Lane *lane, int64_t row) {
    int64_t rows = params->form.gates * params->form.hidden;
    float sum = load_or_zero(params->bias, 2 * rows * lane->direction + row);
    for (int64_t k = 0; k < params->form.input_size; k++)
        sum += load_real(params->weights,
                         (lane->direction * rows + row) * params->form.input_size + k) *
               load_real(params->input, lane->input + k);
    return sum;
}

DEVICE float state_part(const RecurrentParams *params, const Lane *lane, int64_t row,
                        const float *state) {
    int64_t rows = params->form.gates * params->form.hidden;
    float sum = load_or_zero(params->bias, 2 * rows * lane->direction + rows + row);
    for (int64_t k = 0; k < params->form.hidden; k++)
        sum += load_real(params->recurrence,
                         (lane->direction * rows + row) * params->form.hidden + k) *
               state[k];
    return sum;
}

DEVICE float activate_clipped(const RecurrentParams *params, const Lane *lane, int which, float x) {
    return apply_formula(&params->activations[lane->direction][which],
                         lesser_of(greater_of(x, -params->form.clip), params->form.clip), 0);
}

/* An LSTM's first three gates have peepholes, and its fourth has an activation of its own. */
DEVICE float gate_at(const RecurrentParams *params, const Lane *lane, int gate, int64_t unit) {
    int64_t row = gate * params->form.hidden + unit;
    float sum = input_part(params, lane, row) + state_part(params, lane, row, lane->hidden);
    if (params->peepholes.address && gate < 3)
        sum += load_real(params->peepholes, 3 * params->form.hidden * lane->direction + row) *
               lane->cell[unit];
    return activate_clipped(params, lane, gate == 3, sum);
}

DEVICE float next_hidden(const RecurrentParams *params, const Lane *lane, int64_t unit) {
    float first = gate_at(params, lane, 0, unit);
    if (params->form.gates == RNN_GATES)
        return first;
    if (params->form.gates == LSTM_GATES) {
        float kept = params->form.couples_gates ? 1 - first : gate_at(params, lane, 2, unit);
        lane->cell[unit] = kept * lane->cell[unit] + first * gate_at(params, lane, 3, unit);
        return gate_at(params, lane, 1, unit) *
               apply_formula(&params->activations[lane->direction][2], lane->cell[unit], 0);
    }
    int64_t row = 2 * params->form.hidden + unit;
    bool resets_after = params->form.resets_after_product;
    float recurrent = state_part(params, lane, row, resets_after ? lane->hidden : lane->cell) *
                      (resets_after ? gate_at(params, lane, 1, unit) : 1);
    return (1 - first) *
               activate_clipped(params, lane, 1, input_part(params, lane, row) + recurrent) +
           first * lane->hidden[unit];
}

/* A block takes one direction of one sample through all its steps, a thread a unit. */
KERNEL run_cells(const RecurrentParams params) {
    const RecurrentForm *form = &params.form;
    for (int64_t task = blockIdx.x; task < form->directions * form->batch; task += gridDim.x) {
        int64_t sample = task % form->batch;
        float *states = (float *)params.states.address + 3 * task * form->hidden;
        Lane lane = {(int)(task / form->batch), 0, states, states + form->hidden,
                     states + 2 * form->hidden};
        int64_t state = lane.direction * form->state.direction + sample * form->state.sample;
        int64_t length =
            params.lengths.address ? load_integer(params.lengths, sample) : form->steps;
        for (int64_t unit = threadIdx.x; unit < form->hidden; unit += blockDim.x) {
            lane.hidden[unit] = load_or_zero(params.initial[0], state + unit);
            lane.cell[unit] = load_or_zero(params.initial[1], state + unit);
        }
        for (int64_t taken = 0; taken < form->steps; taken++) {
            bool runs = taken < length;
            int64_t step = runs && form->is_reversed[lane.direction] ? length - 1 - taken : taken;
            lane.input = step * form->input.step + sample * form->input.sample;
            __syncthreads();
            if (form->gates == GRU_GATES && !form->resets_after_product) {
                for (int64_t unit = threadIdx.x; runs && unit < form->hidden; unit += blockDim.x)
                    lane.cell[unit] = gate_at(&params, &lane, 1, unit) * lane.hidden[unit];
                __syncthreads();
            }
            for (int64_t unit = threadIdx.x; unit < form->hidden; unit += blockDim.x) {
                lane.next[unit] = runs ? next_hidden(&params, &lane, unit) : lane.hidden[unit];
                store_if_wanted(params.output,
                                step * form->output.step + lane.direction * form->output.direction +
                                    sample * form->output.sample + unit,
                                runs ? lane.next[unit] : 0);
            }
            float *spent = lane.hidden;
            lane.hidden = lane.next;
            lane.next = spent;
        }
        for (int64_t unit = threadIdx.x; unit < form->hidden; unit += blockDim.x) {
            store_if_wanted(params.final[0], state + unit, lane.hidden[unit]);
            store_if_wanted(params.final[1], state + unit, lane.cell[unit]);
        }
    }
}

KERNEL reverse_prefixes(const ReverseParams params) {
    for (int64_t i = grid_thread(); i < params.count; i += grid_threads()) {
        int64_t step = i / params.step_stride % params.steps;
        int64_t length = load_integer(params.lengths, i / params.sample_stride % params.batch);
        int64_t source = step < length ? length - 1 - step : step;
        store_integer(params.output, i,
                      load_integer(params.input, i + (source - step) * params.step_stride));
    }
}

/* A negative position lies in the past. */
DEVICE float causal_sample(const CausalConvParams *params, int64_t row, int64_t position) {
    int64_t history = (params->kernel - 1) * params->dilation;
    return position < 0 ? load_or_zero(params->past, (row + 1) * history + position)
                        : load_real(params->input, row * params->length + position);
}

/* The threads past a row's outputs write its next state. */
KERNEL convolve_causally(const CausalConvParams params) {
    int64_t history = (params.kernel - 1) * params.dilation;
    for (int64_t i = grid_thread(); i < params.rows * (params.length + history);
         i += grid_threads()) {
        int64_t row = i / (params.length + history);
        int64_t position = i % (params.length + history);
        if (position >= params.length) {
            store_real(params.present, row * history + position - params.length,
                       causal_sample(&params, row, position - history));
            continue;
        }
        float sum = load_or_zero(params.bias, row % params.channels);
        for (int64_t k = 0; k < params.kernel; k++)
            sum += load_real(params.weights, row % params.channels * params.kernel + k) *
                   causal_sample(&params, row, position - history + k * params.dilation);
        store_real(params.output, row * params.length + position,
                   apply_formula(&params.activation, sum, 0));
    }
}

DEVICE float project_state(const LinearAttentionForm *form, const float *column, Array vectors,
                           int64_t vector) {
    float sum = 0;
    for (int64_t k = 0; k < form->key_size; k++)
        sum += column[k * form->value_size] * load_real(vectors, vector * form->key_size + k);
    return sum;
}

/* A thread a column of a head's state, which no other column touches. */
KERNEL attend_linearly(const LinearAttentionParams params) {
    const LinearAttentionForm *form = &params.form;
    int64_t area = form->key_size * form->value_size;
    int64_t readers = form->output_heads / form->state_heads;
    for (int64_t i = grid_thread(); i < form->batch * form->state_heads * form->value_size;
         i += grid_threads()) {
        int64_t matrix = i / form->value_size;
        int64_t head = matrix % form->state_heads;
        int64_t j = i % form->value_size;
        float *column = (float *)params.state.address + matrix * area + j;
        for (int64_t k = 0; k < area; k += form->value_size)
            column[k] = load_or_zero(params.past, matrix * area + k + j);
        for (int64_t step = 0; step < form->steps; step++) {
            int64_t token = matrix / form->state_heads * form->steps + step;
            int64_t own = token * form->state_heads + head;
            int64_t key = token * form->key_heads + head * form->key_heads / form->state_heads;
            for (int64_t k = 0; params.decays.address && k < form->key_size; k++)
                column[k * form->value_size] *= expf(
                    load_real(params.decays,
                              form->decays == form->state_heads ? own : own * form->key_size + k));
            float written = load_real(params.values, own * form->value_size + j);
            if (params.rates.address)
                written = load_real(params.rates, form->rates == 1 ? token : own) *
                          (written - project_state(form, column, params.keys, key));
            for (int64_t k = 0; k < form->key_size; k++) {
                column[k * form->value_size] +=
                    load_real(params.keys, key * form->key_size + k) * written;
                store_if_wanted(params.trajectory, own * area + k * form->value_size + j,
                                column[k * form->value_size]);
            }
            for (int64_t reader = own * readers; reader < (own + 1) * readers; reader++)
                store_real(params.output, reader * form->value_size + j,
                           (float)form->scale *
                               project_state(form, column, params.queries,
                                             reader * form->query_heads / form->output_heads));
        }
        for (int64_t k = 0; k < area; k += form->value_size)
            store_if_wanted(params.present, matrix * area + k + j, column[k]);
    }
}

KERNEL update_cache(const CacheParams params) {
    for (int64_t i = grid_thread(); i < params.count; i += grid_threads()) {
        int64_t row = i / (params.length * params.inner);
        int64_t start = params.starts.address
                            ? load_integer(params.starts, row / params.sample_rows) % params.length
                            : 0;
        int64_t fresh = (i / params.inner % params.length - start + params.length) % params.length;
        store_integer(
            params.present, i,
            fresh < params.written
                ? load_integer(params.update,
                               (row * params.written + fresh) * params.inner + i % params.inner)
                : load_integer(params.past, i));
    }
}
