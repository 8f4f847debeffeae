/* Tensors whose data lies in a file beside the model. */
#pragma once
#include "graph/formats/onnx_wire.h"

/* Gives a message its external data as raw data, if it has any. The file must be inside `folder`,
 * which is NULL for a model that did not come from one. */
bool wire_load_external(Wire__Tensor *message, const char *folder, Arena *arena, Status *status);
