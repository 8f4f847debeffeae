#include "fuzz/shrink/other_data.h"

#include <float.h>
#include <math.h>

#include "fuzz/shrink/passes/passes.h"
#include "graph/feed/feed.h"

void case_use_ordinary_data(Case *candidate, Arena *arena) {
    uint64_t seed = 0;
    for (size_t run = 0; run < case_run_count(candidate); run++)
        LIST_EACH (input, *case_run(candidate, run))
            if (dtype_is_float(input->dtype))
                *input = tensor_random(arena, input->dtype, &input->shape, -1, 1, seed++);
}

void case_scale_data(Case *candidate, double factor, Arena *arena) {
    const bool *shape_values = model_shape_values(&candidate->model, arena);
    for (size_t run = 0; run < case_run_count(candidate); run++) {
        for (size_t i = 0; i < candidate->model.graph.inputs.count; i++) {
            Tensor *input = &case_run(candidate, run)->items[i];
            if (!dtype_is_float(input->dtype) ||
                shape_values[candidate->model.graph.inputs.items[i]])
                continue;
            *input = tensor_copy(arena, input);
            for (int64_t element = 0; element < tensor_count(input); element++)
                tensor_set_real(input, element, factor * tensor_real(input, element));
        }
    }
}

void case_make_finite(Case *candidate, double size, Arena *arena) {
    Sources sources = case_sources(candidate, arena);
    LIST_EACH (source, sources) {
        for (size_t lane = 0; lane < source_lanes(candidate, source); lane++) {
            Tensor *tensor = source_tensor(candidate, source, lane);
            if (!tensor->data || !tensor_holds_beyond(tensor, DBL_MAX))
                continue;
            *tensor = tensor_copy(arena, tensor);
            for (int64_t i = 0; i < tensor_count(tensor); i++)
                if (!isfinite(tensor_real(tensor, i)))
                    tensor_set_real(tensor, i, tensor_real(tensor, i) < 0 ? -size : size);
        }
    }
}

void case_fill_empty(Case *candidate, Arena *arena) {
    const bool *shape_values = model_shape_values(&candidate->model, arena);
    Sources sources = case_sources(candidate, arena);
    LIST_EACH (source, sources) {
        for (size_t lane = 0; !shape_values[source->id] && lane < source_lanes(candidate, source);
             lane++) {
            Tensor *tensor = source_tensor(candidate, source, lane);
            if (tensor_count(tensor) > 0)
                continue;
            for (int axis = 0; axis < tensor->shape.rank; axis++)
                tensor->shape.dims[axis] += tensor->shape.dims[axis] == 0;
            if (source->constant || lane >= FIRST_RUN_LANE)
                *tensor = tensor_random(arena, tensor->dtype, &tensor->shape, 1, 2, lane);
        }
    }
}
