#include "fuzz/shrink/passes/passes.h"

const Evaluation *known_lane(Knowledge *knowledge, size_t lane) {
    const Case *subject = knowledge->subject;
    if (!knowledge->lanes)
        knowledge->lanes = ARENA_NEW(knowledge->arena, Evaluation, subject->lanes.count);
    Evaluation *evaluation = &knowledge->lanes[lane];
    if (evaluation->inference.facts)
        return evaluation;
    /* Whatever a failure leaves out stays unknown, and the passes look for that. */
    if (lane < FIRST_RUN_LANE)
        case_infer(subject, lane, knowledge->arena, &evaluation->inference, &knowledge->status);
    else
        reference_evaluate(&subject->model, &subject->lanes.items[lane],
                           (ReferenceOptions){.untaken_branches = true}, knowledge->arena,
                           evaluation, &knowledge->status);
    return evaluation;
}

bool known_as_shape_value(Knowledge *knowledge, ValueId id) {
    if (!knowledge->shape_values)
        knowledge->shape_values = model_shape_values(&knowledge->subject->model, knowledge->arena);
    return knowledge->shape_values[id];
}
