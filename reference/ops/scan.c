/* Operators along one axis: extremes, running sums and products, and TopK. */
#include <stdlib.h>

#include "graph/ops/index.h"
#include "graph/ops/reduce.h"
#include "reference/ops.h"
#include "reference/sum.h"

bool evaluate_arg_extreme(Evaluation *evaluation, const Node *node) {
    LineForm form;
    if (!arg_extreme_form(&evaluation->inference, node, &form))
        return false;
    const BallTensor *input = evaluation_input(evaluation, node, 0);
    BallTensor *output = evaluation_new_output(evaluation, node, 0);
    bool last = node_int(node, "select_last_index", 0) != 0;
    int64_t count = shape_count(&output->shape);
    for (int64_t line = 0; line < count; line++) {
        bool decided;
        int64_t position =
            line_extreme(input, &form.lines, line, reference_op(node->op)->extreme, last, &decided);
        ball_tensor_set_integer(output, line, position, decided);
    }
    return true;
}

static void store_partial_sum(Sum *sum, const IntegerSum *whole, int64_t terms, BallTensor *output,
                              int64_t element) {
    if (output->integers) {
        integer_sum_store(whole, output, element);
        return;
    }
    sum_store(sum, terms, output, element);
    /* The next sum may start from this one as it was stored. */
    if (output->format->storage_error > 0)
        sum->carried += output->format->storage_error * (fabs(sum->value) + sum->carried);
    if (sum->special == 0 && !ball_is_decided(output->balls[element]))
        sum->carried = INFINITY;
}

bool evaluate_cum_sum(Evaluation *evaluation, const Node *node) {
    LineForm form;
    if (!cum_sum_form(&evaluation->inference, node, &form))
        return false;
    const BallTensor *input = evaluation_input(evaluation, node, 0);
    BallTensor *output = evaluation_new_output(evaluation, node, 0);
    const Lines *lines = &form.lines;
    bool exclusive = node_int(node, "exclusive", 0) != 0;
    bool reverse = node_int(node, "reverse", 0) != 0;
    for (int64_t line = 0; line < lines->outer * lines->inner; line++) {
        Sum sum = {0};
        IntegerSum whole = {0};
        for (int64_t k = 0; k < lines->length; k++) {
            int64_t i =
                lines_start(lines, line) + (reverse ? lines->length - 1 - k : k) * lines->inner;
            if (exclusive)
                store_partial_sum(&sum, &whole, k, output, i);
            if (input->integers)
                integer_sum_add(&whole, input, i, 1);
            else
                sum_add(&sum, input->balls[i], (Ball){1, 0});
            if (!exclusive)
                store_partial_sum(&sum, &whole, k + 1, output, i);
        }
    }
    return true;
}

typedef struct {
    Operation operation;
    Ball real;
    Wide whole;
    bool is_decided;
} RunningProduct;

static void store_partial_product(const RunningProduct *running, BallTensor *output,
                                  int64_t element) {
    if (output->integers)
        ball_tensor_set_integer(output, element, running->whole, running->is_decided);
    else
        output->balls[element] = operation_widen(&running->operation, running->real);
}

static void multiply_running(RunningProduct *running, const BallTensor *input, int64_t element) {
    if (input->integers) {
        const DTypeInfo *type = dtype_info(input->dtype);
        multiply_integers(running->whole, ball_tensor_integer(input, element), &running->whole);
        running->is_decided &= ball_is_decided(input->balls[element]) &&
                               running->whole >= type->lowest && running->whole <= type->highest;
        running->whole = running->is_decided ? running->whole : 0;
        return;
    }
    Product *product = &running->operation.product;
    product->unrounded += product->factors > 1 && running->real.radius == 0;
    product_multiply(product, input, element);
    running->real = ball_multiply(running->real, input->balls[element], input->format);
}

bool evaluate_cum_prod(Evaluation *evaluation, const Node *node) {
    LineForm form;
    if (!cum_sum_form(&evaluation->inference, node, &form))
        return false;
    const BallTensor *input = evaluation_input(evaluation, node, 0);
    BallTensor *output = evaluation_new_output(evaluation, node, 0);
    const Lines *lines = &form.lines;
    bool exclusive = node_int(node, "exclusive", 0) != 0;
    bool reverse = node_int(node, "reverse", 0) != 0;
    Operation operation = evaluation_operation(evaluation, OPERATION_PRODUCT, NULL, NULL, output);
    operation.product = PRODUCT_OF_NOTHING;
    for (int64_t line = 0; line < lines->outer * lines->inner; line++) {
        RunningProduct running = {operation, {1, 0}, 1, true};
        for (int64_t k = 0; k < lines->length; k++) {
            int64_t i =
                lines_start(lines, line) + (reverse ? lines->length - 1 - k : k) * lines->inner;
            if (exclusive)
                store_partial_product(&running, output, i);
            multiply_running(&running, input, i);
            if (!exclusive)
                store_partial_product(&running, output, i);
        }
    }
    return true;
}

/* Each step may round the running logarithm, whose error is then absolute. */
bool evaluate_log_cum_sum_exp(Evaluation *evaluation, const Node *node) {
    const BallTensor *input = evaluation_input(evaluation, node, 0);
    BallTensor *output = evaluation_new_output(evaluation, node, 0);
    int axis = index_axis(&evaluation->inference, node);
    Lines lines = shape_lines(&input->shape, axis, axis + 1);
    for (int64_t line = 0; line < lines.outer * lines.inner; line++) {
        Ball total = {-INFINITY, 0};
        for (int64_t k = 0; k < lines.length; k++) {
            int64_t i = lines_start(&lines, line) + k * lines.inner;
            Ball x = input->balls[i];
            double peak = isnan(x.value) || x.value > total.value ? x.value : total.value;
            total.radius = greater(total.radius, x.radius);
            if (!isfinite(peak)) {
                total.value = peak;
                output->balls[i] = ball_is_decided(total) ? (Ball){total.value, 0} : BALL_UNDECIDED;
                continue;
            }
            total.value = peak + log1p(exp(-fabs(x.value - total.value)));
            total.radius += output->format->unit * (16 + 2 * (fabs(total.value) + total.radius));
            output->balls[i] = ball_rounded(total.value, total.radius, output->format);
        }
    }
    return true;
}

typedef struct {
    const BallTensor *input;
    Extreme extreme;
    int64_t *order; /* a line's elements, the winners first */
    int64_t length;
    double widest; /* radius in the line */
} Ranking;

static int compare_ranks(const void *first, const void *second, void *context) {
    const Ranking *ranking = context;
    int64_t left = *(const int64_t *)first;
    int64_t right = *(const int64_t *)second;
    if (value_wins(ranking->input, left, right, ranking->extreme))
        return -1;
    return value_wins(ranking->input, right, left, ranking->extreme) || left > right ? 1 : -1;
}

static void rank_line(Ranking *ranking, const Lines *lines, int64_t line) {
    ranking->widest = 0;
    for (int64_t k = 0; k < lines->length; k++) {
        ranking->order[k] = lines_start(lines, line) + k * lines->inner;
        Ball x = ranking->input->balls[ranking->order[k]];
        ranking->widest = isnan(x.value) ? INFINITY : fmax(ranking->widest, x.radius);
    }
    if (ranking->widest < INFINITY)
        qsort_r(ranking->order, (size_t)lines->length, sizeof *ranking->order, compare_ranks,
                ranking);
}

/* Whether no rounding can move an element across the place before `rank`. */
static bool is_settled(const Ranking *ranking, int64_t rank) {
    if (rank == 0 || rank == ranking->length || ranking->widest == 0)
        return true;
    const Ball *balls = ranking->input->balls;
    return fabs(balls[ranking->order[rank]].value - balls[ranking->order[rank - 1]].value) >
           2 * ranking->widest;
}

bool evaluate_top_k(Evaluation *evaluation, const Node *node) {
    LineForm form;
    if (!top_k_form(&evaluation->inference, node, &form))
        return false;
    const BallTensor *input = evaluation_input(evaluation, node, 0);
    BallTensor *output = evaluation_new_output(evaluation, node, 0);
    BallTensor *indices = evaluation_new_output(evaluation, node, 1);
    const Lines *lines = &form.lines;
    Lines results = {lines->outer, form.count, lines->inner};
    Ranking ranking = {input, node_int(node, "largest", 1) ? GREATEST : LEAST,
                       ARENA_NEW(evaluation->inference.arena, int64_t, lines->length),
                       lines->length};
    bool any_order = !node_int(node, "sorted", 1) && form.count > 1;
    for (int64_t line = 0; line < lines->outer * lines->inner; line++) {
        rank_line(&ranking, lines, line);
        for (int64_t k = 0; k < form.count; k++) {
            int64_t i = lines_start(&results, line) + k * lines->inner;
            bool settled = ranking.widest < INFINITY && !any_order && is_settled(&ranking, k) &&
                           is_settled(&ranking, k + 1);
            ball_tensor_set_integer(indices, i, ranking.order[k] / lines->inner % lines->length,
                                    settled);
            ball_tensor_move(output, i, input, ranking.order[k]);
            Ball *value = &output->balls[i];
            if (ranking.widest == INFINITY || (any_order && output->integers))
                *value = ball_likely(value->value);
            else if (any_order)
                *value = ball_union(ball_union(*value, input->balls[ranking.order[0]]),
                                    input->balls[ranking.order[form.count - 1]]);
            if (!settled && ball_is_finite(*value))
                value->radius += ranking.widest;
        }
    }
    return true;
}
