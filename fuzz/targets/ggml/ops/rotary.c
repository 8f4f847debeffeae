/* RotaryEmbedding. ONNX's reads any tables, and ggml_rope computes its angles from positions. So
 * after ggml_rope, each pair is turned on by what is left of its tables' angle. */
#include <math.h>

#include "fuzz/targets/ggml/device.h"
#include "fuzz/targets/ggml/ops/ops.h"
#include "graph/ops/attention.h"

/* ALLOWS_COMPUTED_ANGLES covers the rounding of angles up to this position. */
enum { MOST_POSITIONS = 512, FREQUENCY_BASE = 10000 };

typedef struct {
    RotaryForm form;
    const Tensor *tables[2]; /* cosines and sines */
    const Tensor *positions; /* or NULL */
    bool ropes;
} Rotary;

static int64_t table_row(const Rotary *rotary, int64_t token) {
    return rotary->positions ? tensor_integer(rotary->positions, token) : token;
}

/* The samples of a batch share their positions in ggml. */
static int32_t rope_position(const Rotary *rotary, int64_t token) {
    return (int32_t)(table_row(rotary, token % rotary->form.input.length) % MOST_POSITIONS);
}

static bool make_tables(Lowering *lowering, const Rotary *rotary, Extents extents,
                        Operand *tables[2]) {
    int64_t pairs = rotary->form.pairs;
    int64_t count = extents.ne[3] * pairs;
    float *values = ARENA_NEW(lowering->inference.arena, float, 2 * count);
    for (int64_t i = 0; i < count; i++) {
        int64_t row = table_row(rotary, i / pairs);
        if (row < 0 || row >= rotary->form.cached_positions)
            return refuse(lowering, "a position is out of range");
        double cosine = tensor_real(rotary->tables[0], row * pairs + i % pairs);
        double sine = tensor_real(rotary->tables[1], row * pairs + i % pairs);
        double done = rope_position(rotary, i / pairs) *
                      pow(FREQUENCY_BASE, -(double)(i % pairs) / (double)pairs);
        values[i] = (float)(rotary->ropes ? cosine * cos(done) + sine * sin(done) : cosine);
        values[count + i] = (float)(rotary->ropes ? sine * cos(done) - cosine * sin(done) : sine);
    }
    extents.ne[2] = 1;
    tables[0] = leaf_of_bytes(lowering, TYPE_F32, extents, values);
    tables[1] = leaf_of_bytes(lowering, TYPE_F32, extents, values + count);
    return true;
}

static Operand *rope(Lowering *lowering, const Rotary *rotary, Operand *x) {
    int64_t length = rotary->form.input.length;
    int32_t *positions = ARENA_NEW(lowering->inference.arena, int32_t, length);
    for (int64_t token = 0; token < length; token++)
        positions[token] = rope_position(rotary, token);
    return GGML(rope_ext, fit(lowering, x, TAKES_ANY_ROWS | TAKES_F16),
                leaf_of_bytes(lowering, TYPE_I32, (Extents){{length, 1, 1, 1}}, positions), NULL,
                2 * (int)rotary->form.pairs, rotary->form.interleaved ? 0 : ROPE_HALVES, 0,
                FREQUENCY_BASE, 1, 0, 1, 0, 0);
}

/* `x` is dense, as ne = [size, 1, heads, tokens]. */
static Operand *turn_by_tables(Lowering *lowering, const Rotary *rotary, Operand *x) {
    int64_t pairs = rotary->form.pairs;
    int64_t gap = rotary->form.interleaved ? 1 : pairs;
    Extents half = {{gap, pairs / gap, x->ne[2], x->ne[3]}};
    Operand *tables[2];
    if (!make_tables(lowering, rotary, half, tables))
        return NULL;
    Operand *parts[2];
    for (size_t i = 0; i < 2; i++)
        parts[i] = GGML(cont, GGML(view_4d, x, gap, pairs / gap, x->ne[2], x->ne[3],
                                   2 * (size_t)gap * x->nb[0], x->nb[2], x->nb[3],
                                   i * (size_t)gap * x->nb[0]));
    Operand *turned =
        GGML(concat, GGML(sub, GGML(mul, parts[0], tables[0]), GGML(mul, parts[1], tables[1])),
             GGML(add, GGML(mul, parts[0], tables[1]), GGML(mul, parts[1], tables[0])), 0);
    turned = reshaped(lowering, turned, (Extents){{2 * pairs, 1, x->ne[2], x->ne[3]}});
    Extents rest = {{x->ne[0] - 2 * pairs, 1, x->ne[2], x->ne[3]}};
    return rest.ne[0] == 0
               ? turned
               : GGML(concat, turned,
                      GGML(cont, corner(lowering, x, rest, 2 * (size_t)pairs * x->nb[0])), 0);
}

Operand *lower_rotary(Lowering *lowering, const LoweredOp *op) {
    Rotary rotary;
    const RotaryForm *form = &rotary.form;
    const Heads *heads = &form->input;
    if (!rotary_form(&lowering->inference, lowering->node, &rotary.form) ||
        !(rotary.tables[0] = host_input(lowering, form->cosines)) ||
        !(rotary.tables[1] = host_input(lowering, form->cosines + 1)))
        return NULL;
    rotary.positions = inference_input(&lowering->inference, lowering->node, form->positions);
    lowering->features |= heads->size % 2 == 0 ? MET_ROTATION : 0;
    rotary.ropes = heads->size % 2 == 0 && form_in_use(lowering)->computes_angles;
    bool has_own_axes = input_shape(lowering, 0)->rank == AXES;
    Extents by_token = {{heads->size, heads->heads, heads->length, heads->batch}};
    Operand *x = has_own_axes ? swapped(lowering, input_of(lowering, 0), 1)
                              : reshaped(lowering, input_of(lowering, 0), by_token);
    x = fit(lowering, rotary.ropes ? rope(lowering, &rotary, x) : x, op->takes);
    Operand *result = turn_by_tables(
        lowering, &rotary,
        reshaped(lowering, x,
                 (Extents){{heads->size, 1, heads->heads, heads->length * heads->batch}}));
    return result && has_own_axes ? swapped(lowering, reshaped(lowering, result, by_token), 1)
                                  : result;
}
