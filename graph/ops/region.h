/* Operators that take a part of a tensor, repeat it, pad it or regroup its blocks. */
#pragma once

#include "graph/ops.h"
#include "graph/ops/modes.h"

/* The output's elements, in order, are those of a strided view of the input. */
typedef struct {
    Shape view;
    int64_t start;
    int64_t strides[MAX_RANK]; /* may be 0 or negative */
    Shape output;
} StridedForm;

/* Along each axis, output position p is input position p - before, where the input has one. */
typedef struct {
    PadMode mode;
    int64_t before[MAX_RANK]; /* may be negative */
    Shape output;
} PadForm;

/* These read a node's operands and attributes. They fail if those do not fit. */
bool slice_form(const Inference *inference, const Node *node, StridedForm *form);
bool expand_form(const Inference *inference, const Node *node, StridedForm *form);
bool blocks_form(const Inference *inference, const Node *node,
                 StridedForm *form); /* DepthToSpace and SpaceToDepth */
bool pad_form(const Inference *inference, const Node *node, PadForm *form);
bool tile_form(const Inference *inference, const Node *node, PadForm *form); /* as wrapping */

/* The axis of a Split whose shapes were inferred. Its outputs follow each other along it. */
int split_axis_of(const Inference *inference, const Node *node);

/* Reads a rank-1 operand as a shape. Fails if it is none. */
bool shape_from_operand(const Inference *inference, const Node *node, size_t position,
                        Shape *shape);

extern const AttributeSpec slice_attributes[];
extern const AttributeSpec split_attributes[];
extern const AttributeSpec pad_attributes[];
extern const AttributeSpec depth_to_space_attributes[];
extern const AttributeSpec space_to_depth_attributes[];
extern const AttributeSpec trilu_attributes[];

bool infer_slice(const Inference *inference, const Node *node);
bool infer_expand(const Inference *inference, const Node *node);
bool infer_blocks(const Inference *inference, const Node *node);
bool infer_pad(const Inference *inference, const Node *node);
bool infer_tile(const Inference *inference, const Node *node);
bool infer_split(const Inference *inference, const Node *node);
bool infer_trilu(const Inference *inference, const Node *node);

void fold_slice(const Inference *inference, const Node *node);
