/* Convolutions, pools and GridSample. */
#pragma once

#include "graph/ops.h"
#include "graph/ops/modes.h"
#include "graph/ops/window_axis.h"

enum { MAX_SPATIAL_RANK = MAX_RANK - 2 };

/* Any convolution or pool. A global pool has one window. */
typedef struct {
    int spatial_rank;
    WindowAxis axes[MAX_SPATIAL_RANK];
    int64_t batch;
    int64_t channels; /* of the input */
    int64_t features; /* the output's channels */
    int64_t groups;   /* of a convolution */
    int64_t order;    /* an Lp pool's p */
    bool counts_padding;
    bool column_major; /* MaxPool's indices, within a channel */
    Shape output;
} WindowForm;

typedef struct {
    GridMode mode;
    GridPadding padding;
    bool aligns_corners;
    Shape output;
} GridForm;

/* These read a node's operand shapes and attributes. They fail if those do not fit, and as
 * STATUS_UNDECIDED where the specification can be read to place the windows in several ways. */
bool window_form(const Inference *inference, const Node *node, WindowForm *form);
bool col2im_form(const Inference *inference, const Node *node,
                 WindowForm *form); /* as transposed */
bool grid_form(const Inference *inference, const Node *node, GridForm *form);

extern const AttributeSpec conv_attributes[];
extern const AttributeSpec fused_conv_attributes[];
extern const AttributeSpec conv_transpose_attributes[];
extern const AttributeSpec max_pool_attributes[];
extern const AttributeSpec average_pool_attributes[];
extern const AttributeSpec lp_pool_attributes[];
extern const AttributeSpec global_lp_pool_attributes[];
extern const AttributeSpec deform_conv_attributes[];
extern const AttributeSpec max_unpool_attributes[];
extern const AttributeSpec col2im_attributes[];
extern const AttributeSpec grid_sample_attributes[];

bool type_max_pool(Model *model, const Node *node, Status *status);

bool infer_window(const Inference *inference, const Node *node);
bool infer_deform_conv(const Inference *inference, const Node *node);
bool infer_max_unpool(const Inference *inference, const Node *node);
bool infer_col2im(const Inference *inference, const Node *node);
bool infer_grid_sample(const Inference *inference, const Node *node);
