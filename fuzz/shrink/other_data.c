#include "fuzz/shrink/other_data.h"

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
