/* Each sound rewrite, applied in float32 to random graphs with moves in between, stays within the
 * radius, and leaves it when its rule is left out. */
#include "tests/unit/chain.h"

/* Drafts a graph that gives a square, and computes what that is once the graph is rewritten. */
typedef ValueId Rewrite(Draft *draft, float rewritten[ELEMENTS]);

static int below(Draft *draft, int bound) {
    return random_below(&draft->random, bound);
}

static float draw_nonzero(uint64_t *random) {
    float number = draw_ordinary(random);
    return number == 0 ? 3 : number;
}

static float draw_positive(uint64_t *random) {
    return fabsf(draw_nonzero(random));
}

static float draw_scale(uint64_t *random) {
    return random_below(random, 40) == 0 ? INFINITY : draw_ordinary(random);
}

static void add_terms(Chain *chain, int count) {
    for (; count > 0; count--) {
        Operand term = operand_new(chain->draft, draw_ordinary, false);
        chain_add(chain, &term);
    }
}

static ValueId sum_in_any_order(const Chain *chain, float rewritten[ELEMENTS]) {
    for (int i = 0; i < ELEMENTS; i++)
        rewritten[i] = chain_sum(chain, i);
    return chain->value;
}

static ValueId reorder_sum(Draft *draft, float rewritten[ELEMENTS]) {
    Chain chain = chain_of_terms(draft);
    add_terms(&chain, 1 + below(draft, 3));
    return sum_in_any_order(&chain, rewritten);
}

static ValueId fold_scale(Draft *draft, float rewritten[ELEMENTS]) {
    Chain chain = chain_of_terms(draft);
    for (int scales = 1 + below(draft, 2); scales > 0; scales--) {
        Operand scale = operand_new(draft, draw_scale, false);
        chain_fold(&chain, &scale, below(draft, 2));
        add_terms(&chain, below(draft, 2));
    }
    return sum_in_any_order(&chain, rewritten);
}

static ValueId fold_normalization(Draft *draft, float rewritten[ELEMENTS]) {
    enum { SCALE, BIAS, MEAN, VARIANCE, STATISTICS };
    Chain chain = chain_of_terms(draft);
    chain_move(&chain);
    float numbers[STATISTICS][SIDE];
    ValueId inputs[1 + STATISTICS] = {chain.value};
    for (int k = 0; k < STATISTICS; k++) {
        for (int channel = 0; channel < SIDE; channel++)
            numbers[k][channel] = (k == VARIANCE ? draw_positive : draw_ordinary)(&draft->random);
        inputs[1 + k] = draft_numbers(draft, DTYPE_FLOAT32, SHAPE(SIDE), numbers[k], true);
    }
    chain.value = draft_node(draft, OP_BATCH_NORM, inputs, COUNT_OF(inputs));
    for (int i = 0; i < ELEMENTS; i++) {
        int channel = i % SIDE;
        float factor = numbers[SCALE][channel] / sqrtf(numbers[VARIANCE][channel] + 1e-5F);
        for (int part = 0; part < chain.count; part++)
            chain.parts[i][part] *= factor;
        chain.parts[i][chain.count] = numbers[BIAS][channel] - numbers[MEAN][channel] * factor;
    }
    chain.count++;
    return sum_in_any_order(&chain, rewritten);
}

/* a * x + b becomes a * (x + b / a), and x / a + b becomes (x + b * a) / a. */
static ValueId factor_scale(Draft *draft, float rewritten[ELEMENTS]) {
    Chain chain = chain_start(draft, draw_ordinary);
    for (int scales = 1 + below(draft, 2); scales > 0; scales--) {
        Operand scale = operand_new(draft, draw_nonzero, true);
        chain_multiply(&chain, &scale, below(draft, 2));
    }
    int scales = chain.count - 1;
    Operand bias = operand_new(draft, draw_ordinary, true);
    chain_add(&chain, &bias);
    for (int i = 0; i < ELEMENTS; i++) {
        const float *parts = chain.parts[i];
        bool divides = chain.divides[1];
        float a = parts[1];
        if (scales == 2)
            a = chain.divides[2] == divides ? a * parts[2] : a / parts[2];
        float b = parts[scales + 1];
        rewritten[i] = divides ? (parts[0] + b * a) / a : a * (parts[0] + b / a);
    }
    return chain.value;
}

static float draw_near_bend(uint64_t *random) {
    double offset = random_signed(random);
    return (float)(-3 + ldexp(offset, 3 - random_below(random, 12)));
}

/* clamp(x + 3, 0, 6) / 6 becomes HardSigmoid's clamp(x / 6 + 0.5, 0, 1). */
static ValueId scale_before_clamp(Draft *draft, float rewritten[ELEMENTS]) {
    Chain chain = chain_start(draft, draw_near_bend);
    ValueId zero = draft_filled(draft, DTYPE_FLOAT32, (Shape){0}, 0);
    ValueId six = draft_filled(draft, DTYPE_FLOAT32, (Shape){0}, 6);
    chain.value = NODE(draft, OP_ADD, chain.value, draft_filled(draft, DTYPE_FLOAT32, SQUARE, 3));
    chain.padding[0] = -3;
    chain_move(&chain);
    int form = below(draft, 3);
    if (form == 0) {
        chain.value = NODE(draft, OP_CLIP, chain.value, zero, six);
    } else {
        chain.value =
            form == 1 ? NODE(draft, OP_RELU, chain.value) : NODE(draft, OP_MAX, zero, chain.value);
        chain_move(&chain);
        chain.value = NODE(draft, OP_MIN, chain.value, six);
    }
    chain_move(&chain);
    for (int i = 0; i < ELEMENTS; i++)
        rewritten[i] = fminf(fmaxf(chain.parts[i][0] * (1.0F / 6) + 0.5F, 0), 1);
    if (below(draft, 2))
        return NODE(draft, OP_DIV, chain.value, six);
    /* HardSwish multiplies by x before it divides. */
    Operand other = operand_input(draft, draw_ordinary);
    for (int i = 0; i < ELEMENTS; i++)
        rewritten[i] *= other.numbers[i];
    return NODE(draft, OP_DIV, NODE(draft, OP_MUL, other.value, chain.value), six);
}

static ValueId multiply_squares(Draft *draft, ValueId left, ValueId right) {
    static const OpKind ops[] = {OP_MATMUL, OP_GEMM, OP_EINSUM, OP_CONV};
    OpKind op = ops[below(draft, COUNT_OF(ops))];
    if (op == OP_CONV) {
        ValueId image = draft_reshape(draft, right, SHAPE(1, SIDE, SIDE));
        ValueId weights = draft_reshape(draft, left, SHAPE(SIDE, SIDE, 1));
        return NODE(draft, OP_CONV, image, weights);
    }
    ValueId result = NODE(draft, op, left, right);
    if (op == OP_EINSUM)
        draft_text(draft, "equation", "ik,kj->ij");
    return result;
}

/* (x * inf) @ w becomes (x @ w) * inf. */
static ValueId move_infinite_scale(Draft *draft, float rewritten[ELEMENTS]) {
    Chain chain = chain_start(draft, draw_ordinary);
    bool divides = below(draft, 2);
    chain.value = NODE(draft, divides ? OP_DIV : OP_MUL, chain.value,
                       draft_filled(draft, DTYPE_FLOAT32, (Shape){0}, divides ? 0 : INFINITY));
    chain_move(&chain);
    Operand weights = operand_input(draft, draw_ordinary);
    for (int i = 0; i < ELEMENTS; i++) {
        float sum = 0;
        for (int k = 0; k < SIDE; k++)
            sum += chain.parts[i / SIDE * SIDE + k][0] * weights.numbers[k * SIDE + i % SIDE];
        rewritten[i] = sum * INFINITY;
    }
    return multiply_squares(draft, chain.value, weights.value);
}

static ValueId reorder_product(Draft *draft, float rewritten[ELEMENTS]) {
    Chain chain = below(draft, 2) ? chain_start(draft, draw_factor) : chain_of_factors(draft);
    for (int factors = chain.count + below(draft, 3); chain.count < factors || chain.count < 3;) {
        Operand factor = operand_new(draft, draw_factor, false);
        chain_multiply(&chain, &factor, below(draft, 3) == 0);
    }
    for (int i = 0; i < ELEMENTS; i++)
        rewritten[i] = chain_product(&chain, i);
    return chain.value;
}

/* The sum over k of x[i,k] * w[k,j] * s[i,j], with s applied to x, to w or to the sum. */
static ValueId reorder_contraction(Draft *draft, float rewritten[ELEMENTS]) {
    enum { DEPTH = 2 };
    Operand x = operand_input(draft, draw_factor);
    Operand w = operand_input(draft, draw_factor);
    Chain scales = chain_start(draft, draw_factor);
    chain_move(&scales);
    for (int i = 0; i < ELEMENTS; i++) {
        int order = below(draft, 3);
        float s = scales.parts[i][0];
        float sum = 0;
        for (int k = 0; k < DEPTH; k++)
            sum += (x.numbers[i / SIDE * DEPTH + k] * (order == 0 ? s : 1)) *
                   (w.numbers[k * SIDE + i % SIDE] * (order == 1 ? s : 1));
        rewritten[i] = sum * (order == 2 ? s : 1);
    }
    ValueId result = NODE(
        draft, OP_EINSUM, draft_numbers(draft, DTYPE_FLOAT32, SHAPE(SIDE, DEPTH), x.numbers, false),
        draft_numbers(draft, DTYPE_FLOAT32, SHAPE(DEPTH, SIDE), w.numbers, false), scales.value);
    draft_text(draft, "equation", "ik,kj,ij->ij");
    return result;
}

/* The pair becomes one step from a range's low end to its high end, as OpenVINO's FakeQuantize. */
static ValueId merge_quantizers(Draft *draft, float rewritten[ELEMENTS]) {
    enum { STEPS = 255 };
    DType dtype = below(draft, 2) ? DTYPE_INT8 : DTYPE_UINT8;
    int lowest = (int)dtype_info(dtype)->lowest;
    int zero_point = below(draft, 2) ? 0 : lowest + below(draft, STEPS + 1);
    float scale = draw_positive(&draft->random);
    int levels[ELEMENTS];
    float numbers[ELEMENTS];
    for (int i = 0; i < ELEMENTS; i++) {
        levels[i] = lowest + below(draft, STEPS + 1);
        numbers[i] = (float)(levels[i] - zero_point) * scale;
    }
    ValueId step = draft_filled(draft, DTYPE_FLOAT32, (Shape){0}, scale);
    ValueId zero = draft_filled(draft, dtype, (Shape){0}, zero_point);
    ValueId input = draft_numbers(draft, DTYPE_FLOAT32, SQUARE, numbers, false);
    int sources[ELEMENTS];
    ValueId moved =
        move_at_random(draft, NODE(draft, OP_QUANTIZE, input, step, zero), dtype, sources);
    float low = (float)(lowest - zero_point) * scale;
    float high = (float)(lowest + STEPS - zero_point) * scale;
    for (int i = 0; i < ELEMENTS; i++) {
        int level = sources[i] == PADDING ? 0 : levels[sources[i]];
        rewritten[i] = (float)(level - lowest) * ((high - low) / STEPS) + low;
    }
    return NODE(draft, OP_DEQUANTIZE, moved, step, zero);
}

enum { MOST_REWRITES = 2 };

static const struct {
    Rewrite *rewrites[MOST_REWRITES];
    int least_decided; /* percent of the elements, so that no rule passes by giving up */
} PROPERTIES[RULE_COUNT] = {
    [RULE_REORDER_SUM] = {{reorder_sum}, 100},
    [RULE_FOLD_SCALE] = {{fold_scale}, 90},
    [RULE_FOLD_NORMALIZATION] = {{fold_normalization}, 100},
    [RULE_FACTOR_SCALE] = {{factor_scale}, 100},
    [RULE_SCALE_BEFORE_CLAMP] = {{scale_before_clamp}, 100},
    [RULE_MOVE_INFINITE_SCALE] = {{move_infinite_scale}, 0},
    [RULE_REORDER_PRODUCT] = {{reorder_product, reorder_contraction}, 60},
    [RULE_MERGE_QUANTIZERS] = {{merge_quantizers}, 100},
};

static const char *operators_of(const Draft *draft) {
    const char *text = "";
    LIST_EACH (node, draft->model.graph.nodes)
        text = arena_format(draft->arena, "%s %s", text, node_op_name(node));
    return text;
}

static void check_rewrite(Rule rule, Rewrite *rewrite) {
    int seeds = seed_count(400);
    int64_t decided = 0;
    bool is_needed = false;
    for (int seed = 0; seed < seeds; seed++) {
        Arena arena = {0};
        Draft draft = draft_new(&arena, (uint64_t)seed);
        float rewritten[ELEMENTS];
        ValueId result = rewrite(&draft, rewritten);
        const Ball *balls = draft_evaluate(&draft, (ReferenceOptions){0}, result).balls;
        for (int i = 0; i < ELEMENTS; i++) {
            decided += ball_is_decided(balls[i]);
            if (!ball_holds(balls[i], rewritten[i]))
                fail_msg("seed %d, element %d: %.9g is outside %.9g ± %.3g after%s", seed, i,
                         rewritten[i], balls[i].value, balls[i].radius, operators_of(&draft));
        }
        if (!is_needed) {
            ReferenceOptions without = {.rules_left_out = RULE_BIT(rule)};
            balls = draft_evaluate(&draft, without, result).balls;
            for (int i = 0; i < ELEMENTS; i++)
                is_needed |= !ball_holds(balls[i], rewritten[i]);
        }
        arena_free(&arena);
    }
    assert_true(is_needed);
    assert_in_range(100 * decided / seeds / ELEMENTS, PROPERTIES[rule].least_decided, 100);
}

static void a_rewrite_needs_its_rule_and_stays_within_it(void **state) {
    Rule rule = *(Rule *)*state;
    assert_non_null(PROPERTIES[rule].rewrites[0]);
    for (int i = 0; i < MOST_REWRITES && PROPERTIES[rule].rewrites[i]; i++)
        check_rewrite(rule, PROPERTIES[rule].rewrites[i]);
}

int test_rewrites(void) {
    Rule rules[RULE_COUNT];
    struct CMUnitTest rewrites[RULE_COUNT];
    for (Rule rule = 0; rule < RULE_COUNT; rule++) {
        rules[rule] = rule;
        rewrites[rule] =
            (struct CMUnitTest){rule_name(rule), a_rewrite_needs_its_rule_and_stays_within_it,
                                .initial_state = &rules[rule]};
    }
    return cmocka_run_group_tests(rewrites, NULL, NULL);
}
