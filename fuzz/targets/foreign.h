/* What the targets that wrap another's library share. */
#pragma once
#include "graph/case.h"

/* Copies a runtime's tensor, whose type is numbered as ONNX's, to the end of `outputs`. `dims`
 * need not hold more than MAX_RANK extents. */
bool foreign_add_output(int dtype, size_t rank, const int64_t *dims, const void *data, Arena *arena,
                        TensorList *outputs, Status *status);

/* One Relu, to try a runtime's settings on before any case could be blamed for them. */
Case foreign_plainest_case(Arena *arena);

/* A model as a runtime's library is given it: by the user's own file, or else as bytes. */
typedef struct {
    const char *path; /* or NULL */
    Bytes bytes;
    Arena arena;
    int former_folder; /* the working one, while we are in the model's; else -1 */
} ModelHandover;

/* Whether a model goes as bytes that have external data. */
bool handover_needs_folder(const Model *model);

/* Runtimes look for the external data of bytes in the working folder, so that is the model's own
 * until handover_end. */
ModelHandover handover_start(const Model *model);
void handover_end(ModelHandover *handover);
