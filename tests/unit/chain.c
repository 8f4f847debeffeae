#include "tests/unit/chain.h"

#include <float.h>
#include <string.h>

static float draw_fraction(uint64_t *random, int exponent) {
    double fraction = random_signed(random);
    return (float)ldexp(fraction + copysign(1, fraction), exponent);
}

float draw_ordinary(uint64_t *random) {
    int kind = random_below(random, 4);
    if (kind == 0)
        return (float)(random_below(random, 9) - 4);
    if (kind == 1) {
        double offset = random_signed(random);
        return (float)(copysign(64, offset) + offset / 64);
    }
    return draw_fraction(random, kind == 2 ? 0 : random_below(random, 25) - 12);
}

float draw_factor(uint64_t *random) {
    /* One, two or three of a size reach an end of float32's range. */
    static const int exponents[] = {-127, -126, -100, -64, -64, -43, 42, 63, 63, 100, 126, 127};
    int kind = random_below(random, 32);
    if (kind == 0)
        return INFINITY;
    if (kind < 8)
        return draw_fraction(random, exponents[random_below(random, COUNT_OF(exponents))]);
    if (kind < 12)
        return (float)random_below(random, 8192);
    return kind < 15 ? ldexpf(1, random_below(random, 201) - 100) : draw_ordinary(random);
}

static Operand operand_of(Draft *draft, Draw *draw, bool is_scalar, bool is_constant) {
    Operand operand = {.is_scalar = is_scalar};
    for (int i = 0; i < ELEMENTS; i++)
        operand.numbers[i] = is_scalar && i > 0 ? operand.numbers[0] : draw(&draft->random);
    operand.value = draft_numbers(draft, DTYPE_FLOAT32, is_scalar ? (Shape){0} : SQUARE,
                                  operand.numbers, is_constant);
    return operand;
}

Operand operand_new(Draft *draft, Draw *draw, bool must_be_constant) {
    bool is_scalar = random_below(&draft->random, 3) == 0;
    return operand_of(draft, draw, is_scalar, must_be_constant || random_below(&draft->random, 2));
}

Operand operand_input(Draft *draft, Draw *draw) {
    return operand_of(draft, draw, false, false);
}

static void append(Chain *chain, const float numbers[ELEMENTS], float sign, float padding) {
    assert_true(chain->count < MOST_PARTS);
    for (int i = 0; i < ELEMENTS; i++)
        chain->parts[i][chain->count] = sign * numbers[i];
    chain->padding[chain->count++] = padding;
}

Chain chain_start(Draft *draft, Draw *draw) {
    Operand first = operand_input(draft, draw);
    Chain chain = {draft, first.value};
    append(&chain, first.numbers, 1, 0);
    return chain;
}

/* Draws two or three parts, and returns them stacked along a new first axis. */
static ValueId stack_parts(Chain *chain, Draw *draw, float padding) {
    float numbers[3][ELEMENTS];
    int count = 2 + random_below(&chain->draft->random, 2);
    for (int part = 0; part < count; part++) {
        for (int i = 0; i < ELEMENTS; i++)
            numbers[part][i] = draw(&chain->draft->random);
        append(chain, numbers[part], 1, chain->count == 0 ? 0 : padding);
    }
    return draft_numbers(chain->draft, DTYPE_FLOAT32, SHAPE(count, SIDE, SIDE), (float *)numbers,
                         false);
}

static ValueId reduce_parts(Chain *chain, OpKind op, Draw *draw, float padding) {
    Draft *draft = chain->draft;
    ValueId result = NODE(draft, op, stack_parts(chain, draw, padding), INTEGERS(draft, 0));
    draft_int(draft, "keepdims", 0);
    return result;
}

static ValueId multiply_matrices(Chain *chain) {
    Draft *draft = chain->draft;
    int depth = 1 + random_below(&draft->random, 4);
    Operand left = operand_input(draft, draw_ordinary);
    Operand right = operand_input(draft, draw_ordinary);
    for (int k = 0; k < depth; k++) {
        float terms[ELEMENTS];
        for (int i = 0; i < ELEMENTS; i++)
            terms[i] = left.numbers[i / SIDE * depth + k] * right.numbers[k * SIDE + i % SIDE];
        append(chain, terms, 1, 0);
    }
    return NODE(draft, OP_MATMUL,
                draft_numbers(draft, DTYPE_FLOAT32, SHAPE(SIDE, depth), left.numbers, false),
                draft_numbers(draft, DTYPE_FLOAT32, SHAPE(depth, SIDE), right.numbers, true));
}

Chain chain_of_terms(Draft *draft) {
    Chain chain = {draft};
    int kind = random_below(&draft->random, 4);
    if (kind == 0) {
        chain.value = multiply_matrices(&chain);
    } else if (kind == 1) {
        chain.value = reduce_parts(&chain, OP_REDUCE_SUM, draw_ordinary, 0);
    } else {
        chain = chain_start(draft, draw_ordinary);
        Operand term = operand_new(draft, draw_ordinary, false);
        chain_add(&chain, &term);
    }
    return chain;
}

static ValueId scatter_factors(Chain *chain) {
    Draft *draft = chain->draft;
    ValueId updates = stack_parts(chain, draw_factor, 1);
    ValueId result =
        NODE(draft, OP_SCATTER_ND, draft_reshape(draft, chain->value, SHAPE(1, SIDE, SIDE)),
             draft_filled(draft, DTYPE_INT64, SHAPE(chain->count - 1, 1), 0), updates);
    draft_text(draft, "reduction", "mul");
    return draft_reshape(draft, result, SQUARE);
}

static ValueId einsum_factors(Chain *chain) {
    Draft *draft = chain->draft;
    Operand second = operand_input(draft, draw_factor);
    Operand third = operand_input(draft, draw_factor);
    append(chain, second.numbers, 1, 1);
    append(chain, third.numbers, 1, 1);
    ValueId result = NODE(draft, OP_EINSUM, chain->value, second.value, third.value);
    draft_text(draft, "equation", "ij,ij,ij->ij");
    return result;
}

Chain chain_of_factors(Draft *draft) {
    int kind = random_below(&draft->random, 3);
    Chain chain = kind == 0 ? (Chain){draft} : chain_start(draft, draw_factor);
    chain.value = kind == 0   ? reduce_parts(&chain, OP_REDUCE_PROD, draw_factor, 1)
                  : kind == 1 ? scatter_factors(&chain)
                              : einsum_factors(&chain);
    return chain;
}

void chain_move(Chain *chain) {
    int sources[ELEMENTS];
    Chain before = *chain;
    chain->value = move_at_random(chain->draft, chain->value, DTYPE_FLOAT32, sources);
    for (int i = 0; i < ELEMENTS; i++)
        memcpy(chain->parts[i], sources[i] == PADDING ? before.padding : before.parts[sources[i]],
               sizeof chain->parts[i]);
}

static void apply(Chain *chain, OpKind op, const Operand *operand) {
    chain_move(chain);
    bool swapped = (op == OP_ADD || op == OP_MUL) && random_below(&chain->draft->random, 2);
    ValueId operands[] = {chain->value, operand->value};
    chain->value = NODE(chain->draft, op, operands[swapped], operands[!swapped]);
}

void chain_add(Chain *chain, const Operand *term) {
    bool subtracts = random_below(&chain->draft->random, 2);
    apply(chain, subtracts ? OP_SUB : OP_ADD, term);
    append(chain, term->numbers, subtracts ? -1 : 1, 0);
}

/* A scalar may be moved past padding, unless that would itself make the zeros NaN. */
void chain_multiply(Chain *chain, const Operand *factor, bool divides) {
    apply(chain, divides ? OP_DIV : OP_MUL, factor);
    bool passes_padding = factor->is_scalar && isnormal(factor->numbers[0]);
    append(chain, factor->numbers, 1, passes_padding ? factor->numbers[0] : 1);
    chain->divides[chain->count - 1] = divides;
}

void chain_fold(Chain *chain, const Operand *scale, bool divides) {
    apply(chain, divides ? OP_DIV : OP_MUL, scale);
    for (int i = 0; i < ELEMENTS; i++)
        for (int part = 0; part < chain->count; part++)
            chain->parts[i][part] *= divides ? 1 / scale->numbers[i] : scale->numbers[i];
}

typedef struct {
    float value;
    bool divides;
} Part;

static Part take_any(Part *parts, int *count, uint64_t *random) {
    int chosen = random_below(random, *count);
    Part part = parts[chosen];
    parts[chosen] = parts[--*count];
    return part;
}

/* Joins any two parts until one is left, which reaches every order and every bracketing. */
static float join_parts(const Chain *chain, int element, Part (*join)(Part, Part)) {
    Part parts[MOST_PARTS] = {0};
    int count = chain->count;
    for (int part = 0; part < count; part++)
        parts[part] = (Part){chain->parts[element][part], chain->divides[part]};
    while (count > 1) {
        Part first = take_any(parts, &count, &chain->draft->random);
        Part second = take_any(parts, &count, &chain->draft->random);
        parts[count++] = join(first, second);
    }
    return parts[0].value;
}

static Part add_parts(Part first, Part second) {
    return (Part){first.value + second.value};
}

static Part multiply_parts(Part first, Part second) {
    if (first.divides == second.divides)
        return (Part){first.value * second.value, first.divides};
    return (Part){first.divides ? second.value / first.value : first.value / second.value};
}

static Part multiply_and_flush(Part first, Part second) {
    Part product = multiply_parts(first, second);
    if (fabsf(product.value) < FLT_MIN)
        product.value *= 0;
    return product;
}

float chain_sum(const Chain *chain, int element) {
    return join_parts(chain, element, add_parts);
}

float chain_product(const Chain *chain, int element) {
    return join_parts(chain, element,
                      random_below(&chain->draft->random, 2) ? multiply_parts : multiply_and_flush);
}
