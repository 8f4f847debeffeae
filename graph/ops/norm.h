/* Normalizations and Dropout. */
#pragma once

#include "graph/ops/reduce.h"

/* Group, instance, layer or RMS normalization as `groups` runs of `length` adjacent elements, each
 * normalized alone. */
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

typedef struct {
    Lines channels; /* each position along the lines has its own parameters */
    float epsilon;
    float momentum;
    bool training;
} BatchNormForm;

typedef struct {
    Lines channels;
    int64_t size;
    int64_t before; /* the channels in a window, on each side of its own */
    int64_t after;
    float alpha;
    float beta;
    float bias;
} LrnForm;

/* These read a node's operand shapes and attributes. They fail if those do not fit. */
bool norm_form(const Inference *inference, const Node *node, NormForm *form);
bool batch_norm_form(const Inference *inference, const Node *node, BatchNormForm *form);
bool lp_norm_form(const Inference *inference, const Node *node, Lines *lines);
bool mean_variance_norm_form(const Inference *inference, const Node *node, ReduceForm *form);

/* Reads an LRN whose shapes were inferred. */
LrnForm lrn_form(const Inference *inference, const Node *node);

extern const AttributeSpec group_norm_attributes[];
extern const AttributeSpec instance_norm_attributes[];
extern const AttributeSpec layer_norm_attributes[];
extern const AttributeSpec batch_norm_attributes[];
extern const AttributeSpec lp_norm_attributes[];
extern const AttributeSpec mean_variance_norm_attributes[];
extern const AttributeSpec lrn_attributes[];
extern const AttributeSpec dropout_attributes[];

bool type_norm(Model *model, const Node *node, Status *status);
bool type_batch_norm(Model *model, const Node *node, Status *status);
bool type_dropout(Model *model, const Node *node, Status *status);

bool infer_norm(const Inference *inference, const Node *node);
bool infer_batch_norm(const Inference *inference, const Node *node);
bool infer_lp_norm(const Inference *inference, const Node *node);
bool infer_mean_variance_norm(const Inference *inference, const Node *node);
bool infer_lrn(const Inference *inference, const Node *node);
bool infer_dropout(const Inference *inference, const Node *node);
