/* Whether a rewritten model computes what the original does. See docs/comparing.md. */
#pragma once
#include "props/compare/matching.h"
#include "props/judge/verdict.h"

typedef struct {
    Judgement judgement; /* AFTER's outputs are its `actual` */
    LayerErrors layers;  /* if only AFTER quantizes */
    /* If not NULL, pieces of the two that differ too, and what they came to. */
    const ModelPair *pieces;
    Judgement of_pieces;
} Comparison;

/* Gives the verdict alone. */
void compare_outputs(const ModelPair *pair, const Progress *progress, Arena *arena,
                     Judgement *judgement);

/* Also looks within the models: for where they part, and for a difference too small for the outputs
 * to show. */
Comparison compare_models(const ModelPair *pair, const Progress *progress, Arena *arena);
