/* cuBLASLt's product, with a bias and an activation after it. */
#include <glib.h>
#include <math.h>
#include <string.h>

#include "base/arena.h"
#include "gpu/libs/blas/handle.h"
#include "gpu/libs/calls/calls.h"
#include "gpu/libs/objects.h"
#include "gpu/libs/queues.h"

/* The attributes that are simulated, as cublasLt.h numbers them. */
enum { TYPE, ORDER, ROWS, COLUMNS, LEADING, BATCH_COUNT, BATCH_STRIDE };
enum {
    COMPUTE_TYPE,
    SCALAR_TYPE,
    POINTER_MODE,
    A_OPERATION,
    B_OPERATION,
    EPILOGUE = 7,
    BIAS,
    PROCESSORS = 15,
    FAST_SUMS = 25
};
enum { ROW_ORDER = 1, PLAIN = 1, RELU = 2, ADDS_BIAS = 4, GELU = 32 };

typedef struct {
    int64_t values[FAST_SUMS + 1];
} Attributes;

_Static_assert(sizeof(Attributes) <= OBJECT_BYTES, "it is an object");

typedef struct {
    uint64_t algorithm[8];
    size_t workspace_bytes;
    BlasError state;
    float waves;
    int reserved[4];
} Heuristic;

static BlasError create_layout(Attributes **layout, ElementType type, int64_t rows, int64_t columns,
                               int64_t leading) {
    *layout = object_new();
    **layout = (Attributes){{type, 0, rows, columns, leading, 1}};
    return BLAS_OK;
}

static BlasError create_operation(Attributes **operation, unsigned compute, ElementType scalar) {
    *operation = object_new();
    **operation = (Attributes){{compute, scalar, [EPILOGUE] = PLAIN}};
    return BLAS_OK;
}

static BlasError destroy(void *object) {
    return object_free(object) ? BLAS_OK : BLAS_INVALID_VALUE;
}

static BlasError set_attribute(Attributes *object, unsigned name, const void *value, size_t bytes) {
    if (!object_exists(object) || !value || bytes == 0 || bytes > sizeof *object->values)
        return BLAS_INVALID_VALUE;
    object->values[name] = 0;
    memcpy(&object->values[name], value, bytes);
    return BLAS_OK;
}

static BlasError set_layout(Attributes *layout, unsigned name, const void *value, size_t bytes) {
    return name <= BATCH_STRIDE ? set_attribute(layout, name, value, bytes)
                                : blas_refuse("the simulated GPU does not have this attribute");
}

static BlasError set_operation(Attributes *operation, unsigned name, const void *value,
                               size_t bytes) {
    return name <= B_OPERATION || name == EPILOGUE || name == BIAS || name == PROCESSORS ||
                   name == FAST_SUMS
               ? set_attribute(operation, name, value, bytes)
               : blas_refuse("the simulated GPU does not have this attribute");
}

/* Matrix number `index` of a batch. Its rows and columns are those after the operation. */
static Matrix matrix_of(const Attributes *layout, const void *start, int64_t operation,
                        int64_t index, int extents[2]) {
    const int64_t *values = layout->values;
    ElementType type = (ElementType)values[TYPE];
    extents[operation != 0] = (int)values[ROWS];
    extents[operation == 0] = (int)values[COLUMNS];
    return (Matrix){(char *)start + index * values[BATCH_STRIDE] * (int64_t)element_bytes(type),
                    type, (int)values[LEADING], (operation != 0) != (values[ORDER] == ROW_ORDER)};
}

static BlasError finish(const Product *product, const Attributes *operation, const Work *work) {
    size_t m = (size_t)product->m;
    size_t n = (size_t)product->n;
    int64_t epilogue = operation->values[EPILOGUE];
    Matrix biases = {.type = product->d.type, .leading = product->m};
    memcpy(&biases.start, &operation->values[BIAS], sizeof biases.start);
    double *result = product_compute(product, work);
    double *bias = g_new0(double, m);
    bool is_sound = result && (!(epilogue & ADDS_BIAS) || matrix_read(&biases, m, 1, work, bias));
    for (size_t i = 0; is_sound && i < m * n; i++) {
        double x = result[i] + bias[i % m];
        result[i] = epilogue & RELU ? fmax(x, 0)
                    : epilogue & GELU
                        ? x / 2 * (1 + tanh(sqrt(2 / M_PI) * (x + 0.044715 * x * x * x)))
                        : x;
    }
    is_sound = is_sound && matrix_write(&product->d, m, n, work, result);
    g_free(bias);
    g_free(result);
    return is_sound ? BLAS_OK : BLAS_EXECUTION_FAILED;
}

static BlasError check_objects(const Attributes *operation, const Attributes *const layouts[4]) {
    if (!object_exists(operation))
        return BLAS_INVALID_VALUE;
    for (size_t i = 0; i < 4; i++) {
        if (!object_exists(layouts[i]))
            return BLAS_INVALID_VALUE;
        if (!element_bytes((ElementType)layouts[i]->values[TYPE]) ||
            layouts[i]->values[ORDER] > ROW_ORDER)
            return blas_refuse("the simulated GPU has no product of these types and orders");
    }
    return operation->values[EPILOGUE] & ~(PLAIN | RELU | ADDS_BIAS | GELU) ||
                   operation->values[POINTER_MODE] > 1 ||
                   !element_bytes((ElementType)operation->values[SCALAR_TYPE])
               ? blas_refuse("the simulated GPU has no product with this epilogue or scaling")
               : BLAS_OK;
}

/* NOLINTBEGIN(readability-function-size): the parameters are cuBLASLt's */
#define LAID_OUT(x) const void *x, const Attributes *x##_layout

static BlasError multiply(const void *handle, const Attributes *operation, const void *alpha,
                          LAID_OUT(a), LAID_OUT(b), const void *beta, LAID_OUT(c), LAID_OUT(d),
                          const void *algorithm, void *workspace, size_t workspace_bytes,
                          const void *stream) {
    (void)algorithm;
    (void)workspace;
    (void)workspace_bytes;
    BlasError error = object_exists(handle)
                          ? check_objects(operation, (const Attributes *[]){a_layout, b_layout,
                                                                            c_layout, d_layout})
                          : BLAS_NOT_INITIALIZED;
    if (error)
        return error;
    Work work;
    Product product;
    Handle scalars = {.pointer_mode = (int)operation->values[POINTER_MODE]};
    ElementType scalar_type = (ElementType)operation->values[SCALAR_TYPE];
    if (!stream_start_stand_in(stream, &work) ||
        !blas_read_scalar(&scalars, &work, alpha, scalar_type, &product.alpha) ||
        !blas_read_scalar(&scalars, &work, beta, scalar_type, &product.beta))
        return BLAS_INVALID_VALUE;
    for (int64_t index = 0; !error && index < d_layout->values[BATCH_COUNT]; index++) {
        int extents[4][2];
        product.a = matrix_of(a_layout, a, operation->values[A_OPERATION], index, extents[0]);
        product.b = matrix_of(b_layout, b, operation->values[B_OPERATION], index, extents[1]);
        product.c = matrix_of(c_layout, c, 0, index, extents[2]);
        product.d = matrix_of(d_layout, d, 0, index, extents[3]);
        int m = product.m = extents[3][0];
        int n = product.n = extents[3][1];
        int k = product.k = extents[0][1];
        bool fits =
            memcmp(extents, (int[4][2]){{m, k}, {k, n}, {m, n}, {m, n}}, sizeof extents) == 0;
        error = !fits || product_check(&product) ? BLAS_INVALID_VALUE
                                                 : finish(&product, operation, &work);
    }
    return error;
}

/* There is one algorithm. */
static BlasError choose(const void *handle, const Attributes *operation, const Attributes *a,
                        const Attributes *b, const Attributes *c, const Attributes *d,
                        const void *preference, int wanted, Heuristic *choices, int *count) {
    BlasError error = object_exists(handle) && object_exists(preference) && wanted > 0
                          ? check_objects(operation, (const Attributes *[]){a, b, c, d})
                          : BLAS_INVALID_VALUE;
    *count = !error;
    if (!error)
        *choices = (Heuristic){.waves = 1};
    return error;
}
/* NOLINTEND(readability-function-size) */

const Call blas_light_calls[] = {
    CALL("cublasLtMatrixLayoutCreate", create_layout),
    CALL("cublasLtMatmulDescCreate", create_operation),
    CALL("cublasLtMatrixLayoutDestroy cublasLtMatmulDescDestroy cublasLtMatmulPreferenceDestroy",
         destroy, NEEDS_DEVICE),
    CALL("cublasLtMatrixLayoutSetAttribute", set_layout),
    CALL("cublasLtMatmulDescSetAttribute", set_operation),
    CALL("cublasLtMatmulAlgoGetHeuristic", choose),
    CALL("cublasLtMatmul", multiply),
    {0},
};
