/* Model-local functions, which are inlined as a model is read. */
#pragma once
#include "graph/formats/onnx_wire.h"
#include "graph/names.h"

enum { MAX_CALL_DEPTH = 32, MAX_INLINED_NODES = 1 << 20 };

typedef struct {
    const Wire__Model *model;
    NameMap by_name; /* positions among the model's functions */
    size_t calls;
    size_t nodes; /* that inlining has made */
    Arena *arena;
    Status *status;
} Functions;

Functions functions_start(const Wire__Model *model, Arena *arena, Status *status);

/* Replaces each call in one graph with the function's body. Calls within its subgraphs stay. */
bool functions_inline(Functions *functions, Wire__Graph *graph);
