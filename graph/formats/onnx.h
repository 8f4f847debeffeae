/* Models and tensors to and from ONNX's protobuf encoding. */
#pragma once

#include "base/files.h"
#include "graph/model.h"

/* Decodes a model, inlines its functions, resolves its names and orders its nodes. It does not run
 * model_check. */
bool onnx_read_model(Bytes bytes, Arena *arena, Model *model, Status *status);

/* The same for a model from a file in `folder`, where its external data may lie. */
bool onnx_read_model_in(const char *folder, Bytes bytes, Arena *arena, Model *model,
                        Status *status);

/* Decodes a TensorProto. `name` is "" if it has none. */
bool onnx_read_tensor(Bytes bytes, Arena *arena, Tensor *tensor, const char **name, Status *status);

/* Encodes a checked model. */
Bytes onnx_write_model(const Model *model, Arena *arena);

/* Encodes a TensorProto. */
Bytes onnx_write_tensor(const Tensor *tensor, const char *name, Arena *arena);
