/* Maps from keys to times that never change, so a join shares all that its two sides share. A chain
 * of a thousand blocks that each signal the next then costs little more than one signal each. */
#pragma once

#include <stdint.h>

#include "base/arena.h"

/* NULL is the empty clock. */
typedef struct VectorClock VectorClock;

/* The time of a key; 0 if it has none. */
uint32_t vector_clock_get(const VectorClock *clock, uint64_t key);

/* The later time for each key of either. */
const VectorClock *vector_clock_join(Arena *arena, const VectorClock *one,
                                     const VectorClock *other);

/* A clock in which a key has at least `time`. */
const VectorClock *vector_clock_raise(Arena *arena, const VectorClock *clock, uint64_t key,
                                      uint32_t time);
