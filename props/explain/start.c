/* Where an error starts: what follows that node only shows it. */
#include <math.h>

#include "graph/edit/cut.h"
#include "graph/ops.h"
#include "props/explain/explain.h"

/* A zero of the wrong sign is within any radius, and a later division makes much of it. Returns
 * the words for it, or NULL. */
static const char *lost_sign(const Piece *piece, Precision precision, Arena *arena) {
    Status ignored;
    const Evaluation *runs =
        reference_runs(&piece->subject, (ReferenceOptions){precision}, arena, &ignored);
    for (size_t run = 0; runs && run < case_run_count(&piece->subject); run++) {
        for (size_t i = 0; i < piece->seen[run].count; i++) {
            const Tensor *actual = &piece->seen[run].items[i];
            const BallTensor *right =
                evaluation_value(&runs[run], piece->subject.model.graph.outputs.items[i]);
            for (int64_t k = 0; !right->integers && k < tensor_count(actual); k++) {
                Ball ball = right->balls[k];
                double value = tensor_real(actual, k);
                if (ball.value == 0 && value == 0 && !ball_sign_is_open(ball) &&
                    !signbit(value) != !signbit(ball.value))
                    return signbit(value) ? "-0 for 0" : "0 for -0";
            }
        }
    }
    return NULL;
}

ErrorStart find_start(const Case *subject, const Judgement *failure, const Runner *runner,
                      Arena *arena) {
    const Model *model = &subject->model;
    Case exposed = case_expose(subject, arena);
    TensorList *outputs;
    Status ignored;
    ErrorStart start = {0};
    if (!runner_run(runner, &exposed, arena, &outputs, &ignored))
        return start;
    Observation observation = observation_start(subject, arena);
    observation_add(&observation, &exposed.model.graph.outputs, outputs);
    for (size_t index = 0; index < model->graph.nodes.count; index++) {
        const Node *node = &model->graph.nodes.items[index];
        Piece piece;
        Judgement own;
        if (op_has(node->op, TRAIT_LITERAL))
            continue;
        if (!case_cut(&observation, (NodeIndices){&index, 1}, arena, &piece, &ignored))
            return (ErrorStart){0};
        judge_outputs(&piece.subject, piece.seen, (ReferenceOptions){failure->precision}, arena,
                      &own);
        Phrase label = node_label(model, node);
        if (verdict_is_finding(own.verdict))
            return (ErrorStart){phrase("starts in %s", label.text), node->op};
        const char *sign =
            own.verdict == VERDICT_PASS ? lost_sign(&piece, failure->precision, arena) : NULL;
        if (sign && !*start.text.text)
            start = (ErrorStart){phrase("starts in %s, which gives %s", label.text, sign), node->op,
                                 true};
    }
    return start;
}
