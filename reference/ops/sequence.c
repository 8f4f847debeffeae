/* Sequences and optionals. */
#include "graph/ops/sequence.h"
#include "reference/ops.h"

void move_stretch(BallTensor *to, const BallTensor *from, const Stretch *stretch) {
    for (int64_t row = 0; stretch->length > 0 && row < stretch->rows; row++)
        for (int64_t i = 0; i < stretch->length; i++)
            ball_tensor_move(to, stretch->target + row * stretch->target_pitch + i, from,
                             stretch->source + row * stretch->source_pitch + i);
}

bool evaluate_sequence(Evaluation *evaluation, const Node *node) {
    SequenceForm form;
    if (!sequence_form(&evaluation->inference, node, &form))
        return false;
    BallTensor *output = evaluation_new_moved(evaluation, node, 0);
    LIST_EACH (stretch, form.stretches)
        move_stretch(output, evaluation_input(evaluation, node, stretch->position), stretch);
    return true;
}
