/* Reading and setting a node's operands and attributes. */
#pragma once

#include "graph/model.h"

/* The operands and attributes that a function takes. Plain bytes; a zeroed one takes all. */
typedef struct {
    bool is_limited;
    size_t inputs;
    char attributes[512]; /* with a space before and after each */
} Signature;

bool signature_takes(const Signature *signature, const char *attribute);

/* The input at a position, or NO_VALUE. */
static inline ValueId node_input(const Node *node, size_t position) {
    return position < node->inputs.count ? node->inputs.items[position] : NO_VALUE;
}

/* The output at a position, or NO_VALUE. */
static inline ValueId node_output(const Node *node, size_t position) {
    return position < node->outputs.count ? node->outputs.items[position] : NO_VALUE;
}

/* Whether a checked node has an input at a position, whose contents decide its output's shape. */
bool node_input_steers_shape(const Node *node, size_t position);

/* The operator's name in ONNX. */
const char *node_op_name(const Node *node);

/* Names a node for a message, by its first output: "Clip (Y)". */
Phrase node_label(const Model *model, const Node *node);

/* The attribute of that name, or NULL. */
Attribute *node_attribute(const Node *node, const char *name);

/* These return an attribute of a checked node, or `fallback` if it is not set. */
int64_t node_int(const Node *node, const char *name, int64_t fallback);
float node_float(const Node *node, const char *name, float fallback);

/* An attribute of type TENSOR, INTS or FLOATS, or NULL. */
const Tensor *node_tensor(const Node *node, const char *name);

/* An attribute of type STRINGS; empty if it is not set. */
Strings node_texts(const Node *node, const char *name);

/* The position of a STRING attribute among its schema's choices; 0, the default, if it is not set
 * or is free text. */
int node_choice(const Node *node, const char *name);

/* The branch that an If takes for a condition. */
Graph *node_branch(const Node *node, bool condition);

/* The body of a node that iterates or maps. */
Graph *node_body(const Node *node);

/* The type of an input; DTYPE_NONE if it is left out. */
DType node_input_dtype(const Model *model, const Node *node, size_t position);

/* Sets the type of an output, if the node has it. */
void node_set_output_dtype(Model *model, const Node *node, size_t position, DType dtype);

/* The same two for containers. */
Container node_input_container(const Model *model, const Node *node, size_t position);
void node_set_output_container(Model *model, const Node *node, size_t position,
                               Container container);

/* Reads an attribute that names a type. Fails if its number is none. */
bool node_dtype(const Node *node, const char *name, DType fallback, DType *dtype, Status *status);

/* These add an attribute. Strings are not copied. */
void node_set_int(Node *node, Arena *arena, const char *name, int64_t value);
void node_set_float(Node *node, Arena *arena, const char *name, float value);
void node_set_text(Node *node, Arena *arena, const char *name, const char *value);
void node_set_tensor(Node *node, Arena *arena, const char *name, AttributeType type, Tensor value);
void node_set_ints(Node *node, Arena *arena, const char *name, const int64_t *values, int count);
void node_set_texts(Node *node, Arena *arena, const char *name, Strings values);
void node_set_graph(Node *node, Arena *arena, const char *name, Graph *value);

/* A node with one input, or none for NO_VALUE, and one output. */
Node node_new(Arena *arena, OpKind op, ValueId input, ValueId output);

/* The type of the data that a checked node works on: that of Where's values, and of Cast's input.
 */
DType node_data_dtype(const Model *model, const Node *node);

/* Gives a node another operator. It keeps the attributes that this one has too. */
void node_become(Node *node, OpKind op);

/* Whether an attribute is a required number of groups, heads or the like, and is 1. */
bool attribute_counts_one(const Node *node, const Attribute *attribute);
