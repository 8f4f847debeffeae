/* Det. Elimination with pivoting gives the determinant of a nearby matrix, so the radius is how far
 * that of any such matrix can be. */
#include "reference/ops.h"

/* A matrix beside the identity, which elimination turns into its inverse. */
typedef struct {
    int64_t order;
    double *cells;
    double determinant;
    double largest_product; /* of any of the pivots */
    double growth;          /* the sum of the largest magnitudes in the pivots' rows */
} Elimination;

static double *cell(const Elimination *work, int64_t row, int64_t column) {
    return &work->cells[row * 2 * work->order + column];
}

static void eliminate_column(Elimination *work, int64_t column) {
    int64_t order = work->order;
    int64_t best = column;
    for (int64_t row = column; row < order; row++)
        best = fabs(*cell(work, row, column)) > fabs(*cell(work, best, column)) ? row : best;
    double pivot = *cell(work, best, column);
    double largest = 0;
    for (int64_t k = 0; k < 2 * order; k++) {
        double moved = *cell(work, best, k);
        largest = k < order ? fmax(largest, fabs(moved)) : largest;
        *cell(work, best, k) = *cell(work, column, k);
        *cell(work, column, k) = pivot != 0 ? moved / pivot : 0;
    }
    work->growth += largest;
    work->determinant *= best == column ? pivot : -pivot;
    work->largest_product *= fmax(fabs(pivot), 1);
    for (int64_t row = 0; row < order; row++) {
        double factor = row == column ? 0 : *cell(work, row, column);
        for (int64_t k = 0; factor != 0 && k < 2 * order; k++)
            *cell(work, row, k) -= factor * *cell(work, column, k);
    }
}

/* Hadamard's bound, which holds for a singular matrix too. */
static double bound_by_rows(const Ball *matrix, int64_t order, double error, double *product) {
    double near = 0;
    *product = 1;
    for (int64_t row = 0; row < order; row++) {
        double length = 0;
        for (int64_t k = 0; k < order; k++)
            length += fabs(matrix[row * order + k].value);
        near = near * (length + (double)order * error) + *product * (double)order * error;
        *product *= length;
    }
    return near;
}

static Ball determinant_of(const Ball *matrix, Elimination work, const Format *format) {
    const int64_t most_expanded = 4; /* the largest that runtimes expand by minors */
    int64_t order = work.order;
    double widest = 0;
    for (int64_t i = 0; i < order * order; i++) {
        if (!ball_is_finite(matrix[i]))
            return BALL_UNDECIDED;
        widest = greater(widest, matrix[i].radius);
        *cell(&work, i / order, i % order) = matrix[i].value;
        *cell(&work, i / order, order + i % order) = i / order == i % order;
    }
    for (int64_t column = 0; column < order; column++)
        eliminate_column(&work, column);
    double error =
        widest + 4 * roundings_error(format, (double)order + 1) * work.growth + format->flush;
    double inverse = 0;
    for (int64_t i = 0; i < order * order; i++)
        inverse += fabs(*cell(&work, i / order, order + i % order));
    double product;
    double radius = bound_by_rows(matrix, order, error, &product);
    if (work.determinant != 0)
        radius = fmin(radius, fabs(work.determinant) * expm1((double)order * error * inverse));
    if (!(work.largest_product < format->working_limit / 4) ||
        (order <= most_expanded && !(product < format->working_limit / 4)))
        return BALL_UNDECIDED;
    radius += roundings_error(format, 4 * (double)order) *
              (order <= most_expanded ? product : fabs(work.determinant) + radius);
    return ball_rounded(work.determinant,
                        radius + (double)order * format->flush * work.largest_product, format);
}

bool evaluate_determinant(Evaluation *evaluation, const Node *node) {
    const BallTensor *input = evaluation_input(evaluation, node, 0);
    BallTensor *output = evaluation_new_output(evaluation, node, 0);
    int64_t order = input->shape.dims[input->shape.rank - 1];
    if (!evaluation_afford(evaluation, 2 * (double)shape_count(&input->shape) * (double)order))
        return false;
    Elimination work = {order, ARENA_NEW(evaluation->inference.arena, double, 2 * order * order), 1,
                        1};
    for (int64_t i = shape_count(&output->shape); i-- > 0;)
        output->balls[i] = determinant_of(input->balls + i * order * order, work, output->format);
    return true;
}
