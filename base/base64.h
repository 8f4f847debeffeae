/* Base64, as RFC 4648 has it. */
#pragma once
#include "base/files.h"

const char *base64_encode(Bytes bytes, Arena *arena);

/* Passes over line breaks. Returns false at any other character that does not belong. */
bool base64_decode(const char *text, Arena *arena, Bytes *bytes);
