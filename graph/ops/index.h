/* Operators that read or write at positions which an operand gives. */
#pragma once

#include "graph/ops.h"
#include "graph/ops/modes.h"

/* GatherND or ScatterND: `tuples` tuples of `depth` indices, each naming `slice` adjacent elements.
 */
typedef struct {
    int batch_rank; /* the data's axes before those that a tuple indexes */
    int depth;
    int64_t tuples;
    int64_t tuples_a_batch;
    int64_t slice;
    Shape gathered; /* GatherND's output, or ScatterND's updates */
} TupleForm;

/* Reads a node's operand shapes. Fails if they do not fit. */
bool tuple_form(const Inference *inference, const Node *node, TupleForm *form);

/* The axis, in [0, rank), of a Gather, GatherElements or ScatterElements whose shapes were
 * inferred. */
int index_axis(const Inference *inference, const Node *node);

/* The output of an inferred OneHot, as lines along its new axis. */
Lines one_hot_lines(const Inference *inference, const Node *node);

/* The first output of a Unique that found so many. */
Shape unique_shape(const Inference *inference, const Node *node, int64_t found);

/* The input of an inferred Compress or Unique, as the lines that it selects from. */
Lines compress_lines(const Inference *inference, const Node *node);

extern const AttributeSpec unique_attributes[];
extern const AttributeSpec gather_nd_attributes[];
extern const AttributeSpec scatter_elements_attributes[];
extern const AttributeSpec scatter_nd_attributes[];

bool infer_gather(const Inference *inference, const Node *node);
bool infer_gather_elements(const Inference *inference, const Node *node);
bool infer_gather_nd(const Inference *inference, const Node *node);
bool infer_scatter_elements(const Inference *inference, const Node *node);
bool infer_scatter_nd(const Inference *inference, const Node *node);
bool infer_one_hot(const Inference *inference, const Node *node);
bool infer_non_zero(const Inference *inference, const Node *node);
bool infer_unique(const Inference *inference, const Node *node);
bool infer_compress(const Inference *inference, const Node *node);

void fold_gather(const Inference *inference, const Node *node);
