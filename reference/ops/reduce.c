/* ReduceSum and ReduceMean. */
#include "graph/ops/reduce.h"

#include <string.h>

#include "reference/ops.h"
#include "reference/sum.h"

/* The elements behind one output. Each use takes `walk` all the way round, back to its start. */
typedef struct {
    const BallTensor *input;
    int64_t start;
    Walk walk;
    int64_t terms;
    bool averages;
} Reduction;

static void reduce_reals(Reduction *reduction, BallTensor *output, int64_t element) {
    Sum sum = {0};
    for (int64_t k = 0; k < reduction->terms; k++, walk_next(&reduction->walk))
        sum_add(&sum, reduction->input->balls[reduction->start + reduction->walk.offset[0]],
                (Ball){1, 0});
    /* The mean of nothing is undefined, and an infinite factor makes it undecided. */
    if (reduction->averages)
        sum_scale(&sum, 1 / (double)reduction->terms, output->format);
    sum_store(&sum, reduction->terms, output, element);
}

static void reduce_integers(Reduction *reduction, BallTensor *output, int64_t element) {
    IntegerSum sum = {0};
    for (int64_t k = 0; k < reduction->terms; k++, walk_next(&reduction->walk))
        integer_sum_add(&sum, reduction->input, reduction->start + reduction->walk.offset[0], 1);
    /* The specification does not say how an integer mean rounds. */
    if (reduction->averages && (reduction->terms == 0 || sum.value % reduction->terms != 0))
        sum.undecided = true;
    else if (reduction->averages)
        sum.value /= reduction->terms;
    integer_sum_store(&sum, output, element);
}

static bool evaluate_reduce(Evaluation *evaluation, const Node *node, bool averages) {
    ReduceForm form;
    if (!reduce_form(&evaluation->inference, node, &form))
        return false;
    Reduction reduction = {evaluation_input(evaluation, node, 0),
                           0,
                           {form.reduced},
                           shape_count(&form.reduced),
                           averages};
    memcpy(reduction.walk.strides[0], form.reduced_strides, sizeof form.reduced_strides);
    Walk kept = {.shape = form.kept};
    memcpy(kept.strides[0], form.kept_strides, sizeof form.kept_strides);
    BallTensor *output = evaluation_new_output(evaluation, node, 0);
    evaluation_chain(evaluation, output, sum_roundings(reduction.terms));
    int64_t count = shape_count(&output->shape);
    for (int64_t i = 0; i < count; i++, walk_next(&kept)) {
        reduction.start = kept.offset[0];
        (output->integers ? reduce_integers : reduce_reals)(&reduction, output, i);
    }
    return true;
}

bool evaluate_reduce_sum(Evaluation *evaluation, const Node *node) {
    return evaluate_reduce(evaluation, node, false);
}

bool evaluate_reduce_mean(Evaluation *evaluation, const Node *node) {
    return evaluate_reduce(evaluation, node, true);
}
