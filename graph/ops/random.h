/* Operators that draw at random. */
#pragma once

#include "graph/ops.h"
#include "graph/ops/modes.h"

/* `first` and `second` are a uniform law's low and high, or a normal one's mean and scale. */
typedef struct {
    DrawLaw law;
    float first;
    float second;
} Distribution;

Distribution distribution_of(const Node *node);

extern const AttributeSpec bernoulli_attributes[];
extern const AttributeSpec multinomial_attributes[];
extern const AttributeSpec normal_attributes[];
extern const AttributeSpec normal_like_attributes[];
extern const AttributeSpec uniform_attributes[];
extern const AttributeSpec uniform_like_attributes[];

/* The types that a random operator may give. */
DTypeSet drawn_dtypes(OpKind op, int opset);

bool type_random(Model *model, const Node *node, Status *status);
bool infer_random(const Inference *inference, const Node *node);
