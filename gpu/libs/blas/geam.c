/* cuBLAS's sums of two scaled matrices or vectors, with which runtimes transpose and copy. */
#include <glib.h>

#include "gpu/libs/blas/handle.h"
#include "gpu/libs/calls/calls.h"

typedef struct {
    const void *scalar; /* NULL where the call has none, and `factor` holds */
    double factor;
    Matrix matrix;
} Term;

static BlasError add_term(const Handle *handle, const Work *work, Term term, int m, int n,
                          double *sums) {
    if ((!matrix_has_room(&term.matrix, m, n) && term.scalar) ||
        (term.scalar &&
         !blas_read_scalar(handle, work, term.scalar, term.matrix.type, &term.factor)))
        return BLAS_INVALID_VALUE;
    if (term.factor == 0)
        return BLAS_OK;
    size_t count = (size_t)m * (size_t)n;
    double *values = sums + count;
    if (!matrix_read(&term.matrix, (size_t)m, (size_t)n, work, values))
        return BLAS_EXECUTION_FAILED;
    for (size_t i = 0; i < count; i++)
        sums[i] += term.factor * values[i];
    return BLAS_OK;
}

static BlasError add_terms(const Handle *handle, int m, int n, const Term terms[2], Matrix result) {
    Work work;
    BlasError error = blas_start(handle, &work);
    if (error || !matrix_has_room(&result, m, n))
        return error ? error : BLAS_INVALID_VALUE;
    size_t count = (size_t)m * (size_t)n;
    double *sums = g_try_new(double, 2 * count + 1);
    if (!sums)
        return BLAS_EXECUTION_FAILED;
    /* A copy keeps the sign of a zero. */
    for (size_t i = 0; i < count; i++)
        sums[i] = -0.0;
    for (size_t i = 0; !error && i < 2; i++)
        error = add_term(handle, &work, terms[i], m, n, sums);
    if (!error && !matrix_write(&result, (size_t)m, (size_t)n, &work, sums))
        error = BLAS_EXECUTION_FAILED;
    g_free(sums);
    return error;
}

/* NOLINTNEXTLINE(readability-function-size): the parameters are cuBLAS's */
static BlasError add_matrices(const Handle *handle, unsigned a_op, unsigned b_op, int m, int n,
                              const void *alpha, void *a, int a_leading, const void *beta, void *b,
                              int b_leading, void *c, int c_leading) {
    ElementType type = blas_named_type();
    if (a_op > CONJUGATE_TRANSPOSE || b_op > CONJUGATE_TRANSPOSE || !alpha || !beta)
        return BLAS_INVALID_VALUE;
    Term terms[] = {{alpha, 0, {a, type, a_leading, a_op}}, {beta, 0, {b, type, b_leading, b_op}}};
    return add_terms(handle, m, n, terms, (Matrix){c, type, c_leading});
}

/* A vector is one row, whose leading dimension is its step. A step of 0 repeats one element. */
static BlasError add_vectors(const Handle *handle, int count, Term x, double y_factor, void *y,
                             int y_step) {
    if (x.matrix.leading < 0 || y_step <= 0)
        return blas_refuse("the simulated GPU has no vectors with a negative step");
    Matrix result = {y, x.matrix.type, y_step};
    return add_terms(handle, 1, MAX(count, 0), (Term[]){x, {NULL, y_factor, result}}, result);
}

static BlasError copy(const Handle *handle, int count, void *x, int x_step, void *y, int y_step) {
    return add_vectors(handle, count, (Term){NULL, 1, {x, blas_named_type(), x_step}}, 0, y,
                       y_step);
}

static BlasError scale(const Handle *handle, int count, const void *alpha, void *x, int step) {
    return add_vectors(handle, count, (Term){alpha, 0, {x, blas_named_type(), step}}, 0, x, step);
}

static BlasError add_scaled(const Handle *handle, int count, const void *alpha, void *x, int x_step,
                            void *y, int y_step) {
    return add_vectors(handle, count, (Term){alpha, 0, {x, blas_named_type(), x_step}}, 1, y,
                       y_step);
}

const Call blas_geam_calls[] = {
    CALL("cublasSgeam cublasDgeam", add_matrices),
    CALL("cublasScopy_v2 cublasDcopy_v2", copy),
    CALL("cublasSscal_v2 cublasDscal_v2", scale),
    CALL("cublasSaxpy_v2 cublasDaxpy_v2", add_scaled),
    {0},
};
