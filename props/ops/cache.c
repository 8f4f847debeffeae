/* A cache keeps its past: an old entry that nothing replaces comes back where it was. */
#include "graph/ops.h"
#include "props/checks.h"

enum { MOST_PRESENTS = 3 };

/* By output: the input that it continues. */
static const char *const pasts[OP_COUNT][MOST_PRESENTS] = {
    [OP_TENSOR_SCATTER] = {"past_cache"},
    [OP_ATTENTION] = {NULL, "past_key", "past_value"},
    [OP_MULTI_HEAD_ATTENTION] = {NULL, "past_key", "past_value"},
    [OP_GROUPED_ATTENTION] = {NULL, "past_key", "past_value"},
    [OP_PROJECTED_ATTENTION] = {NULL, "past"},
};

bool past_is_kept(const Trial *trial, const SeenValue *seen, Breach *breach) {
    const Node *node = seen->producer;
    const char *name =
        node && seen->position < MOST_PRESENTS ? pasts[node->op][seen->position] : NULL;
    const BallTensor *past =
        name ? evaluation_input(seen->evaluation, node, op_operand_named(node->op, name)) : NULL;
    if (!past || !value_ids_contain(&trial->subject->model.graph.inputs,
                                    node_input(node, op_operand_named(node->op, name))))
        return true;
    Walk walk = {.shape = past->shape};
    shape_strides(&seen->actual.shape, walk.strides[0]);
    for (int64_t i = 0, count = shape_count(&past->shape); i < count; i++, walk_next(&walk)) {
        int64_t at = walk.offset[0];
        if (seen->expected->balls[at].value == past->balls[i].value &&
            !ball_tensor_holds(seen->expected, &seen->actual, at))
            return BREACH(breach, "%s, though %s has %s there", actual_text(seen, at).text, name,
                          expected_text(seen, at).text);
    }
    return true;
}
