#include "props/judge/recorded.h"

#include "graph/check/model_check.h"
#include "graph/names.h"
#include "props/judge/deep.h"

static NameMap name_values(const Model *model, Arena *arena) {
    NameMap names = name_map_new(arena, model->values.count + model->graph.outputs.count);
    LIST_EACH (id, model->graph.outputs)
        name_map_add(&names, model_value(model, *id)->name, *id);
    LIST_EACH (node, model->graph.nodes)
        LIST_EACH (id, node->outputs)
            if (*id != NO_VALUE)
                name_map_add(&names, model_value(model, *id)->name, *id);
    return names;
}

/* An output that is an input or a constant was seen from the start, and must be recorded too. */
static bool observe(const Observation *observation, const NamedTensors *runs, Arena *arena,
                    size_t *intermediates, Status *status) {
    const Model *model = &observation->subject->model;
    NameMap names = name_values(model, arena);
    for (size_t run = 0; run < case_run_count(observation->subject); run++) {
        if (runs[run].count == 0 || runs[run].count != runs[0].count)
            return FAIL(status, STATUS_INVALID,
                        "--outputs: run %zu holds %zu arrays, and the first %zu", run,
                        runs[run].count, runs[0].count);
        LIST_EACH (named, runs[run]) {
            ValueId id = name_map_find(&names, named->name);
            if (id == NO_VALUE)
                return FAIL(status, STATUS_INVALID, "%s: no node of the model gives \"%s\"",
                            named->file, named->name);
            observation->seen[run][id] = named->tensor;
            *intermediates += !value_ids_contain(&model->graph.outputs, id);
        }
    }
    return true;
}

/* NULL unless every output was seen. */
static TensorList *whole_outputs(const Observation *observation, Arena *arena) {
    const Case *subject = observation->subject;
    TensorList *outputs = ARENA_NEW(arena, TensorList, case_run_count(subject));
    LIST_EACH (id, subject->model.graph.outputs) {
        if (!observation_has(observation, *id))
            return NULL;
        for (size_t run = 0; run < case_run_count(subject); run++)
            LIST_PUSH(arena, outputs[run], observation->seen[run][*id]);
    }
    return outputs;
}

/* Returns the exact runs, if that is all that a large case gets from end to end. */
static Scatter *judge_whole(const Case *subject, TensorList *outputs, Precision precision,
                            const Progress *progress, Arena *arena, Judgement *judgement) {
    if (!case_is_large(subject)) {
        judge_outputs(subject, outputs, (ReferenceOptions){precision}, arena, judgement);
        return NULL;
    }
    Status status;
    Scatter *scatters = scatters_start(subject, precision, progress, arena, &status);
    if (!scatters)
        judgement_set_failure(judgement, &status);
    judgement->actual = outputs;
    return scatters;
}

void judge_recording(const Case *subject, const NamedTensors *runs, Precision precision,
                     const Progress *progress, Arena *arena, Judgement *judgement) {
    Runner no_target = {.progress = progress};
    Piecewise piecewise = piecewise_start(subject, &no_target, precision, arena);
    size_t intermediates = 0;
    Status status;
    *judgement = (Judgement){VERDICT_UNDECIDED,
                             .message = "no node can be decided from the recorded values"};
    if (!observe(&piecewise.observation, runs, arena, &intermediates, &status)) {
        judgement_set_failure(judgement, &status);
        return;
    }
    Model model = subject->model;
    TensorList *outputs =
        model.has_foreign_ops ? NULL : whole_outputs(&piecewise.observation, arena);
    Scatter *scatters =
        outputs ? judge_whole(subject, outputs, precision, progress, arena, judgement) : NULL;
    if (model.has_foreign_ops && !model_check(&model, &status))
        judgement_set_failure(judgement, &status);
    if (judgement->verdict == VERDICT_INVALID)
        return;
    bool is_loose = outputs && judgement_is_loose(judgement) && model.graph.nodes.count > 1;
    bool has_pieces = !outputs || intermediates > 0;
    /* A node's own failure says more than the outputs'. */
    if (has_pieces && !judge_nodes(&piecewise, (NodeRange){0, model.graph.nodes.count}, judgement))
        judgement->pieces = piecewise.counts;
    if (verdict_is_finding(judgement->verdict))
        return;
    if (has_pieces)
        piecewise_conclude(&piecewise, judgement);
    if (!scatters && is_loose)
        scatters = scatters_start(subject, precision, progress, arena, &status);
    if (scatters)
        judge_by_scatter(scatters, has_pieces ? &piecewise : NULL, judgement);
}
