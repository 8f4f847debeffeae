/* The choices that make a case: a seeded stream, or a fuzzer's bytes. Each step of the generator
 * reads its own fixed-size record, so an edit to one record leaves the other steps' choices alone.
 * Zeros, and the end of the bytes, give the first and simplest option. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { TAPE_RECORD_BYTES = 96 };

typedef struct {
    const uint8_t *bytes;
    size_t size;
    bool seeded;
    uint64_t state;
    size_t records_read;
    size_t used;
    uint8_t record[TAPE_RECORD_BYTES];
} Tape;

/* The tape of case `number` of a seed. */
Tape tape_from_seed(uint64_t seed, uint64_t number);

/* A tape that reads `bytes`, which it does not copy. */
Tape tape_from_bytes(const uint8_t *bytes, size_t size);

/* Moves on to the next record. Call it before the first choice too. */
void tape_next_record(Tape *tape);

/* A number in [0, bound), for a bound from 1 to 65536. */
int tape_below(Tape *tape, int bound);

/* True about `percent` times in 100. */
bool tape_chance(Tape *tape, int percent);

/* An index, each as likely as its weight. Some weight is above 0. */
int tape_weighted(Tape *tape, const int *weights, size_t count);

#define TAPE_WEIGHTED(tape, ...)                                                                   \
    tape_weighted(tape, (const int[]){__VA_ARGS__},                                                \
                  sizeof((const int[]){__VA_ARGS__}) / sizeof(int))

/* An item of an array. */
#define TAPE_PICK(tape, array) ((array)[tape_below(tape, sizeof(array) / sizeof((array)[0]))])

/* The next 64 bits of a stream whose state is any number. */
uint64_t random_next(uint64_t *state);
