/* Resize. */
#pragma once

#include "graph/ops.h"
#include "graph/ops/resize_modes.h"

typedef struct {
    int64_t input;
    int64_t output;
    double scale; /* as given, or from the sizes; input * scale may be a fraction */
    double start; /* the region of interest, which is 0 to 1 unless the mapping crops */
    double end;
} ResizeAxis;

typedef struct {
    ResizeMode mode;
    ResizeMapping mapping;
    ResizeRounding rounding;
    bool antialias;
    bool exclude_outside;
    float cubic_a;
    float extrapolation;
    ResizeAxis axes[MAX_RANK]; /* one for each axis of the input */
    Shape output;
} ResizeForm;

extern const AttributeSpec resize_attributes[];
extern const AttributeSpec upsample_attributes[];

/* Reads a node's operands and attributes. Fails as STATUS_UNDECIDED where runtimes may disagree on
 * the output's shape, or on which axes move. */
bool resize_form(const Inference *inference, const Node *node, ResizeForm *form);

/* Whether each output position along the axis is the same input position. */
bool resize_axis_is_unchanged(const ResizeAxis *axis);

bool infer_resize(const Inference *inference, const Node *node);
