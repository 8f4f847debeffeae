/* Experiments on a minimized case that tell what its failure needs, and what it does not. */
#pragma once

#include "fuzz/triage/same.h"

typedef LIST(size_t) NodePlaces;

/* Nodes go by their places in graph_all_nodes. */
typedef struct {
    Case subject; /* with all edits that have kept the failure */
    const Judgement *failure;
    const Runner *runner; /* NULL if a pass would mean nothing, so that no edit is tried */
    Cure cure;
    Arena *arena;
} Inquest;

/* The node at a place. */
const Node *inquest_node(const Inquest *inquest, size_t place);

/* The nodes that compute, without those that could be swapped for any other: such a node only feeds
 * the faulty ones, or shows their error. */
NodePlaces find_core(Inquest *inquest);

/* A family's operators infer their shapes alike. In a large one, such as the functions of one
 * argument, two may fail on the same rare value and have no code in common. */
bool is_of_large_family(OpKind op);

/* Whether other operators of a node's family fail in its place, and so share the faulty code. */
bool is_shared_by_family(const Inquest *inquest, size_t place);

/* The options of a node that a failure needs. */
typedef struct {
    Phrase names; /* the same for each of its cases, as far as that can be had */
    Phrase words; /* of this case, for a reader */
} Needs;

/* Takes from a node each option that the failure can do without, and gives each mode the first
 * value that fails. If an explanation blames one of them, the others only lead there. */
Needs find_needs(Inquest *inquest, size_t place, const char *blamed);

/* ops/attention.c: what a node does, in words that all operators of its kind share whatever their
 * attributes are called. Returns false if its operator has no such words. */
bool node_features(const Inference *inference, const Node *node, Phrase *features);
