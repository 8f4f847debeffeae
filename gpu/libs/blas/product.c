#include "gpu/libs/blas/product.h"

#include <glib.h>

bool matrix_has_room(const Matrix *matrix, int rows, int columns) {
    return rows >= 0 && columns >= 0 &&
           matrix->leading >= MAX(1, matrix->is_transposed ? columns : rows);
}

static char *stored_column(const Matrix *matrix, size_t column) {
    return matrix->start + column * (size_t)matrix->leading * element_bytes(matrix->type);
}

bool matrix_read(const Matrix *matrix, size_t rows, size_t columns, const Work *work,
                 double *values) {
    size_t bytes = element_bytes(matrix->type);
    bool is_transposed = matrix->is_transposed;
    size_t height = is_transposed ? columns : rows;
    for (size_t j = 0; height > 0 && j < (is_transposed ? rows : columns); j++) {
        const char *column = stored_column(matrix, j);
        if (!elements_may_use(work, column, height * bytes))
            return false;
        for (size_t i = 0; i < height; i++)
            values[is_transposed ? i * rows + j : j * rows + i] =
                element_read(column + i * bytes, matrix->type);
    }
    return true;
}

bool matrix_write(const Matrix *matrix, size_t rows, size_t columns, const Work *work,
                  const double *values) {
    size_t bytes = element_bytes(matrix->type);
    bool is_transposed = matrix->is_transposed;
    size_t height = is_transposed ? columns : rows;
    for (size_t j = 0; height > 0 && j < (is_transposed ? rows : columns); j++) {
        char *column = stored_column(matrix, j);
        if (!elements_may_write(work, column, height * bytes))
            return false;
        for (size_t i = 0; i < height; i++)
            element_write(column + i * bytes, matrix->type,
                          values[is_transposed ? i * rows + j : j * rows + i]);
    }
    return true;
}

BlasError product_check(const Product *product) {
    int m = product->m;
    int n = product->n;
    int k = product->k;
    return matrix_has_room(&product->a, m, k) && matrix_has_room(&product->b, k, n) &&
                   matrix_has_room(&product->c, m, n) && matrix_has_room(&product->d, m, n)
               ? BLAS_OK
               : BLAS_INVALID_VALUE;
}

double *product_compute(const Product *product, const Work *work) {
    size_t m = (size_t)product->m;
    size_t n = m ? (size_t)product->n : 0;
    size_t k = n && product->alpha != 0 ? (size_t)product->k : 0;
    double *sums = g_try_new0(double, 2 * m * n + (m + n) * k + 1);
    if (!sums)
        return NULL;
    double *c = sums + m * n;
    double *a = c + m * n;
    double *b = a + m * k;
    if (!matrix_read(&product->a, m, k, work, a) || !matrix_read(&product->b, k, n, work, b) ||
        (product->beta != 0 && !matrix_read(&product->c, m, n, work, c))) {
        g_free(sums);
        return NULL;
    }
    for (size_t j = 0; j < n; j++)
        for (size_t p = 0; p < k; p++)
            for (size_t i = 0; i < m; i++)
                sums[j * m + i] += a[p * m + i] * b[j * k + p];
    for (size_t i = 0; i < m * n; i++)
        sums[i] = product->alpha * sums[i] + product->beta * c[i];
    return sums;
}

BlasError product_run(const Product *product, const Work *work) {
    double *result = product_compute(product, work);
    bool is_written =
        result && matrix_write(&product->d, (size_t)product->m, (size_t)product->n, work, result);
    g_free(result);
    return is_written ? BLAS_OK : BLAS_EXECUTION_FAILED;
}
