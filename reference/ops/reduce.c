/* The Reduce operators. */
#include "graph/ops/reduce.h"

#include "reference/ops.h"
#include "reference/rewrites/record.h"
#include "reference/sum.h"

/* The elements behind one output. Each use takes `walk` all the way round, back to its start. */
struct Reduction {
    const BallTensor *input;
    int64_t start;
    Walk walk;
    int64_t terms;
    const ReferenceOp *row;
    BallTensor *output;
    int64_t element;
    Operation operation; /* of a product */
};

static int64_t next_element(Reduction *reduction) {
    int64_t element = reduction->start + reduction->walk.offset[0];
    walk_next(&reduction->walk);
    return element;
}

/* An order of 0 takes the elements as they are, and 1 or 2 that power of their magnitudes. */
static Sum add_reals(Reduction *reduction, int64_t order) {
    Sum sum = {0};
    for (int64_t k = 0; k < reduction->terms; k++) {
        Ball x = reduction->input->balls[next_element(reduction)];
        if (order == 0)
            sum_add(&sum, x, (Ball){1, 0});
        else
            sum_add_power(&sum, x, order, reduction->output->format);
    }
    return sum;
}

static IntegerSum add_whole_numbers(Reduction *reduction, int64_t order) {
    IntegerSum sum = {0};
    for (int64_t k = 0; k < reduction->terms; k++) {
        int64_t i = next_element(reduction);
        Wide x = ball_tensor_integer(reduction->input, i);
        integer_sum_add(&sum, reduction->input, i, order == 2 ? x : order == 1 && x < 0 ? -1 : 1);
    }
    return sum;
}

void reduce_sum(Reduction *reduction) {
    int64_t order = reduction->row->order;
    if (reduction->output->integers) {
        IntegerSum sum = add_whole_numbers(reduction, order);
        integer_sum_store(&sum, reduction->output, reduction->element);
        return;
    }
    Sum sum = add_reals(reduction, order);
    sum_store_terms(&sum, reduction->terms, order == 2, reduction->output->format);
    sum_store(&sum, reduction->terms, reduction->output, reduction->element);
}

void reduce_mean(Reduction *reduction) {
    if (reduction->output->integers) {
        IntegerSum sum = add_whole_numbers(reduction, 0);
        /* The specification does not say how an integer mean rounds. */
        sum.undecided |= reduction->terms == 0 || sum.value % reduction->terms != 0;
        sum.value = sum.undecided ? 0 : sum.value / reduction->terms;
        integer_sum_store(&sum, reduction->output, reduction->element);
        return;
    }
    Sum sum = add_reals(reduction, 0);
    /* The mean of nothing is undefined, and an infinite factor makes it undecided. */
    sum_scale(&sum, 1 / (double)reduction->terms, reduction->output->format);
    sum_store(&sum, reduction->terms, reduction->output, reduction->element);
}

void reduce_l2(Reduction *reduction) {
    if (reduction->output->integers) {
        IntegerSum sum = add_whole_numbers(reduction, 2);
        /* ONNX's definition takes the root in float32, and does not say how a fraction rounds. */
        Wide root = (int64_t)sqrt((double)sum.value);
        sum.undecided |= root * root != sum.value || sum.value > 1 << 24;
        sum.value = root;
        integer_sum_store(&sum, reduction->output, reduction->element);
        return;
    }
    Sum sum = add_reals(reduction, 2);
    reduction->output->balls[reduction->element] =
        sum_norm(&sum, reduction->terms, 2, reduction->output->format);
}

void reduce_log_sum(Reduction *reduction) {
    BallTensor *output = reduction->output;
    if (output->integers) {
        ball_tensor_set_undecided(output, reduction->element);
        return;
    }
    Sum sum = add_reals(reduction, 0);
    Ball total =
        reduction->terms > 0 ? sum_ball(&sum, reduction->terms, output->format) : (Ball){0, 0};
    output->balls[reduction->element] =
        function_apply(&reference_op(OP_LOG)->function, (Coefficients){0}, total, output->format);
}

void reduce_log_sum_exp(Reduction *reduction) {
    const Format *format = reduction->output->format;
    double peak = -INFINITY;
    double widest = 0;
    for (int64_t k = 0; k < reduction->terms; k++) {
        Ball x = reduction->input->balls[next_element(reduction)];
        peak = fmax(peak, x.value);
        widest = isnan(x.value) ? INFINITY : fmax(widest, x.radius);
    }
    ball_tensor_set_undecided(reduction->output, reduction->element);
    if (reduction->output->integers || peak == INFINITY || widest == INFINITY)
        return;
    double total = 0;
    for (int64_t k = 0; k < reduction->terms; k++)
        total += exp(reduction->input->balls[next_element(reduction)].value - peak);
    double value = peak + log(total);
    /* Without the maximum subtracted, an exponential's error grows with its argument. */
    double error = roundings_error(format, (double)reduction->terms + 20) +
                   (8 * format->unit + format->storage_error) * (fabs(peak) + log(total) + widest) +
                   2 * format->storage_error;
    reduction->output->balls[reduction->element] =
        peak == -INFINITY ? (Ball){peak, 0} : ball_rounded(value, widest + error, format);
}

void reduce_extreme(Reduction *reduction) {
    BallTensor *output = reduction->output;
    Extreme extreme = reduction->row->extreme;
    const DTypeInfo *info = dtype_info(output->dtype);
    if (output->integers)
        ball_tensor_set_integer(output, reduction->element,
                                extreme == GREATEST ? info->lowest : info->highest, true);
    else
        output->balls[reduction->element] = (Ball){extreme == GREATEST ? -INFINITY : INFINITY, 0};
    for (int64_t k = 0; k < reduction->terms; k++)
        keep_extreme(output, reduction->element, reduction->input, next_element(reduction),
                     extreme);
}

static void multiply_whole_numbers(Reduction *reduction) {
    Wide product = 1;
    Wide largest = 1; /* of any order's partial products */
    bool decided = true;
    for (int64_t k = 0; k < reduction->terms; k++) {
        int64_t i = next_element(reduction);
        Wide x = ball_tensor_integer(reduction->input, i);
        multiply_integers(product, x, &product);
        multiply_integers(largest, x == 0 ? 1 : x < 0 ? -x : x, &largest);
        decided &= ball_is_decided(reduction->input->balls[i]) &&
                   largest <= dtype_info(reduction->output->dtype)->highest;
    }
    ball_tensor_set_integer(reduction->output, reduction->element, product, decided);
}

void reduce_product(Reduction *reduction) {
    if (reduction->output->integers) {
        multiply_whole_numbers(reduction);
        return;
    }
    BallTensor *output = reduction->output;
    Operation *operation = &reduction->operation;
    operation->product = PRODUCT_OF_NOTHING;
    double product = 1;
    double widest = 1;
    for (int64_t k = 0; k < reduction->terms; k++) {
        int64_t i = next_element(reduction);
        Ball x = reduction->input->balls[i];
        product *= x.value;
        widest *= fabs(x.value) + x.radius;
        product_multiply(&operation->product, reduction->input, i);
    }
    double radius =
        widest - fabs(product) + roundings_error(output->format, (double)reduction->terms) * widest;
    output->balls[reduction->element] =
        operation_widen(operation, ball_rounded(product, radius, output->format));
    record_element(operation, output, reduction->element);
}

static void start_product(Evaluation *evaluation, Reduction *reduction) {
    BallTensor *output = reduction->output;
    double factors = (reduction->input->origin.steps[FROM_PRODUCT] + 1) * (double)reduction->terms;
    origin_add(&output->origin, FROM_PRODUCT, factors - 1, shape_count(&output->shape),
               evaluation->inference.arena);
    reduction->operation =
        evaluation_operation(evaluation, OPERATION_ACCUMULATED_PRODUCT, NULL, NULL, output);
}

bool evaluate_reduce(Evaluation *evaluation, const Node *node) {
    ReduceForm form;
    if (!reduce_form(&evaluation->inference, node, &form))
        return false;
    const BallTensor *input = evaluation_input(evaluation, node, 0);
    BallTensor *output = evaluation_new_output(evaluation, node, 0);
    Reduction reduction = {input,
                           0,
                           walk_strided(&form.reduced, form.reduced_strides),
                           shape_count(&form.reduced),
                           reference_op(node->op),
                           output};
    if (reduction.row->reduce == reduce_sum || reduction.row->reduce == reduce_mean)
        evaluation_record_sum(evaluation, output, sum_roundings(reduction.terms));
    if (reduction.row->reduce == reduce_product && !output->integers)
        start_product(evaluation, &reduction);
    Walk kept = walk_strided(&form.kept, form.kept_strides);
    int64_t count = shape_count(&output->shape);
    for (; reduction.element < count; reduction.element++, walk_next(&kept)) {
        reduction.start = kept.offset[0];
        reduction.row->reduce(&reduction);
    }
    return true;
}
