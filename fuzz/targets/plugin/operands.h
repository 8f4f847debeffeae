/* Tensors as a plugin is given them: in any layout, with guards around them. */
#pragma once
#include "fuzz/targets/plugin/opsieve_simulator.h"
#include "graph/tensor.h"

/* The numbers of a plugin's forms. */
enum { LAYOUT_DENSE, LAYOUT_PADDED, LAYOUT_REVERSED };

typedef struct {
    int layout;
    const OpsieveSimulator *simulator; /* which then holds the memory; or NULL */
    Arena *arena;
} Placement;

/* A view of a dense tensor as it lies. */
OpsieveTensor operand_view(const Tensor *tensor);

/* A copy of a tensor, or room for one that has no data. All else is UNWRITTEN_PATTERN. */
OpsieveTensor operand_place(const Placement *placement, const Tensor *tensor);

/* Copies a placed operand into a dense tensor. Returns false if a byte outside it was written. */
bool operand_collect(const Placement *placement, const OpsieveTensor *operand, Tensor *tensor);
