#include "props/judge/reruns.h"

#include <math.h>

#include "graph/ops.h"

size_t reruns_needed(const Trial *trial, const Runner *runner) {
    const int64_t least_shared = 4096;
    const double for_others = 8;
    const double most_elements = 1e9;
    const Model *model = &trial->subject->model;
    if (runner->traits->threads < 2 || case_draws(trial->subject))
        return 0;
    int64_t largest = 0;
    for (size_t run = 0; run < case_run_count(trial->subject); run++) {
        for (ValueId id = 0; id < (ValueId)model->values.count; id++) {
            const BallTensor *value = evaluation_value(&trial->runs[run], id);
            if (value && shape_count(&value->shape) > largest)
                largest = shape_count(&value->shape);
        }
    }
    if (largest < least_shared)
        return 0;
    double reruns = fmin(graph_has(&model->graph, TRAIT_SCATTERS) ? MOST_RERUNS : for_others,
                         most_elements / (double)largest / (double)case_run_count(trial->subject));
    int most = runner->options.most_reruns;
    return (size_t)(most > 0 ? fmin(reruns, most) : reruns);
}
