/* Group, instance and layer normalization. */
#pragma once

#include "graph/ops.h"

/* Any of the three as `groups` runs of `length` adjacent elements, each normalized alone. */
typedef struct {
    int64_t groups;
    int64_t length;
    int64_t channel_length; /* the elements of one channel within a group */
    float epsilon;
    Shape view; /* the input's elements in a shape that `scale` and `bias` broadcast to */
    Shape scale;
    Shape bias;
    Shape statistics; /* of LayerNormalization's Mean and InvStdDev */
} NormForm;

extern const AttributeSpec group_norm_attributes[];
extern const AttributeSpec instance_norm_attributes[];
extern const AttributeSpec layer_norm_attributes[];

/* Reads a node's operand shapes and attributes. Fails if they do not fit. */
bool norm_form(const Inference *inference, const Node *node, NormForm *form);

bool type_norm(Model *model, const Node *node, Status *status);
bool infer_norm(const Inference *inference, const Node *node);
