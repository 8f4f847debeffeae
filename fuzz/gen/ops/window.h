/* What the operators that slide a window have in common. */
#pragma once

#include "fuzz/gen/steps.h"
#include "graph/ops/window.h"

enum { USUAL_SPATIAL_RANK = 3 };

typedef struct {
    int rank;
    AutoPad auto_pad;
    int64_t kernel[MAX_SPATIAL_RANK];
    int64_t strides[MAX_SPATIAL_RANK];
    int64_t dilations[MAX_SPATIAL_RANK];
    int64_t pads[2 * MAX_SPATIAL_RANK];
} Placement;

/* A convolution that has its attributes and its first input, and lacks its weights. */
typedef struct {
    Node node;
    Placement placement;
    LaneShape weights;
    LaneShape features;
} ConvDraft;

/* A small batch, channels that groups divide or vectors nearly fill, and room for a kernel. */
LaneShape draw_image(Builder *builder, int rank);

/* The main operand, which is such an image if it is new. */
ValueId image_operand(Builder *builder, OpKind op, int least_rank, int most_rank);

/* Sets those of the kernel's attributes that the node has. */
Placement draw_placement(Builder *builder, Node *node, const LaneShape *input);

/* The input's shape, with the number of windows along each spatial axis. */
LaneShape placed_shape(const Builder *builder, const Placement *placement, const LaneShape *input);

ConvDraft draft_conv(Builder *builder, OpKind op);
