/* Files of named tensors, as users have them: .npy, .npz, .pb, and Polygraphy's JSON. */
#pragma once
#include "base/files.h"
#include "graph/tensor.h"

typedef struct {
    const char *name; /* "" if the file gives none */
    const char *file;
    Tensor tensor;
} NamedTensor;

typedef LIST(NamedTensor) NamedTensors;

/* The tensors of each run. Only Polygraphy's results hold several, one for each of its runners. */
typedef struct {
    const char *runner; /* or NULL */
    LIST(NamedTensors) runs;
} Recording;

typedef LIST(Recording) Recordings;

/* Reads a file, whose contents tell its kind. There is at least one recording, with a run. */
bool arrays_read(const char *path, Arena *arena, Recordings *recordings, Status *status);

/* The same for bytes that are read already, other than an .npz file's. */
bool arrays_decode(Bytes bytes, const char *path, Arena *arena, Recordings *recordings,
                   Status *status);

/* npz.c */
bool npz_read(const char *path, Arena *arena, NamedTensors *tensors, Status *status);
