/* cuBLAS's general matrix products. */
#include <glib.h>
#include <string.h>

#include "gpu/libs/blas/handle.h"
#include "gpu/libs/calls/calls.h"
#include "gpu/libs/context.h"

/* One of a call's three operands. */
typedef struct {
    void *start; /* of the first matrix, or of a table of them */
    ElementType type;
    int leading;
    long long stride; /* elements from one matrix to the next */
    unsigned operation;
} Operand;

typedef struct {
    const Handle *handle;
    int m;
    int n;
    int k;
    const void *alpha;
    const void *beta;
    ElementType scalar_type;
    Operand operands[3];
    int count;
    bool has_tables;
} Batch;

static BlasError run_one(const Batch *batch, Product *product, const Work *work, int index) {
    Matrix *matrices[] = {&product->a, &product->b, &product->c};
    for (size_t i = 0; i < 3; i++) {
        const Operand *operand = &batch->operands[i];
        char **entry = (char **)operand->start + index;
        if (batch->has_tables && !elements_may_use(work, entry, sizeof *entry))
            return BLAS_EXECUTION_FAILED;
        long long offset = index * operand->stride * (long long)element_bytes(operand->type);
        matrices[i]->start = batch->has_tables ? *entry : (char *)operand->start + offset;
    }
    product->d = product->c;
    return product_run(product, work);
}

static BlasError run_batch(const Batch *batch) {
    Work work;
    BlasError error = blas_start(batch->handle, &work);
    if (error)
        return error;
    Product product = {batch->m, batch->n, batch->k};
    Matrix *matrices[] = {&product.a, &product.b, &product.c};
    for (size_t i = 0; i < 3; i++) {
        const Operand *operand = &batch->operands[i];
        if (!element_bytes(operand->type) || !element_bytes(batch->scalar_type))
            return blas_refuse("the simulated GPU has no product of these types");
        if (operand->operation > CONJUGATE_TRANSPOSE)
            return BLAS_INVALID_VALUE;
        *matrices[i] = (Matrix){NULL, operand->type, operand->leading, operand->operation != 0};
    }
    product.d = product.c;
    if (batch->count < 0 || product_check(&product) ||
        !blas_read_scalar(batch->handle, &work, batch->alpha, batch->scalar_type, &product.alpha) ||
        !blas_read_scalar(batch->handle, &work, batch->beta, batch->scalar_type, &product.beta))
        return BLAS_INVALID_VALUE;
    for (int index = 0; !error && index < batch->count; index++)
        error = run_one(batch, &product, &work, index);
    return error;
}

/* The type of alpha and beta, for a cublasComputeType_t. Older programs give the type itself. */
static ElementType scalar_type(unsigned compute) {
    enum { FIRST_16 = 64, FIRST_32 = 68, FIRST_64 = 70, FIRST_INTEGER = 72, FIRST_FAST = 74 };
    return compute < FIRST_16        ? (ElementType)compute
           : compute < FIRST_32      ? REAL_16
           : compute < FIRST_64      ? REAL_32
           : compute < FIRST_INTEGER ? REAL_64
           : compute < FIRST_FAST    ? INTEGER_32
                                     : REAL_32;
}

/* NOLINTBEGIN(readability-function-size): the parameters are cuBLAS's */
#define HEAD                                                                                       \
    const Handle *handle, unsigned a_op, unsigned b_op, int m, int n, int k, const void *alpha
#define VECTOR_HEAD const Handle *handle, unsigned operation, int m, int n, const void *alpha
#define MIXED(x) void *x, ElementType x##_type, int x##_leading
#define PLAIN(x) void *x, int x##_leading
#define OPERAND(x, type, stride, operation)                                                        \
    { x, type, x##_leading, stride, operation }

static BlasError multiply_mixed_strided(HEAD, MIXED(a), long long a_stride, MIXED(b),
                                        long long b_stride, const void *beta, MIXED(c),
                                        long long c_stride, int count, unsigned compute) {
    return run_batch(
        &(Batch){handle,
                 m,
                 n,
                 k,
                 alpha,
                 beta,
                 scalar_type(compute),
                 {OPERAND(a, a_type, a_stride, a_op), OPERAND(b, b_type, b_stride, b_op),
                  OPERAND(c, c_type, c_stride, 0)},
                 count,
                 !strstr(context.call->name, "Strided") && strstr(context.call->name, "Batched")});
}

static BlasError multiply_mixed_batch(HEAD, MIXED(a), MIXED(b), const void *beta, MIXED(c),
                                      int count, unsigned compute) {
    return multiply_mixed_strided(handle, a_op, b_op, m, n, k, alpha, a, a_type, a_leading, 0, b,
                                  b_type, b_leading, 0, beta, c, c_type, c_leading, 0, count,
                                  compute);
}

static BlasError multiply_mixed(HEAD, MIXED(a), MIXED(b), const void *beta, MIXED(c),
                                unsigned compute) {
    bool has_compute = !g_str_has_prefix(context.call->name, "cublasSgemmEx");
    return multiply_mixed_batch(handle, a_op, b_op, m, n, k, alpha, a, a_type, a_leading, b, b_type,
                                b_leading, beta, c, c_type, c_leading, 1,
                                has_compute ? compute : REAL_32);
}

static BlasError multiply_strided(HEAD, PLAIN(a), long long a_stride, PLAIN(b), long long b_stride,
                                  const void *beta, PLAIN(c), long long c_stride, int count) {
    ElementType type = blas_named_type();
    return multiply_mixed_strided(handle, a_op, b_op, m, n, k, alpha, a, type, a_leading, a_stride,
                                  b, type, b_leading, b_stride, beta, c, type, c_leading, c_stride,
                                  count, type);
}

static BlasError multiply_batch(HEAD, PLAIN(a), PLAIN(b), const void *beta, PLAIN(c), int count) {
    return multiply_strided(handle, a_op, b_op, m, n, k, alpha, a, a_leading, 0, b, b_leading, 0,
                            beta, c, c_leading, 0, count);
}

static BlasError multiply(HEAD, PLAIN(a), PLAIN(b), const void *beta, PLAIN(c)) {
    return multiply_batch(handle, a_op, b_op, m, n, k, alpha, a, a_leading, b, b_leading, beta, c,
                          c_leading, 1);
}

/* As rows, so that a vector's step is its leading dimension: y' = x' op(A)'. */
static BlasError multiply_vectors_strided(VECTOR_HEAD, PLAIN(a), long long a_stride, PLAIN(x),
                                          long long x_stride, const void *beta, PLAIN(y),
                                          long long y_stride, int count) {
    if (x_leading < 0 || y_leading < 0)
        return blas_refuse("the simulated GPU has no vectors with a negative step");
    /* NOLINTNEXTLINE(readability-suspicious-call-argument): the vector comes first */
    return multiply_strided(handle, 0, !operation, 1, operation ? n : m, operation ? m : n, alpha,
                            x, x_leading, x_stride, a, a_leading, a_stride, beta, y, y_leading,
                            y_stride, count);
}

static BlasError multiply_vectors(VECTOR_HEAD, PLAIN(a), PLAIN(x), const void *beta, PLAIN(y),
                                  int count) {
    return multiply_vectors_strided(handle, operation, m, n, alpha, a, a_leading, 0, x, x_leading,
                                    0, beta, y, y_leading, 0, count);
}

static BlasError multiply_vector(VECTOR_HEAD, PLAIN(a), PLAIN(x), const void *beta, PLAIN(y)) {
    return multiply_vectors(handle, operation, m, n, alpha, a, a_leading, x, x_leading, beta, y,
                            y_leading, 1);
}
/* NOLINTEND(readability-function-size) */

#define EACH_TYPE(name) "cublasS" name " cublasD" name " cublasH" name

/* Where a name ends in _v2, the plain one is of the first interface, with other arguments. */
const Call blas_gemm_calls[] = {
    CALL("cublasSgemm_v2 cublasDgemm_v2 cublasHgemm", multiply),
    CALL(EACH_TYPE("gemmBatched"), multiply_batch),
    CALL(EACH_TYPE("gemmStridedBatched"), multiply_strided),
    CALL("cublasGemmEx cublasSgemmEx", multiply_mixed),
    CALL("cublasGemmBatchedEx", multiply_mixed_batch),
    CALL("cublasGemmStridedBatchedEx", multiply_mixed_strided),
    CALL("cublasSgemv_v2 cublasDgemv_v2", multiply_vector),
    CALL("cublasSgemvBatched cublasDgemvBatched", multiply_vectors),
    CALL("cublasSgemvStridedBatched cublasDgemvStridedBatched", multiply_vectors_strided),
    {0},
};
