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

static int64_t current_element(const Factor *factor) {
    return factor->output.offset[0] + factor->summed.offset[0];
}

static int64_t next_element(Factor *factor) {
    int64_t element = current_element(factor);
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

/* Adds the next term to the bounds of what a contraction can give on the way. */
static void bound_orders(const Factor *factors, int count, int64_t terms, Operation *operation) {
    Product term = PRODUCT_OF_NOTHING;
    for (int i = 0; i < count; i++)
        product_multiply(&term, factors[i].tensor, current_element(&factors[i]));
    /* A sum is one more step that may come early, and it may cancel down to its last bit. */
    if (terms > 1) {
        term.factors++;
        term.least *= operation->format->unit;
    }
    product_add_term(&operation->product, &term);
}

/* Whether there is more to it than a sum of products of two elements: a third factor, or an axis
 * along which one operand can be summed alone. */
static bool has_several_orders(const EinsumForm *form, const Factor *factors) {
    if (form->operands != 2)
        return form->operands > 2;
    for (int axis = 0; axis < form->summed.rank; axis++)
        if (form->summed.dims[axis] > 1 &&
            (form->summed_strides[0][axis] == 0 || form->summed_strides[1][axis] == 0))
            return true;
    return origin_has(&factors[0].tensor->origin, FROM_PRODUCT) ||
           origin_has(&factors[1].tensor->origin, FROM_PRODUCT);
}

/* A runtime contracts the operands in pairs, in any order, and stores what each step gives. */
static void sum_reals(Factor *factors, int count, int64_t terms, Operation *operation,
                      BallTensor *output, int64_t element) {
    Sum sum = {0};
    operation->product = PRODUCT_OF_NOTHING;
    for (int64_t k = 0; k < terms; k++) {
        if (operation->rules || terms == 1)
            bound_orders(factors, count, terms, operation);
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
    output->balls[element] = operation_widen(operation, output->balls[element]);
    if (terms == 1)
        output->origin.sizes[FROM_PRODUCT][element] =
            product_size(&operation->product, output->balls[element]);
}

/* With nothing to sum, the result is a product that later factors may enter. */
static void record_product(const Factor *factors, int count, BallTensor *output, Arena *arena) {
    double steps = count - 1;
    for (int i = 0; i < count; i++)
        steps += factors[i].tensor->origin.steps[FROM_PRODUCT];
    origin_add(&output->origin, FROM_PRODUCT, steps, shape_count(&output->shape), arena);
}

/* A runtime may still add each element to a 0, which takes a zero's sign away. */
static bool move_elements(Evaluation *evaluation, const Node *node, const EinsumForm *form) {
    const BallTensor *input = evaluation_input(evaluation, node, 0);
    BallTensor *output = evaluation_new_moved(evaluation, node, 0);
    Walk walk = walk_strided(&form->output, form->output_strides[0]);
    int64_t count = shape_count(&output->shape);
    for (int64_t i = 0; i < count; i++, walk_next(&walk)) {
        ball_tensor_move(output, i, input, walk.offset[0]);
        if (!output->integers && output->balls[i].value == 0)
            output->balls[i].radius += output->format->flush;
    }
    return true;
}

bool evaluate_einsum(Evaluation *evaluation, const Node *node) {
    EinsumForm form;
    if (!einsum_form(&evaluation->inference, node, &form))
        return false;
    int64_t terms = shape_count(&form.summed);
    if (form.operands == 1 && terms == 1)
        return move_elements(evaluation, node, &form);
    BallTensor *output = evaluation_new_output(evaluation, node, 0);
    int64_t count = shape_count(&output->shape);
    if (!evaluation_afford(evaluation, (double)count * (double)terms * form.operands))
        return false;
    Factor *factors = ARENA_NEW(evaluation->inference.arena, Factor, form.operands);
    for (int i = 0; i < form.operands; i++)
        factors[i] = (Factor){evaluation_input(evaluation, node, (size_t)i),
                              walk_strided(&form.output, form.output_strides[i]),
                              walk_strided(&form.summed, form.summed_strides[i])};
    evaluation_record_sum(evaluation, output, sum_roundings(terms));
    if (terms == 1 && !output->integers)
        record_product(factors, form.operands, output, evaluation->inference.arena);
    Operation operation = {0};
    if (!output->integers && has_several_orders(&form, factors))
        operation = evaluation_operation(evaluation, OPERATION_PRODUCT, NULL, NULL, output);
    for (int64_t element = 0; element < count; element++) {
        if (output->integers)
            sum_integers(factors, form.operands, terms, output, element);
        else
            sum_reals(factors, form.operands, terms, &operation, output, element);
        for (int i = 0; i < form.operands; i++)
            walk_next(&factors[i].output);
    }
    for (int i = 1; i < form.operands; i++)
        evaluation_widen_dots(evaluation, factors[i - 1].tensor, factors[i].tensor, output);
    return true;
}
