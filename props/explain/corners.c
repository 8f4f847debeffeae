#include "props/explain/corners.h"

#include <math.h>

static Corner first_of(Corner one, Corner other) {
    return one == CORNER_NONE || (other != CORNER_NONE && other < one) ? other : one;
}

static Corner tensor_corner(const Tensor *tensor) {
    const double largest_real = 1e5;
    const double largest_integer = 0x1p24;
    if (tensor->shape.parts || !tensor->data)
        return CORNER_NONE;
    Corner corner = tensor_count(tensor) == 0 ? CORNER_EMPTY : CORNER_NONE;
    double largest = dtype_is_float(tensor->dtype) ? largest_real : largest_integer;
    for (int64_t i = 0; i < tensor_count(tensor); i++) {
        double value = tensor_real(tensor, i);
        corner = first_of(corner, !isfinite(value)               ? CORNER_NOT_FINITE
                                  : value == 0 && signbit(value) ? CORNER_NEGATIVE_ZERO
                                  : fabs(value) > largest        ? CORNER_HUGE
                                                                 : CORNER_NONE);
    }
    return corner;
}

Corner case_corner(const Case *subject, const Judgement *failure, Arena *arena) {
    const Model *model = &subject->model;
    const bool *shape_values = model_shape_values(model, arena);
    Corner corner = CORNER_NONE;
    for (ValueId id = 0; id < (ValueId)model->values.count; id++)
        if (model_value(model, id)->initializer && !shape_values[id])
            corner = first_of(corner, tensor_corner(model_value(model, id)->initializer));
    for (size_t run = 0; run < case_run_count(subject); run++) {
        for (size_t i = 0; i < model->graph.inputs.count; i++)
            if (!shape_values[model->graph.inputs.items[i]])
                corner = first_of(corner, tensor_corner(&case_run(subject, run)->items[i]));
        for (size_t i = 0; failure->expected && i < failure->expected[run].count; i++)
            if (tensor_corner(&failure->expected[run].items[i]) == CORNER_EMPTY)
                corner = CORNER_EMPTY;
    }
    return corner;
}

const char *corner_name(Corner corner) {
    static const char *const names[CORNER_COUNT] = {"", "an empty tensor", "NaN or infinity", "-0",
                                                    "huge values"};
    return names[corner];
}
