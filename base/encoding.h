/* Text files, however they were saved. */
#pragma once
#include "base/files.h"

/* Decodes UTF-8, UTF-16 or UTF-32, with or without a byte order mark, or else Windows-1252. The
 * result is UTF-8 whose lines end in "\n", with plain spaces. Fails for a file that is not text. */
bool text_decode(Bytes bytes, Arena *arena, char **text, Status *status);
