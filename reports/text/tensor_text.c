#include "reports/text/tensor_text.h"

#include <inttypes.h>
#include <math.h>

#include "reports/text/result.h"

enum { MOST_LISTED = 12 };

/* `least` and `greatest` are elements, or -1 if none is finite. */
typedef struct {
    int64_t least;
    int64_t greatest;
    int64_t not_finite;
} Range;

static Range range_of(const Tensor *tensor) {
    Range range = {-1, -1, 0};
    for (int64_t i = 0; i < tensor_count(tensor); i++) {
        double value = tensor_real(tensor, i);
        range.not_finite += !isfinite(value);
        if (isfinite(value) && (range.least < 0 || value < tensor_real(tensor, range.least)))
            range.least = i;
        if (isfinite(value) && (range.greatest < 0 || value > tensor_real(tensor, range.greatest)))
            range.greatest = i;
    }
    return range;
}

void tensor_print_values(FILE *stream, const Tensor *tensor) {
    if (!tensor->data) {
        fputs("...", stream);
    } else if (tensor_count(tensor) <= MOST_LISTED) {
        fputs(tensor->shape.rank > 0 ? "[" : "", stream);
        for (int64_t i = 0; i < tensor_count(tensor); i++)
            fprintf(stream, "%s%s", i > 0 ? "," : "", tensor_element_text(tensor, i).text);
        fputs(tensor->shape.rank > 0 ? "]" : "", stream);
    } else {
        Range range = range_of(tensor);
        if (range.least >= 0)
            fprintf(stream, "%s to %s", tensor_element_text(tensor, range.least).text,
                    tensor_element_text(tensor, range.greatest).text);
        if (range.not_finite > 0)
            fprintf(stream, "%s%" PRId64 " NaN or infinite", range.least >= 0 ? ", and " : "",
                    range.not_finite);
    }
}

void tensor_print(FILE *stream, const char *name, const Tensor *tensor) {
    print_clean(stream, "%s: %s = ", name, tensor_type_text(tensor).text);
    tensor_print_values(stream, tensor);
    fputc('\n', stream);
}

json_t *shape_json(const Shape *shape) {
    json_t *extents = json_array();
    for (int axis = 0; axis < shape->rank; axis++)
        json_array_append_new(extents, json_integer(shape->dims[axis]));
    return extents;
}

json_t *tensor_json(const char *name, const Tensor *tensor) {
    Range range = range_of(tensor);
    return json_pack("{s:o, s:s, s:o, s:o?, s:o?, s:I}", "name", json_text(name), "dtype",
                     dtype_name(tensor->dtype), "shape", shape_json(&tensor->shape), "min",
                     range.least < 0 ? NULL : json_real(tensor_real(tensor, range.least)), "max",
                     range.least < 0 ? NULL : json_real(tensor_real(tensor, range.greatest)),
                     "not_finite", (json_int_t)range.not_finite);
}
