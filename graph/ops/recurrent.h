/* Operators that carry a state along a sequence, and ReverseSequence. */
#pragma once

#include "graph/ops.h"
#include "graph/ops/recurrent_form.h"

/* In the order of LinearAttention's choices. */
typedef enum { UPDATE_GATED_DELTA, UPDATE_GATED, UPDATE_DELTA, UPDATE_LINEAR } UpdateRule;

/* These read a node's operand shapes and attributes. They fail if those do not fit. */
bool recurrent_form(const Inference *inference, const Node *node, RecurrentForm *form);
bool linear_attention_form(const Inference *inference, const Node *node, LinearAttentionForm *form);

/* The name of an activation in ONNX, and how many coefficients it takes. */
const char *activation_name(ActivationKind kind);
int activation_coefficients(ActivationKind kind);

extern const AttributeSpec rnn_attributes[];
extern const AttributeSpec gru_attributes[];
extern const AttributeSpec lstm_attributes[];
extern const AttributeSpec reverse_sequence_attributes[];
extern const AttributeSpec causal_conv_attributes[];
extern const AttributeSpec linear_attention_attributes[];

bool type_linear_attention(Model *model, const Node *node, Status *status);
bool infer_recurrent(const Inference *inference, const Node *node);
bool infer_reverse_sequence(const Inference *inference, const Node *node);
bool infer_causal_conv(const Inference *inference, const Node *node);
bool infer_linear_attention(const Inference *inference, const Node *node);
