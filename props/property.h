/* The named properties that a target's outputs must have. */
#pragma once

#include "graph/case.h"
#include "reference/evaluate.h"

/* A case with the reference's evaluation and the target's outputs for each run. */
typedef struct {
    const Case *subject;
    Evaluation *runs;
    const TensorList *outputs;
    Arena *arena;
} Trial;

/* A value of the graph as the target computed it: an output, or a value behind one that only
 * operators which move elements have touched since. */
typedef struct {
    size_t run;
    const Evaluation *evaluation;
    const char *name;
    size_t output;        /* the position of the graph output that shows it */
    const Node *producer; /* NULL for an input or an initializer */
    size_t position;      /* among the producer's outputs */
    const BallTensor *expected;
    Tensor actual;
} Sighting;

typedef LIST(Sighting) Sightings;

typedef struct {
    const char *property;
    OpKind op;
    size_t run;
    char message[MESSAGE_BYTES - 32];
} Breach;

typedef struct {
    const char *name;
    const char *description;
    bool inside_graph; /* checked on every sighting, not only on the graph's outputs */
    /* Returns false with a message that names the element and says how far off it is. */
    bool (*holds)(const Trial *trial, const Sighting *sighting, Breach *breach);
} Property;

/* The properties, most specific first. */
extern const Property properties[];
extern const size_t property_count;

/* The name of the last and least specific property. */
extern const char reference_property[];

/* Checks each property in turn, and stops at the first that breaks. */
bool properties_hold(const Trial *trial, Breach *breach);

/* Whether one run's outputs have the reference's types and shapes, and lie within its radii. */
bool outputs_agree(const Evaluation *evaluation, const TensorList *outputs);

/* The same for one tensor. */
bool tensor_agrees(const BallTensor *expected, const Tensor *actual);
