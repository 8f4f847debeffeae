/* Models and tensors to and from ONNX's protobuf encoding. */
#pragma once

#include "base/files.h"
#include "graph/model.h"

/* Decodes a model, inlines its functions, resolves its names and orders its nodes. It does not run
 * model_check. Its weights may point into `bytes`. */
bool onnx_read_model(Bytes bytes, Arena *arena, Model *model, Status *status);

/* The same for a file, whose weights and external data stay where they lie. `more_outputs` is
 * empty, or what onnx_write_more_outputs gave. */
bool onnx_read_model_file(const char *path, Bytes more_outputs, Arena *arena, Model *model,
                          Status *status);

/* Decodes a TensorProto. `name` is "" if it has none. */
bool onnx_read_tensor(Bytes bytes, Arena *arena, Tensor *tensor, const char **name, Status *status);

/* Encodes a checked model. One that has a `file` gives that file's bytes, with any more outputs
 * after them, and needs its external data. */
Bytes onnx_write_model(const Model *model, Arena *arena);

/* The outputs that a model has beyond those of its `file`. Protobuf merges messages that follow
 * each other, so these bytes after the file's add them. */
Bytes onnx_write_more_outputs(const Model *model, Arena *arena);

/* Fails, as STATUS_UNSUPPORTED, if the weights are too many to be encoded within the model. */
bool onnx_can_write(const Model *model, Status *status);

/* Encodes a TensorProto. */
Bytes onnx_write_tensor(const Tensor *tensor, const char *name, Arena *arena);

/* The same two for a tensor, a sequence or an optional, whichever a model's value is. A container
 * gives no name, and a value of a type that we lack no data. */
bool onnx_read_value(Bytes bytes, const Value *value, Arena *arena, Tensor *tensor,
                     const char **name, Status *status);
Bytes onnx_write_value(const Tensor *tensor, const Value *value, Arena *arena);
