#include "graph/ops/loss.h"

static const Choice reductions[] = {{"mean"}, {"sum"}, {"none"}, {NULL}};

const AttributeSpec loss_attributes[] = {{"reduction", ATTRIBUTE_STRING, .choices = reductions},
                                         {"ignore_index", ATTRIBUTE_INT},
                                         {NULL}};

bool infer_loss(const Inference *inference, const Node *node) {
    if (!inference_expect_rank(inference, node, 0, 2, MAX_RANK))
        return false;
    const Shape *scores = inference_shape(inference, node, 0);
    Shape labels = shape_without_axis(scores, 1);
    return inference_expect_shape(inference, node, 1, labels) &&
           inference_expect_shape(inference, node, 2, (Shape){1, {scores->dims[1]}}) &&
           inference_set_shape(inference, node, 0,
                               node_choice(node, "reduction") == LOSS_EACH ? &labels
                                                                           : &(Shape){0}) &&
           inference_set_shape(inference, node, 1, scores);
}
