/* Mistakes that an implementation of any node may make, each as an edit of the model. */
#pragma once
#include "graph/case.h"

typedef struct {
    Model *model; /* a fork, to be edited */
    NodeSite site;
    const Inference *shapes; /* of the model as it was */
    Arena *arena;
    Phrase
        name; /* the node's: its operator, with its output if that does not tell it from others */
    Phrase *text;   /* gets what the edited model computes */
    Phrase *option; /* and the name of the attribute or the input that it changed, if any */
} MistakeSite;

typedef enum { MISTAKE_MADE, MISTAKE_NOT_APPLICABLE, NO_MORE_MISTAKES } MistakeResult;

/* Makes mistake number `index` of its kind. The result need not be a valid model. */
typedef MistakeResult (*Mistake)(const MistakeSite *at, size_t index);

typedef struct {
    const char *name; /* bugs are named by it */
    Mistake make;
    bool is_oversight; /* a target that makes it cannot tell the two models apart */
} MistakeKind;

/* The likeliest first. */
extern const MistakeKind mistakes[];
extern const size_t mistake_count;
