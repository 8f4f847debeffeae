/* Numbers as users type them. Each fails, as STATUS_INVALID, with what was expected. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/status.h"

/* A whole number from `least` to `most`. */
bool parse_count(const char *text, uint64_t least, uint64_t most, uint64_t *count, Status *status);

/* "30s", "500ms", "10m", "8h", or plain seconds; above 0. */
bool parse_duration(const char *text, double *seconds, Status *status);

/* "4G", "512M", "64K", with or without "B" or "iB", or plain bytes; above 0. */
bool parse_bytes(const char *text, size_t *bytes, Status *status);

/* "0.9" or "90%". */
bool parse_share(const char *text, double *share, Status *status);
