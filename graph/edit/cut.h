/* Cuts a few nodes out of a graph as a case of their own, fed with the values that a target gave.
 */
#pragma once
#include "graph/case.h"

/* Positions among the main graph's nodes, in rising order. */
typedef LIST(size_t) NodeIndices;

enum { NO_NODE = -1 };

/* A case's main graph, and the values that were seen in its runs. Arrays are indexed by ValueId. */
typedef struct {
    const Case *subject;
    Tensor **seen;     /* one array a run; `data` is NULL for a value that was not seen */
    ValueIds *reads;   /* by node: what it reads from the main graph, each once */
    int64_t *producer; /* a node's position, or NO_NODE */
    int *readers;      /* nodes, and the graph if it returns the value */
    bool *constant;    /* whether it depends on no input or draw */
    ValueId *renamed;  /* scratch for case_cut */
} Observation;

/* Starts with the inputs, the initializers and the Constants seen. */
Observation observation_start(const Case *subject, Arena *arena);

/* Notes one list a run of the values `ids`. */
void observation_add(const Observation *observation, const ValueIds *ids, const TensorList *runs);

/* Forgets values whose memory is about to go. */
void observation_forget(const Observation *observation, const ValueIds *ids);

/* Whether a value was seen in every run. */
bool observation_has(const Observation *observation, ValueId id);

/* Whether a node reads a constant of two or more axes. */
bool observation_reads_weights(const Observation *observation, size_t index);

/* The results of a graph's nodes, other than Constants, in order. */
ValueIds graph_computed_values(const Graph *graph, Arena *arena);

/* The same case with some values as outputs too, after its own. */
Case case_expose_values(const Case *subject, const ValueIds *ids, Arena *arena);

/* The same with every computed value of the main graph. */
Case case_expose(const Case *subject, Arena *arena);

typedef struct {
    Case subject;
    TensorList *seen; /* its outputs as they were observed, one list a run */
    bool *computed;   /* by its own ValueIds: the inputs that stand for nodes' results */
} Piece;

/* Makes a checked case of some nodes, all of whose other operands were seen. Its outputs are the
 * seen results that the rest of the graph reads, or that none of its own nodes does. Names,
 * declarations and opsets stay as they are. */
bool case_cut(const Observation *observation, NodeIndices nodes, Arena *arena, Piece *piece,
              Status *status);
