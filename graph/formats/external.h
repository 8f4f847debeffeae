/* Tensors whose data lies in a file of its own, or was left in the model's. */
#pragma once
#include "graph/formats/onnx_wire.h"

typedef struct {
    ModelFile model;  /* its path is NULL for a model that came from no file */
    LIST(Bytes) data; /* the mapped contents of model.data_files */
} WeightFiles;

/* Points such a tensor's raw_data at its data. A file must lie within the model's folder, or beside
 * the file that the model's own path is a link to. */
bool wire_find_data(Wire__Tensor *message, WeightFiles *files, Arena *arena, Status *status);

/* The same encoded model, with each external location as a path from the root that has no link. */
Bytes external_follow_links(Bytes model, const char *folder, Arena *arena);
