/* ONNX Runtime's Attention, MultiHeadAttention and GroupQueryAttention. */
#pragma once

#include "graph/ops/attention.h"
#include "graph/ops/modes.h"

enum {
    GROUPED_LAST_KEYS = 5,
    GROUPED_TOTAL,
    GROUPED_COSINES,
    GROUPED_SINES,
    GROUPED_POSITIONS,
    GROUPED_BIAS,
    GROUPED_SINKS
};

/* The queries, the new keys or the new values. */
typedef struct {
    size_t position; /* of the input; for Attention, it stands for that input's projection */
    Heads heads;
    int64_t bias_start; /* within the input "bias"; -1 if none is added here */
    size_t past;        /* the position of the past ones, and where they start in it */
    int64_t past_start;
} HeadSource;

typedef struct {
    HeadSource sources[3];
    Heads result;
    int64_t past_length;    /* as the past is stored */
    int64_t present_length; /* likewise */
    int64_t keys;           /* the most that a sample has */
    double scale;
    float softcap;
    bool causal;
    int64_t window; /* -1 for none */
    Padding padding;
    size_t padding_position;
    float padding_value;
    int64_t bias_strides[MAX_RANK]; /* along [batch, heads, queries, keys] */
    bool is_prompt;                 /* for GroupQueryAttention: no sample has a past */
    bool has_sinks;
    int64_t pairs; /* that are rotated */
} FusedAttentionForm;

/* Reads a node's operand shapes and attributes. Fails if they do not fit. */
bool fused_attention_form(const Inference *inference, const Node *node, FusedAttentionForm *form);

extern const AttributeSpec projected_attention_attributes[];
extern const AttributeSpec multi_head_attributes[];
extern const AttributeSpec grouped_attention_attributes[];

bool infer_fused_attention(const Inference *inference, const Node *node);
