/* Text files, however they were saved. */
#pragma once
#include "base/files.h"

#define BYTE_ORDER_MARK "\ufeff"

/* UTF-8, UTF-16, UTF-32 or Windows-1252 as UTF-8 with no byte order mark, which the caller gives to
 * g_free. Returns NULL for bytes that are not text. */
char *text_decode(Bytes bytes, Status *status);
