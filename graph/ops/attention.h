/* Attention and RotaryEmbedding. */
#pragma once

#include "graph/ops.h"

/* A tensor of rank 3 or 4 seen as [batch, heads, length, size]. Its last stride is 1. */
typedef struct {
    int64_t batch;
    int64_t heads;
    int64_t length;
    int64_t size;
    int64_t head_stride;
    int64_t position_stride;
    int64_t batch_stride;
    int64_t start;
} Heads;

/* The first element of one head's vector at one position. */
static inline int64_t heads_offset(const Heads *heads, int64_t batch, int64_t head,
                                   int64_t position) {
    return heads->start + batch * heads->batch_stride + head * heads->head_stride +
           position * heads->position_stride;
}

enum { ATTENTION_MASK = 3, ATTENTION_PAST_KEY, ATTENTION_PAST_VALUE, ATTENTION_VALID_LENGTHS };

/* What the fourth output holds. */
typedef enum { SCORES_RAW, SCORES_CAPPED, SCORES_MASKED, SCORES_NORMALIZED } ScoreStage;

typedef struct {
    Heads query;
    Heads key;
    Heads value;
    Heads result;
    int64_t past_length;
    Shape scores;                   /* [batch, query heads, queries, past and new keys] */
    int64_t mask_strides[MAX_RANK]; /* along `scores` */
    int64_t mask_length;            /* the keys past it are masked */
    double scale;
    float softcap;
    bool causal;
    int64_t left_window; /* -1 for no bound */
    int64_t right_window;
    ScoreStage stage;
} AttentionForm;

typedef struct {
    Heads input;
    int64_t pairs; /* rotated in each head; the rest of it is copied */
    bool interleaved;
    int64_t cached_positions; /* the rows of the caches */
    size_t cosines;           /* its position among the inputs; the sines are next */
    size_t positions;
    bool counts_on; /* the positions are one number, that of each sample's first token */
} RotaryForm;

/* Gives dense heads their strides: as [batch, heads, length, size] at rank 4, and else as
 * [batch, length, heads * size]. */
Heads arrange_heads(Heads heads, int rank);

/* These read a node's operand shapes and attributes. They fail if those do not fit. */
bool attention_form(const Inference *inference, const Node *node, AttentionForm *form);
bool rotary_form(const Inference *inference, const Node *node, RotaryForm *form);

extern const AttributeSpec attention_attributes[];
extern const AttributeSpec rotary_attributes[];
extern const AttributeSpec fused_rotary_attributes[];

bool type_attention(Model *model, const Node *node, Status *status);

bool infer_attention(const Inference *inference, const Node *node);
bool infer_rotary(const Inference *inference, const Node *node);
