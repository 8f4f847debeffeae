/* A case for people to read. */
#pragma once

#include <stdio.h>

#include "base/json.h"
#include "graph/case.h"

/* Prints a model's graph. `shapes`, if given, adds each result's shape in one run. */
void model_print(FILE *stream, const Model *model, const Inference *shapes);

/* Prints the graph, the profile, and each run's inputs with the reference's outputs. */
void case_print(FILE *stream, const Case *subject, Arena *arena);

/* The same as an object. The caller owns it. */
json_t *case_description_json(const Case *subject, Arena *arena);
