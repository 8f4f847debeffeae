/* What the ONNX reader and writer share: protobuf-c on an arena, names, and tensors. */
#pragma once

#include "graph/formats/onnx.h"
#include "graph/formats/onnx.pb-c.h"

/* Unpacks a message into the arena. Returns NULL, with a status that says `what`, if it is broken.
 */
void *wire_unpack(const ProtobufCMessageDescriptor *descriptor, Bytes bytes, const char *what,
                  Arena *arena, Status *status);

/* Packs a message into the arena. */
Bytes wire_pack(const ProtobufCMessage *message, Arena *arena);

/* Copies a name. Fails if it holds a NUL, which would make two names one. */
bool wire_read_text(ProtobufCBinaryData bytes, Arena *arena, const char **text, Status *status);

/* A field that refers to a string. */
ProtobufCBinaryData wire_text(const char *text);

/* Checks an element type's number. */
bool wire_read_dtype(int32_t number, DType *dtype, Status *status);

/* Reads a tensor's type and shape. */
bool wire_read_tensor_type(const Wire__Tensor *message, Tensor *tensor, Status *status);

/* Converts raw or typed data. A type that we lack gives a tensor with no data. */
bool wire_read_tensor(const Wire__Tensor *message, Arena *arena, Tensor *tensor, Status *status);

/* A message that refers to the tensor's data. `name` may be NULL. */
Wire__Tensor *wire_tensor(const Tensor *tensor, const char *name, Arena *arena);
