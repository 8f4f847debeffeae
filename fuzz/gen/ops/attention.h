/* The shapes that the attentions have in common. */
#pragma once

#include "fuzz/gen/indices.h"
#include "fuzz/gen/steps.h"

/* A tensor of rank 3 or 4 as [batch, heads, length, size], with fixed heads and size. */
typedef struct {
    Extent batch;
    int64_t heads;
    Extent length;
    int64_t size;
} Sequence;

typedef struct {
    ValueId input; /* the queries */
    DType dtype;
    int rank;
    Sequence query;
    int64_t group; /* how many of those heads may share a key's head */
    Extent past;   /* the length of a cache, should the node have one */
    bool decodes;  /* the runs are a prompt and then single tokens, so it must have one */
} Queries;

LaneShape heads_shape(Sequence sequence, int rank);

/* Data of that shape: at times a visible value. */
ValueId sequence_operand(Builder *builder, DType dtype, Sequence sequence, int rank);

/* The main operand as queries, or at times new ones with the shapes of a language model. The size
 * of a head is a multiple of `size_step`. */
Queries draw_queries(Builder *builder, OpKind op, int most_rank, int64_t size_step);

/* Sets the past keys and values, at `position` and the next, to new inputs. */
void draw_past(Builder *builder, Node *node, size_t position, Sequence key, Sequence value,
               Extent length);

/* At times sets the scale and the soft cap. */
void draw_scoring(Builder *builder, Node *node);
