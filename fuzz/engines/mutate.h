/* Mutations of whole records. An engine's own work on bytes: they tune a step well, but seldom
 * make a new one, so by themselves they stay near the graphs that they began with. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Changes a tape of `size` bytes, which has room for `capacity`, and returns its new size. */
size_t mutate_records(uint8_t *tape, size_t size, size_t capacity, uint64_t *random);
