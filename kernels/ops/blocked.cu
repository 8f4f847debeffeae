#include "kernels/block_reduce.cuh"
#include "kernels/ops/elementwise.cuh"

DEVICE float packed_level(Array bytes, int bits, int64_t index) {
    int each = 8 / bits;
    return (float)(load_integer(bytes, index / each) >> index % each * bits & ((1 << bits) - 1));
}

DEVICE float block_zero_point(const NBitsParams *params, int64_t column, int64_t block) {
    const NBitsForm *form = &params->form;
    if (!params->zero_points.address)
        return (float)(1 << (form->bits - 1));
    if (holds_reals(params->zero_points))
        return load_real(params->zero_points, column * form->blocks + block);
    return packed_level(params->zero_points, form->bits,
                        column * form->zero_point_bytes * (8 / form->bits) + block);
}

/* The lanes of an output take its column's 32-bit words in turn. No word lies in two blocks. */
KERNEL multiply_packed(const NBitsParams params) {
    const NBitsForm *form = &params.form;
    int each = 32 / form->bits;
    int64_t words = form->blocks * form->block / each;
    for (int64_t i = grid_thread() / params.lanes; i < form->rows * form->columns;
         i += grid_threads() / params.lanes) {
        int64_t column = i % form->columns;
        float sum = 0;
        for (int64_t word = grid_thread() % params.lanes; word * each < form->depth;
             word += params.lanes) {
            uint32_t levels = ((const uint32_t *)params.levels.address)[column * words + word];
            int64_t block = word * each / form->block;
            float zero_point = block_zero_point(&params, column, block);
            float part = 0;
            for (int64_t k = word * each; k < (word + 1) * each && k < form->depth;
                 k++, levels >>= form->bits)
                part += load_real(params.input, i / form->columns * form->depth + k) *
                        ((float)(levels & ((1U << form->bits) - 1)) - zero_point);
            if (INJECTED(params.faults, FAULT_NBITS_SPLIT_SCALE))
                block = word % WARP_THREADS * each / form->block;
            bool is_unscaled = INJECTED(params.faults, FAULT_NBITS_LAST_BLOCK) && block > 0 &&
                               (block + 1) * form->block > form->depth;
            sum +=
                is_unscaled ? part : part * load_real(params.scales, column * form->blocks + block);
        }
        if (params.lanes > 1)
            sum = warp_reduce(COMBINE_SUM, sum);
        if (grid_thread() % params.lanes == 0)
            store_real(params.output, i, sum + load_or_zero(params.bias, column));
    }
}

DEVICE float table_level(const TableForm *form, Array levels, int64_t index) {
    return form->bits ? packed_level(levels, form->bits, index) : load_number(levels, index);
}

/* The launcher has seen that every index is in range. */
KERNEL gather_quantized(const TableParams params) {
    const TableForm *form = &params.form;
    for (int64_t i = grid_thread(); i < params.count; i += grid_threads()) {
        int64_t rest = i;
        int64_t stride = 1;
        int64_t level = 0;
        int64_t scale = 0;
        int64_t zero_point = 0;
        for (int axis = form->rank - 1; axis >= 0; axis--) {
            int64_t extent = axis == form->gather_axis ? params.picks : form->extents[axis];
            int64_t at = axis == form->gather_axis ? load_integer(params.indices, rest % extent)
                                                   : rest % extent;
            at += at < 0 ? form->extents[axis] : 0;
            int64_t block = axis == form->block_axis ? at / form->block : at;
            level += at * stride;
            scale += block * form->scale_strides[axis];
            zero_point += block * form->zero_point_strides[axis];
            stride *= form->extents[axis];
            rest /= extent;
        }
        float zero = params.zero_points.address ? table_level(form, params.zero_points, zero_point)
                                                : (float)form->usual_zero_point;
        store_real(params.output, i,
                   (table_level(form, params.levels, level) - zero) *
                       load_real(params.scales, scale));
    }
}

/* A thread a token. An expert's place among the choices is the number of those ahead of it. */
KERNEL route_tokens(const ExpertsParams params) {
    const ExpertsForm *form = &params.form;
    Array logits = params.operands[EXPERT_ROUTER];
    for (int64_t token = grid_thread(); token < form->tokens; token += grid_threads()) {
        int64_t first = token * form->experts;
        float peak = -INFINITY;
        float total = 0;
        for (int64_t expert = 0; expert < form->experts; expert++)
            peak = greater_of(peak, load_real(logits, first + expert));
        for (int64_t expert = 0; expert < form->experts; expert++) {
            int64_t own = load_order(logits, first + expert);
            int64_t place = 0;
            for (int64_t rival = 0; rival < form->experts; rival++)
                place += load_order(logits, first + rival) > own ||
                         (load_order(logits, first + rival) == own && rival < expert);
            float weight = expf(load_real(logits, first + expert) - peak);
            total += place < form->chosen || !form->normalizes ? weight : 0;
            if (place >= form->chosen)
                continue;
            store_integer(params.choices, token * form->chosen + place, expert);
            store_real(params.shares, token * form->chosen + place, weight);
        }
        for (int64_t choice = token * form->chosen; choice < (token + 1) * form->chosen; choice++)
            store_real(params.shares, choice, load_real(params.shares, choice) / total);
    }
}

DEVICE float expert_row(const ExpertsParams *params, int matrix, int64_t row, Array vectors,
                        int64_t vector, int64_t length) {
    float sum = load_or_zero(params->operands[matrix + 1], row);
    for (int64_t k = 0; k < length; k++)
        sum += load_real(params->operands[matrix], row * length + k) *
               load_real(vectors, vector * length + k);
    return sum;
}

KERNEL expand_tokens(const ExpertsParams params) {
    const ExpertsForm *form = &params.form;
    for (int64_t i = grid_thread(); i < form->tokens * form->chosen * form->units;
         i += grid_threads()) {
        int64_t token = i / form->units / form->chosen;
        int64_t expert = load_integer(params.choices, i / form->units);
        int64_t row = expert * form->first_rows + i % form->units * form->unit_step;
        float gate =
            expert_row(&params, EXPERT_FIRST, row, params.operands[0], token, form->hidden);
        float linear = 1;
        if (form->partner > 0 || params.operands[EXPERT_THIRD].address)
            linear = expert_row(&params, form->partner > 0 ? EXPERT_FIRST : EXPERT_THIRD,
                                form->partner > 0 ? row + form->partner : row, params.operands[0],
                                token, form->hidden);
        if (form->activation == EXPERT_SWIGLU) {
            gate = lesser_of(gate, form->limit);
            linear = greater_of(lesser_of(linear, form->limit), -form->limit) + form->beta;
        }
        store_real(params.units, i, apply_formula(&params.activation, gate, 0) * linear);
    }
}

KERNEL mix_experts(const ExpertsParams params) {
    const ExpertsForm *form = &params.form;
    for (int64_t i = grid_thread(); i < form->tokens * form->hidden; i += grid_threads()) {
        int64_t first = i / form->hidden * form->chosen;
        float sum = 0;
        for (int64_t choice = first; choice < first + form->chosen; choice++)
            sum +=
                load_real(params.shares, choice) *
                expert_row(&params, EXPERT_SECOND,
                           load_integer(params.choices, choice) * form->hidden + i % form->hidden,
                           params.units, choice, form->units);
        store_real(params.output, i, sum);
    }
}
