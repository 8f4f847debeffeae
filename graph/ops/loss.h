/* NegativeLogLikelihoodLoss and SoftmaxCrossEntropyLoss. */
#pragma once

#include "graph/ops.h"
#include "graph/ops/modes.h"

extern const AttributeSpec loss_attributes[];

bool infer_loss(const Inference *inference, const Node *node);
