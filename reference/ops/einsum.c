/* Einsum. */
#include "graph/ops/einsum.h"

#include "reference/ops.h"
#include "reference/sum.h"

/* Each operand has its own two walks: over the output, and over what is summed. */
typedef struct {
    const BallTensor *tensor;
    Walk output;
    Walk summed;
} Factor;

static int64_t next_element(Factor *factor) {
    int64_t element = factor->output.offset[0] + factor->summed.offset[0];
    walk_next(&factor->summed);
    return element;
}

static void sum_integers(Factor *factors, int count, int64_t terms, BallTensor *output,
                         int64_t element) {
    IntegerSum sum = {0};
    for (int64_t k = 0; k < terms; k++) {
        Wide product = 1;
        for (int i = 1; i < count; i++) {
            int64_t at = next_element(&factors[i]);
            sum.undecided |= !ball_is_decided(factors[i].tensor->balls[at]);
            multiply_integers(product, ball_tensor_integer(factors[i].tensor, at), &product);
        }
        integer_sum_add(&sum, factors[0].tensor, next_element(&factors[0]), product);
    }
    integer_sum_store(&sum, output, element);
}

/* A runtime contracts the operands in pairs, in any order, and stores what each step gives. */
static void sum_reals(Factor *factors, int count, int64_t terms, BallTensor *output,
                      int64_t element) {
    Sum sum = {0};
    for (int64_t k = 0; k < terms; k++) {
        Ball product = {1, 0};
        for (int i = 1; i < count; i++) {
            Ball x = factors[i].tensor->balls[next_element(&factors[i])];
            product =
                (Ball){product.value * x.value, fabs(product.value) * x.radius +
                                                    (fabs(x.value) + x.radius) * product.radius};
        }
        sum_add(&sum, factors[0].tensor->balls[next_element(&factors[0])], product);
    }
    for (int i = 1; i < count; i++)
        sum_round_factors(&sum, output->format);
    sum_store_terms(&sum, terms, count > 1 ? count : 0, output->format);
    if (count > 1 && sum.special != 0)
        sum.carried = INFINITY;
    sum_store(&sum, terms + 2 * (int64_t)count, output, element);
}

bool evaluate_einsum(Evaluation *evaluation, const Node *node) {
    EinsumForm form;
    if (!einsum_form(&evaluation->inference, node, &form))
        return false;
    BallTensor *output = evaluation_new_output(evaluation, node, 0);
    int64_t count = shape_count(&output->shape);
    int64_t terms = shape_count(&form.summed);
    if (!evaluation_afford(evaluation, (double)count * (double)terms * form.operands))
        return false;
    Factor *factors = ARENA_NEW(evaluation->inference.arena, Factor, form.operands);
    for (int i = 0; i < form.operands; i++)
        factors[i] = (Factor){evaluation_input(evaluation, node, (size_t)i),
                              walk_strided(&form.output, form.output_strides[i]),
                              walk_strided(&form.summed, form.summed_strides[i])};
    evaluation_chain(evaluation, output, sum_roundings(terms));
    for (int64_t element = 0; element < count; element++) {
        (output->integers ? sum_integers : sum_reals)(factors, form.operands, terms, output,
                                                      element);
        for (int i = 0; i < form.operands; i++)
            walk_next(&factors[i].output);
    }
    return true;
}
