#include "props/deviation.h"

#include <math.h>

#include "reference/format.h"

double tensor_deviation(const Tensor *first, const Tensor *second, Precision precision) {
    if (tensor_identical(first, second))
        return 0;
    if (!dtype_is_float(first->dtype) || first->dtype != second->dtype ||
        !shape_equal(&first->shape, &second->shape))
        return INFINITY;
    double squares = 0;
    double widest = 0;
    int64_t count = tensor_count(first);
    for (int64_t i = 0; i < count; i++) {
        double one = tensor_real(first, i);
        double other = tensor_real(second, i);
        if (isfinite(one) && isfinite(other)) {
            squares += other * other;
            widest = fmax(widest, fabs(one - other));
        } else if (one != other && !(isnan(one) && isnan(other))) {
            return INFINITY;
        }
    }
    return widest == 0 ? 0
                       : widest / sqrt(squares / (double)count) /
                             format_of(first->dtype, precision)->tight_share;
}

double outputs_deviation(const TensorList *first, const TensorList *second, size_t runs,
                         Precision precision) {
    double greatest = 0;
    for (size_t run = 0; run < runs; run++)
        for (size_t i = 0; i < first[run].count; i++)
            greatest = fmax(
                greatest, tensor_deviation(&first[run].items[i], &second[run].items[i], precision));
    return greatest;
}

double tensor_difference(const Tensor *first, const Tensor *second) {
    if (!shape_equal(&first->shape, &second->shape))
        return INFINITY;
    double squares = 0;
    double differences = 0;
    for (int64_t i = tensor_count(first); i-- > 0;) {
        double one = tensor_real(first, i);
        double other = tensor_real(second, i);
        if (isfinite(one) && isfinite(other)) {
            squares += other * other;
            differences += (one - other) * (one - other);
        } else if (one != other && !(isnan(one) && isnan(other))) {
            return INFINITY;
        }
    }
    return differences == 0 ? 0 : sqrt(differences / squares);
}
