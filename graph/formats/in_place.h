/* protobuf-c copies every field that it unpacks, so a model's weights are kept from it. */
#pragma once
#include "base/files.h"

enum { LEAST_BYTES_IN_PLACE = 1 << 14 };

/* Copies an encoded model, and `more` after it, with raw_offset and raw_size in the place of each
 * large initializer's raw_data. What is broken stays so, for the decoder to report. */
bool model_without_weights(Bytes model, Bytes more, Arena *arena, Bytes *rest, Status *status);
