/* Shape inference at concrete input shapes, with the contents of small integer tensors carried
 * along, since later shapes are computed from them. */
#pragma once

#include "graph/node.h"

/* What is known of one value. `tensor.data` is NULL unless the contents are known too. */
typedef struct {
    bool known;
    Tensor tensor;
} Fact;

typedef struct {
    const Model *model; /* checked */
    Fact *facts;        /* indexed by ValueId */
    Arena *arena;
    Status *status;
    size_t *nodes_done; /* optional: counts the nodes that inference got past */
    size_t *refusable;  /* optional: counts the calls of inference_note_refusable */
} Inference;

/* The most elements that a folded tensor has. */
enum { MAX_FOLDED_ELEMENTS = 64 };

/* Starts with the initializers and the graph's inputs known. */
Inference inference_start(const Model *model, const TensorList *inputs, Arena *arena,
                          Status *status);

/* Infers a node's output shapes, leaving them unknown where an input is. Fails as STATUS_INVALID
 * if the operands do not fit, or as STATUS_UNDECIDED if the specification leaves the shape open. */
bool infer_shapes(const Inference *inference, const Node *node);

/* After infer_shapes: works out the output's contents, where that is possible and cheap. */
void infer_contents(const Inference *inference, const Node *node);

/* Both of the above for each node in turn. An open shape is left unknown. */
bool infer_graph(const Inference *inference, const Graph *graph);

/* Marks the values whose contents reach a shape operand through folding. Indexed by ValueId. */
bool *model_shape_values(const Model *model, Arena *arena);

/* The rest is for the operators' own functions. */

/* An input, or NULL if it is left out. */
const Tensor *inference_input(const Inference *inference, const Node *node, size_t position);

/* Sets an output's shape, if the node has that output. Fails if shape_check does. */
bool inference_set_shape(const Inference *inference, const Node *node, size_t position,
                         const Shape *shape);

/* Gives the first output zeroed contents, to be filled. */
Tensor *inference_new_contents(const Inference *inference, const Node *node);

/* Turns an axis in [-rank, rank) into one in [0, rank). */
bool inference_axis(const Inference *inference, int64_t axis, int rank, int *result);

/* As inference_axis for a list, which must not repeat an axis. */
bool inference_axes(const Inference *inference, const Tensor *axes, int rank, int result[MAX_RANK]);

/* The same, setting a flag for each axis in the list. */
bool inference_mark_axes(const Inference *inference, const Tensor *axes, int rank,
                         bool marks[MAX_RANK]);

/* The shape of an input that is there. */
const Shape *inference_shape(const Inference *inference, const Node *node, size_t position);

/* An input, or else the attribute that older opsets had in its place, or NULL. */
const Tensor *inference_operand(const Inference *inference, const Node *node, size_t position);

/* Fails unless an input is left out or has exactly this shape. */
bool inference_expect_shape(const Inference *inference, const Node *node, size_t position,
                            Shape expected);

/* Fails unless an input is left out or is a scalar. Exporters write the shape [1] as well, and
 * runtimes take it. */
bool inference_expect_scalar(const Inference *inference, const Node *node, size_t position);

/* Reads a scalar input whose contents are known, or keeps `value` if it is left out. Fails outside
 * a range. */
bool inference_read_integer(const Inference *inference, const Node *node, size_t position,
                            int64_t least, int64_t most, int64_t *value);

/* Reads an INT likewise. */
bool inference_read_attribute(const Inference *inference, const Node *node, const char *name,
                              int64_t least, int64_t most, int64_t *value);

/* Fails unless an input is left out or its rank is within a range. */
bool inference_expect_rank(const Inference *inference, const Node *node, size_t position, int least,
                           int most);

/* Adds `count` extents to a shape. Fails past MAX_RANK. */
bool inference_append(const Inference *inference, Shape *shape, const int64_t *extents,
                      int64_t count);

/* Adds one before an axis, likewise. */
bool inference_insert_axis(const Inference *inference, Shape *shape, int axis, int64_t extent);

/* Notes something that has an answer, but that ONNX's checker or a runtime may rightly refuse. */
void inference_note_refusable(const Inference *inference);

/* For where the specification allows several results that no radius can cover. */
#define INFER_OPEN(inference, ...) FAIL((inference)->status, STATUS_UNDECIDED, __VA_ARGS__)
#define INFER_FAIL(inference, ...) FAIL((inference)->status, STATUS_INVALID, __VA_ARGS__)
