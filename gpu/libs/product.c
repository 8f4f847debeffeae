#include "gpu/libs/product.h"

#include <glib.h>
#include <string.h>

#include "gpu/check/memory.h"
#include "gpu/check/transfer.h"
#include "gpu/libs/monitor.h"
#include "gpu/ptx/lanes/reals.h"

typedef union {
    float real_32;
    double real_64;
    uint16_t bits_16;
    int8_t integer_8;
    int32_t integer_32;
} Element;

size_t element_bytes(ElementType type) {
    static const uint8_t bytes[] = {[REAL_32] = 4,   [REAL_64] = 8,    [REAL_16] = 2,
                                    [INTEGER_8] = 1, [INTEGER_32] = 4, [BRAIN_REAL_16] = 2};
    return type < sizeof bytes ? bytes[type] : 0;
}

double element_read(const void *address, ElementType type) {
    Element element = {.real_64 = 0};
    memcpy(&element, address, element_bytes(type));
    switch (type) {
    case REAL_32:
        return element.real_32;
    case REAL_16:
        return f16_widen(element.bits_16);
    case BRAIN_REAL_16:
        return bf16_widen(element.bits_16);
    case INTEGER_8:
        return element.integer_8;
    case INTEGER_32:
        return element.integer_32;
    default:
        return element.real_64;
    }
}

static void element_write(void *address, ElementType type, double value) {
    Element element = {.real_64 = value};
    if (type == REAL_32)
        element.real_32 = (float)value;
    if (type == REAL_16)
        element.bits_16 = (uint16_t)f16_narrow(float_to_odd(value));
    if (type == BRAIN_REAL_16)
        element.bits_16 = (uint16_t)bf16_narrow(float_to_odd(value));
    if (type == INTEGER_32)
        element.integer_32 = (int32_t)llrint(value);
    memcpy(address, &element, element_bytes(type));
}

static bool has_room(const Matrix *matrix, int rows, int columns) {
    return matrix->leading >= MAX(1, matrix->is_transposed ? columns : rows);
}

BlasError product_check(const Product *product) {
    int m = product->m;
    int n = product->n;
    int k = product->k;
    return m >= 0 && n >= 0 && k >= 0 && has_room(&product->a, m, k) &&
                   has_room(&product->b, k, n) && has_room(&product->c, m, n)
               ? BLAS_OK
               : BLAS_INVALID_VALUE;
}

/* The checker lets the host's own memory pass, which a GPU could not reach. */
bool product_may_use(const Work *work, const void *start, size_t bytes) {
    return (!monitor_checks() || transfer_use(work, start, bytes)) && region_holding(start, bytes);
}

static bool may_write(const Work *work, void *start, size_t bytes) {
    return (!monitor_checks() || transfer_write(work, start, bytes)) &&
           region_holding(start, bytes);
}

static char *stored_column(const Matrix *matrix, size_t column) {
    return matrix->start + column * (size_t)matrix->leading * element_bytes(matrix->type);
}

/* Reads op(matrix) into packed columns. */
static bool read_matrix(const Matrix *matrix, size_t rows, size_t columns, const Work *work,
                        double *values) {
    size_t bytes = element_bytes(matrix->type);
    bool is_transposed = matrix->is_transposed;
    size_t height = is_transposed ? columns : rows;
    for (size_t j = 0; j < (is_transposed ? rows : columns); j++) {
        const char *column = stored_column(matrix, j);
        if (!product_may_use(work, column, height * bytes))
            return false;
        for (size_t i = 0; i < height; i++)
            values[is_transposed ? i * rows + j : j * rows + i] =
                element_read(column + i * bytes, matrix->type);
    }
    return true;
}

static bool write_column(const Product *product, size_t j, const double *sums, const Work *work) {
    const Matrix *c = &product->c;
    size_t bytes = element_bytes(c->type);
    size_t m = (size_t)product->m;
    char *column = stored_column(c, j);
    bool reads = product->beta != 0;
    if ((reads && !product_may_use(work, column, m * bytes)) || !may_write(work, column, m * bytes))
        return false;
    for (size_t i = 0; i < m; i++) {
        double former = reads ? product->beta * element_read(column + i * bytes, c->type) : 0;
        element_write(column + i * bytes, c->type, product->alpha * sums[i] + former);
    }
    return true;
}

BlasError product_run(const Product *product, const Work *work) {
    size_t m = (size_t)product->m;
    size_t n = m ? (size_t)product->n : 0;
    size_t k = n && product->alpha != 0 ? (size_t)product->k : 0;
    double *a = g_try_new(double, (m + n) * k + m + 1);
    if (!a)
        return BLAS_EXECUTION_FAILED;
    double *b = a + m * k;
    double *sums = b + k * n;
    bool is_legal = k == 0 || (read_matrix(&product->a, m, k, work, a) &&
                               read_matrix(&product->b, k, n, work, b));
    for (size_t j = 0; is_legal && j < n; j++) {
        memset(sums, 0, m * sizeof *sums);
        for (size_t p = 0; p < k; p++) {
            double factor = b[j * k + p];
            for (size_t i = 0; i < m; i++)
                sums[i] += a[p * m + i] * factor;
        }
        is_legal = write_column(product, j, sums, work);
    }
    g_free(a);
    return is_legal ? BLAS_OK : BLAS_EXECUTION_FAILED;
}
