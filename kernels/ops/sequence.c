#include "graph/ops/sequence.h"
#include "kernels/launchers.h"

bool copy_stretch(Call *call, Array from, Array to, const Stretch *stretch) {
    Shape rows = {2, {stretch->rows, stretch->length}};
    CopyParams params = {{from, layout_of(&rows, (int64_t[MAX_RANK]){stretch->source_pitch, 1})},
                         stretch->source,
                         {to, layout_of(&rows, (int64_t[MAX_RANK]){stretch->target_pitch, 1})},
                         stretch->target,
                         shape_count(&rows)};
    return call_each(call, KERNEL_copy_strided, params.count, &params);
}

bool launch_sequence(Call *call, const Node *node) {
    SequenceForm form;
    if (!sequence_form(&call->inference, node, &form))
        return false;
    Array output = call_output(call, node, 0);
    LIST_EACH (stretch, form.stretches)
        if (!copy_stretch(call, call_input(call, node, stretch->position), output, stretch))
            return false;
    return true;
}
