/* Boxes, regions of interest, and AffineGrid. */
#pragma once

#include "graph/ops.h"

enum { SUPPRESSION_MOST_BOXES = 2, SUPPRESSION_OVERLAP, SUPPRESSION_LEAST_SCORE };

/* Whether a RoiAlign moves its regions by half a pixel. */
bool roi_is_centered(const Inference *inference, const Node *node);

extern const AttributeSpec suppression_attributes[];
extern const AttributeSpec roi_align_attributes[];
extern const AttributeSpec roi_pool_attributes[];
extern const AttributeSpec affine_grid_attributes[];
extern const AttributeSpec center_crop_pad_attributes[];

bool infer_suppression(const Inference *inference, const Node *node);
bool infer_roi_align(const Inference *inference, const Node *node);
bool infer_roi_pool(const Inference *inference, const Node *node);
bool infer_affine_grid(const Inference *inference, const Node *node);
