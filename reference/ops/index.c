/* Operators that read or write at positions which an operand gives. */
#include "graph/ops/index.h"

#include <inttypes.h>

#include "reference/ops.h"
#include "reference/sum.h"

static bool read_index(const Evaluation *evaluation, const BallTensor *indices, int64_t element,
                       int64_t extent, int64_t *index) {
    if (!ball_is_decided(indices->balls[element]))
        return FAIL(evaluation->inference.status, STATUS_UNDECIDED,
                    "an index is undecided, and may be out of range");
    int64_t given = indices->integers[element];
    if (given < -extent || given >= extent)
        return FAIL(evaluation->inference.status, STATUS_INVALID,
                    "the index %" PRId64 " is out of range for an extent of %" PRId64, given,
                    extent);
    *index = given < 0 ? given + extent : given;
    return true;
}

bool read_position(const Evaluation *evaluation, const BallTensor *positions, int64_t element,
                   int64_t extent, int64_t *position) {
    if (positions->balls[element].value < 0)
        return FAIL(evaluation->inference.status, STATUS_INVALID, "%" PRId64 " is not a position",
                    positions->integers[element]);
    return read_index(evaluation, positions, element, extent, position);
}

/* Each of these lists, for every element that is gathered or scattered, its place in the data. */

bool locate_slices(Evaluation *evaluation, const Node *node, int64_t *places, int64_t count) {
    const BallTensor *indices = evaluation_input(evaluation, node, 1);
    int axis = index_axis(&evaluation->inference, node);
    Lines lines = shape_lines(inference_shape(&evaluation->inference, node, 0), axis, axis + 1);
    int64_t listed = shape_count(&indices->shape);
    int64_t index;
    /* An index must be in range even where it selects nothing. */
    for (int64_t i = 0; count == 0 && i < listed; i++)
        if (!read_index(evaluation, indices, i, lines.length, &index))
            return false;
    for (int64_t slice = 0; slice * lines.inner < count; slice++) {
        if (!read_index(evaluation, indices, slice % listed, lines.length, &index))
            return false;
        for (int64_t k = 0; k < lines.inner; k++)
            *places++ = (slice / listed * lines.length + index) * lines.inner + k;
    }
    return true;
}

bool locate_elements(Evaluation *evaluation, const Node *node, int64_t *places, int64_t count) {
    const BallTensor *indices = evaluation_input(evaluation, node, 1);
    const Shape *data = inference_shape(&evaluation->inference, node, 0);
    int axis = index_axis(&evaluation->inference, node);
    Walk walk = {.shape = indices->shape};
    shape_strides(data, walk.strides[0]);
    int64_t stride = walk.strides[0][axis];
    walk.strides[0][axis] = 0;
    for (int64_t i = 0; i < count; i++, walk_next(&walk)) {
        if (!read_index(evaluation, indices, i, data->dims[axis], &places[i]))
            return false;
        places[i] = walk.offset[0] + places[i] * stride;
    }
    return true;
}

bool locate_tuples(Evaluation *evaluation, const Node *node, int64_t *places, int64_t count) {
    TupleForm form;
    if (!tuple_form(&evaluation->inference, node, &form))
        return false;
    const BallTensor *indices = evaluation_input(evaluation, node, 1);
    const int64_t *extents =
        inference_shape(&evaluation->inference, node, 0)->dims + form.batch_rank;
    for (int64_t tuple = 0;
         tuple * form.depth < shape_count(&indices->shape) || tuple * form.slice < count; tuple++) {
        int64_t slice = tuple / form.tuples_a_batch;
        for (int axis = 0; axis < form.depth; axis++) {
            int64_t index;
            if (!read_index(evaluation, indices, tuple * form.depth + axis, extents[axis], &index))
                return false;
            slice = slice * extents[axis] + index;
        }
        for (int64_t k = 0; k < form.slice; k++)
            *places++ = slice * form.slice + k;
    }
    return true;
}

bool evaluate_gather(Evaluation *evaluation, const Node *node) {
    const BallTensor *input = evaluation_weights(evaluation, node, 0);
    BallTensor *output = evaluation_new_moved(evaluation, node, 0);
    int64_t count = shape_count(&output->shape);
    int64_t *places = ARENA_NEW(evaluation->inference.arena, int64_t, count);
    if (!reference_op(node->op)->locate(evaluation, node, places, count))
        return false;
    for (int64_t i = 0; i < count; i++)
        ball_tensor_move(output, i, input, places[i]);
    return true;
}

/* What has been scattered to one element. */
typedef struct {
    int64_t updates;
    union {
        Sum sum;
        Product product;
    };
} Landing;

static void multiply_landed(const BallTensor *updates, int64_t from, Landing *landing,
                            BallTensor *output, int64_t to) {
    Product *product = &landing->product;
    if (landing->updates == 1) {
        *product = PRODUCT_OF_NOTHING;
        product_multiply(product, output, to);
    } else if (output->balls[to].radius == 0) {
        product->unrounded++;
    }
    product_multiply(product, updates, from);
    output->balls[to] = ball_multiply(output->balls[to], updates->balls[from], output->format);
}

/* The updates of one element come in any order. */
static void widen_products(Evaluation *evaluation, const Landing *landings, BallTensor *output) {
    Operation operation = evaluation_operation(evaluation, OPERATION_PRODUCT, NULL, NULL, output);
    int64_t count = shape_count(&output->shape);
    int64_t most_updates = 0;
    for (int64_t i = 0; i < count; i++)
        if (landings[i].updates > most_updates)
            most_updates = landings[i].updates;
    origin_add(&output->origin, FROM_PRODUCT,
               output->origin.steps[FROM_PRODUCT] + (double)most_updates, count,
               evaluation->inference.arena);
    for (int64_t i = 0; i < count; i++) {
        if (landings[i].updates == 0)
            continue;
        operation.product = landings[i].product;
        output->balls[i] = operation_widen(&operation, output->balls[i]);
        output->origin.sizes[FROM_PRODUCT][i] = product_size(&operation.product, output->balls[i]);
    }
}

static void scatter_one(ScatterReduction reduction, const BallTensor *updates, int64_t from,
                        Landing *landing, BallTensor *output, int64_t to) {
    Ball update = updates->balls[from];
    landing->updates++;
    if (reduction == SCATTER_NONE) {
        /* The order of writes to one place is open. */
        if (landing->updates == 1)
            ball_tensor_move(output, to, updates, from);
        else
            ball_tensor_set_undecided(output, to);
    } else if (reduction == SCATTER_MAX || reduction == SCATTER_MIN) {
        keep_extreme(output, to, updates, from, reduction == SCATTER_MAX ? GREATEST : LEAST);
    } else if (output->integers) {
        Wide result;
        (reduction == SCATTER_MUL ? multiply_integers : add_integers)(
            ball_tensor_integer(output, to), ball_tensor_integer(updates, from), &result);
        ball_tensor_set_integer(output, to, result,
                                ball_is_decided(output->balls[to]) && ball_is_decided(update));
    } else if (reduction == SCATTER_MUL) {
        multiply_landed(updates, from, landing, output, to);
    } else {
        if (landing->updates == 1)
            sum_add(&landing->sum, output->balls[to], (Ball){1, 0});
        sum_add(&landing->sum, update, (Ball){1, 0});
        Sum stored = landing->sum;
        sum_store_terms(&stored, 1, (double)landing->updates - 1, output->format);
        sum_store(&stored, landing->updates, output, to);
    }
}

/* A mean of integers rounds down. */
static void divide_landed(int64_t terms, BallTensor *output, int64_t element) {
    if (!output->integers) {
        output->balls[element] =
            ball_divide(output->balls[element], (Ball){(double)terms, 0}, output->format);
        return;
    }
    Wide sum = ball_tensor_integer(output, element);
    ball_tensor_set_integer(output, element, sum / terms - (sum % terms < 0),
                            ball_is_decided(output->balls[element]));
}

bool evaluate_scatter(Evaluation *evaluation, const Node *node) {
    const BallTensor *input = evaluation_input(evaluation, node, 0);
    BallTensor *output = evaluation_new_moved(evaluation, node, 0);
    const BallTensor *updates = evaluation_input(evaluation, node, 2);
    int64_t count = shape_count(&output->shape);
    int64_t scattered = shape_count(&updates->shape);
    if (!evaluation_admit(evaluation, 3 * (double)count + (double)scattered))
        return false;
    int64_t *places = ARENA_NEW(evaluation->inference.arena, int64_t, scattered);
    if (!reference_op(node->op)->locate(evaluation, node, places, scattered))
        return false;
    for (int64_t i = 0; i < count; i++)
        ball_tensor_move(output, i, input, i);
    Landing *landings = ARENA_NEW(evaluation->inference.arena, Landing, count);
    ScatterReduction reduction = (ScatterReduction)node_choice(node, "reduction");
    for (int64_t i = 0; i < scattered; i++)
        scatter_one(reduction, updates, i, &landings[places[i]], output, places[i]);
    if (reduction == SCATTER_MUL && !output->integers)
        widen_products(evaluation, landings, output);
    for (int64_t i = 0; reduction == SCATTER_MEAN && i < count; i++)
        if (landings[i].updates > 0)
            divide_landed(landings[i].updates + 1, output, i);
    return true;
}

bool evaluate_one_hot(Evaluation *evaluation, const Node *node) {
    const BallTensor *indices = evaluation_input(evaluation, node, 0);
    const BallTensor *values = evaluation_input(evaluation, node, 2);
    BallTensor *output = evaluation_new_moved(evaluation, node, 0);
    Lines lines = one_hot_lines(&evaluation->inference, node);
    BallTensor cast = {DTYPE_INT64, .balls = &(Ball){0}, .integers = &(int64_t){0}};
    for (int64_t line = 0; line < lines.outer * lines.inner; line++) {
        ball_tensor_set_truncated(&cast, 0, indices->balls[line]);
        if (indices->balls[line].value < 0 && evaluation->inference.model->opset < 11)
            return INFER_OPEN(&evaluation->inference,
                              "a negative index has no meaning before opset 11");
        int64_t hot = cast.integers[0] + (cast.integers[0] < 0 ? lines.length : 0);
        for (int64_t k = 0; k < lines.length; k++) {
            int64_t i = lines_start(&lines, line) + k * lines.inner;
            if (ball_is_decided(cast.balls[0]))
                ball_tensor_move(output, i, values, k == hot);
            else
                ball_tensor_set_undecided(output, i);
        }
    }
    return true;
}

bool evaluate_non_zero(Evaluation *evaluation, const Node *node) {
    const BallTensor *input = evaluation_input(evaluation, node, 0);
    BallTensor *output = evaluation_new_output(evaluation, node, 0);
    Walk walk = {.shape = input->shape};
    int64_t total = output->shape.dims[1];
    for (int64_t i = 0, found = 0; found < total; i++, walk_next(&walk)) {
        if (input->balls[i].value == 0)
            continue;
        for (int axis = 0; axis < input->shape.rank; axis++)
            ball_tensor_set_exact(output, axis * total + found, walk.index[axis]);
        found++;
    }
    return true;
}

bool evaluate_compress(Evaluation *evaluation, const Node *node) {
    const BallTensor *input = evaluation_input(evaluation, node, 0);
    BallTensor *output = evaluation_new_moved(evaluation, node, 0);
    const BallTensor *condition = evaluation_input(evaluation, node, 1);
    Lines lines = compress_lines(&evaluation->inference, node);
    int64_t tested = shape_count(&condition->shape);
    int64_t written = 0;
    for (int64_t row = 0; row < lines.outer; row++)
        for (int64_t k = 0; k < tested && k < lines.length; k++)
            for (int64_t i = 0; condition->integers[k] && i < lines.inner; i++)
                ball_tensor_move(output, written++, input,
                                 (row * lines.length + k) * lines.inner + i);
    return true;
}
