/* cuBLAS's handles and matrix products. */
#include <glib.h>
#include <string.h>

#include "gpu/libs/boxes.h"
#include "gpu/libs/calls/calls.h"
#include "gpu/libs/context.h"
#include "gpu/libs/product.h"
#include "gpu/libs/queues.h"

enum { CONJUGATE_TRANSPOSE = 2, SCALARS_ON_DEVICE = 1 };

typedef struct {
    const void *stream;
    int math_mode;
    int pointer_mode;
} Handle;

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

static GHashTable *handles(void) {
    static GHashTable *made;
    if (!made)
        made = g_hash_table_new_full(NULL, NULL, g_free, NULL);
    return made;
}

static BlasError check_handle(const Handle *handle) {
    return g_hash_table_contains(handles(), handle) ? BLAS_OK : BLAS_NOT_INITIALIZED;
}

static BlasError create(Handle **handle) {
    *handle = g_new0(Handle, 1);
    g_hash_table_add(handles(), *handle);
    return BLAS_OK;
}

static BlasError destroy(Handle *handle) {
    streams_finish_all();
    return g_hash_table_remove(handles(), handle) ? BLAS_OK : BLAS_NOT_INITIALIZED;
}

#define SETTING(field)                                                                             \
    static BlasError set_##field(Handle *handle, __typeof__(handle->field) value) {                \
        return check_handle(handle) ? BLAS_NOT_INITIALIZED : (handle->field = value, BLAS_OK);     \
    }                                                                                              \
    static BlasError get_##field(const Handle *handle, __typeof__((Handle){0}.field) * value) {    \
        return check_handle(handle) ? BLAS_NOT_INITIALIZED : (*value = handle->field, BLAS_OK);    \
    }
SETTING(stream)
SETTING(math_mode)
SETTING(pointer_mode)

static BlasError get_version(const Handle *handle, int *version) {
    (void)handle;
    *version = (int)context.call->release * 10000;
    return BLAS_OK;
}

static const char *status_name(BlasError error) {
    static const char *const names[] = {
        [BLAS_OK] = "CUBLAS_STATUS_SUCCESS",
        [BLAS_NOT_INITIALIZED] = "CUBLAS_STATUS_NOT_INITIALIZED",
        [BLAS_INVALID_VALUE] = "CUBLAS_STATUS_INVALID_VALUE",
        [BLAS_EXECUTION_FAILED] = "CUBLAS_STATUS_EXECUTION_FAILED",
        [BLAS_NOT_SUPPORTED] = "CUBLAS_STATUS_NOT_SUPPORTED",
    };
    return error <= BLAS_NOT_SUPPORTED && names[error] ? names[error] : "<unknown>";
}

static BlasError set_matrix(int rows, int columns, int bytes, char *source, int source_leading,
                            char *target, int target_leading) {
    if (rows < 0 || columns < 0 || bytes <= 0 || source_leading <= 0 || target_leading <= 0)
        return BLAS_INVALID_VALUE;
    size_t size = (size_t)bytes;
    return box_copy((Box){target, (size_t)target_leading * size},
                    (Box){source, (size_t)source_leading * size},
                    (Extent){(size_t)rows * size, (size_t)columns, 1}, NULL, MAY_WAIT)
               ? BLAS_EXECUTION_FAILED
               : BLAS_OK;
}

static BlasError set_vector(int count, int bytes, char *source, int source_step, char *target,
                            int target_step) {
    return set_matrix(1, count, bytes, source, source_step, target, target_step);
}

static bool read_scalar(const Batch *batch, const Work *work, const void *address, double *value) {
    if (!address || (batch->handle->pointer_mode == SCALARS_ON_DEVICE &&
                     !product_may_use(work, address, element_bytes(batch->scalar_type))))
        return false;
    *value = element_read(address, batch->scalar_type);
    return true;
}

static BlasError run_one(const Batch *batch, Product *product, const Work *work, int index) {
    Matrix *matrices[] = {&product->a, &product->b, &product->c};
    for (size_t i = 0; i < 3; i++) {
        const Operand *operand = &batch->operands[i];
        char **entry = (char **)operand->start + index;
        if (batch->has_tables && !product_may_use(work, entry, sizeof *entry))
            return BLAS_EXECUTION_FAILED;
        long long offset = index * operand->stride * (long long)element_bytes(operand->type);
        matrices[i]->start = batch->has_tables ? *entry : (char *)operand->start + offset;
    }
    return product_run(product, work);
}

static BlasError run_batch(const Batch *batch) {
    if (check_handle(batch->handle))
        return BLAS_NOT_INITIALIZED;
    Product product = {batch->m, batch->n, batch->k};
    Matrix *matrices[] = {&product.a, &product.b, &product.c};
    for (size_t i = 0; i < 3; i++) {
        const Operand *operand = &batch->operands[i];
        if (!element_bytes(operand->type) || !element_bytes(batch->scalar_type)) {
            context_refuse("the simulated GPU has no product of these types");
            return BLAS_NOT_SUPPORTED;
        }
        if (operand->operation > CONJUGATE_TRANSPOSE)
            return BLAS_INVALID_VALUE;
        *matrices[i] = (Matrix){NULL, operand->type, operand->leading, operand->operation != 0};
    }
    const Stream *stream = stream_take(batch->handle->stream);
    if (!stream || batch->count < 0 || product_check(&product))
        return BLAS_INVALID_VALUE;
    Work work = work_start(stream->timeline, context.call->name, 1);
    if (!read_scalar(batch, &work, batch->alpha, &product.alpha) ||
        !read_scalar(batch, &work, batch->beta, &product.beta))
        return BLAS_INVALID_VALUE;
    BlasError error = BLAS_OK;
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

/* By the letter in "cublasSgemm". */
static ElementType named_type(void) {
    char letter = context.call->name[strlen("cublas")];
    return letter == 'D' ? REAL_64 : letter == 'H' ? REAL_16 : REAL_32;
}

/* NOLINTBEGIN(readability-function-size): the parameters are cuBLAS's */
#define HEAD                                                                                       \
    const Handle *handle, unsigned a_op, unsigned b_op, int m, int n, int k, const void *alpha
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
    ElementType type = named_type();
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
static BlasError multiply_vector(const Handle *handle, unsigned operation, int m, int n,
                                 const void *alpha, PLAIN(a), PLAIN(x), const void *beta,
                                 PLAIN(y)) {
    if (x_leading < 0 || y_leading < 0) {
        context_refuse("the simulated GPU has no vectors with a negative step");
        return BLAS_NOT_SUPPORTED;
    }
    /* NOLINTNEXTLINE(readability-suspicious-call-argument): the vector comes first */
    return multiply(handle, 0, !operation, 1, operation ? n : m, operation ? m : n, alpha, x,
                    x_leading, a, a_leading, beta, y, y_leading);
}
/* NOLINTEND(readability-function-size) */

#define EACH_TYPE(name) "cublasS" name " cublasD" name " cublasH" name

/* Where a name ends in _v2, the plain one is of the first interface, with other arguments. */
const Call blas_calls[] = {
    CALL("cublasCreate", create),
    CALL("cublasDestroy", destroy, NEEDS_DEVICE),
    CALL("cublasSetStream", set_stream),
    CALL("cublasGetStream", get_stream),
    CALL("cublasSetMathMode", set_math_mode),
    CALL("cublasGetMathMode", get_math_mode),
    CALL("cublasSetPointerMode", set_pointer_mode),
    CALL("cublasGetPointerMode", get_pointer_mode),
    CALL("cublasSetWorkspace cublasSetAtomicsMode", check_handle),
    CALL("cublasGetVersion_v2", get_version, NEEDS_NOTHING),
    CALL("cublasGetStatusName cublasGetStatusString", status_name, NEEDS_NOTHING),
    CALL("cublasSetMatrix cublasGetMatrix", set_matrix),
    CALL("cublasSetVector cublasGetVector", set_vector),
    CALL("cublasSgemm_v2 cublasDgemm_v2 cublasHgemm", multiply),
    CALL(EACH_TYPE("gemmBatched"), multiply_batch),
    CALL(EACH_TYPE("gemmStridedBatched"), multiply_strided),
    CALL("cublasGemmEx cublasSgemmEx", multiply_mixed),
    CALL("cublasGemmBatchedEx", multiply_mixed_batch),
    CALL("cublasGemmStridedBatchedEx", multiply_mixed_strided),
    CALL("cublasSgemv_v2 cublasDgemv_v2", multiply_vector),
    {0},
};
