#include "props/deviation.h"

#include <math.h>

#include "reference/format.h"

/* Of the elements that are finite in both. */
typedef struct {
    double squares;     /* of the second's values */
    double gap_squares; /* of the differences */
    double widest_gap;
} Gaps;

/* Returns false if the shapes differ, or an element that is not finite does. */
static bool measure_gaps(const Tensor *first, const Tensor *second, Gaps *gaps) {
    *gaps = (Gaps){0};
    if (!shape_equal(&first->shape, &second->shape))
        return false;
    for (int64_t i = 0, count = tensor_count(first); i < count; i++) {
        double one = tensor_real(first, i);
        double other = tensor_real(second, i);
        if (isfinite(one) && isfinite(other)) {
            gaps->squares += other * other;
            gaps->gap_squares += (one - other) * (one - other);
            gaps->widest_gap = fmax(gaps->widest_gap, fabs(one - other));
        } else if (one != other && !(isnan(one) && isnan(other))) {
            return false;
        }
    }
    return true;
}

double tensor_deviation(const Tensor *first, const Tensor *second, Precision precision) {
    if (tensor_identical(first, second))
        return 0;
    Gaps gaps;
    if (!dtype_is_float(first->dtype) || first->dtype != second->dtype ||
        !measure_gaps(first, second, &gaps))
        return INFINITY;
    return gaps.widest_gap == 0
               ? 0
               : gaps.widest_gap / sqrt(gaps.squares / (double)tensor_count(first)) /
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
    Gaps gaps;
    if (!measure_gaps(first, second, &gaps))
        return INFINITY;
    return gaps.gap_squares == 0 ? 0 : sqrt(gaps.gap_squares / gaps.squares);
}
