#include "graph/case.h"
#include "graph/ops.h"

const char *const profile_lane_names[FIRST_RUN_LANE] = {"min", "opt", "max"};

Phrase lane_text(size_t lane) {
    if (lane >= FIRST_RUN_LANE)
        return phrase("run %zu", lane - FIRST_RUN_LANE);
    return phrase("the profile's %s", profile_lane_names[lane]);
}

bool case_infer(const Case *subject, size_t lane, Arena *arena, Inference *inference,
                Status *status) {
    *inference = inference_start(&subject->model, &subject->lanes.items[lane], arena, status);
    return infer_graph(inference, &subject->model.graph);
}

bool case_feeds_beyond(const Case *subject, double limit) {
    for (size_t run = 0; run < case_run_count(subject); run++)
        LIST_EACH (input, *case_run(subject, run))
            if (tensor_holds_beyond(input, limit))
                return true;
    return false;
}

int64_t case_input_elements(const Case *subject) {
    int64_t most = 0;
    for (size_t run = 0; run < case_run_count(subject); run++) {
        int64_t total = 0;
        LIST_EACH (input, *case_run(subject, run))
            total += tensor_count(input);
        most = total > most ? total : most;
    }
    return most;
}

bool case_draws(const Case *subject) {
    return graph_has(&subject->model.graph, TRAIT_RANDOM);
}
