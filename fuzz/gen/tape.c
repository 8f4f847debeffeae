#include "fuzz/gen/tape.h"

#include <string.h>
#include <xxhash.h>

uint64_t random_next(uint64_t *state) {
    ++*state;
    return XXH3_64bits(state, sizeof *state);
}

Tape tape_from_seed(uint64_t seed, uint64_t number) {
    const uint64_t key[] = {seed, number};
    return (Tape){.seeded = true, .state = XXH3_64bits(key, sizeof key)};
}

Tape tape_from_bytes(const uint8_t *bytes, size_t size) {
    return (Tape){bytes, size};
}

void tape_next_record(Tape *tape) {
    size_t start = tape->records_read++ * TAPE_RECORD_BYTES;
    tape->used = 0;
    for (size_t at = 0; tape->seeded && at < TAPE_RECORD_BYTES; at += sizeof(uint64_t)) {
        uint64_t bits = random_next(&tape->state);
        memcpy(tape->record + at, &bits, sizeof bits);
    }
    for (size_t at = 0; !tape->seeded && at < TAPE_RECORD_BYTES; at++)
        tape->record[at] = start + at < tape->size ? tape->bytes[start + at] : 0;
}

/* A step that outruns its record reads it again, mixed so that choices do not repeat. */
static unsigned next_byte(Tape *tape) {
    size_t lap = tape->used / TAPE_RECORD_BYTES;
    size_t at = tape->used++ % TAPE_RECORD_BYTES;
    return (uint8_t)(tape->record[at] +
                     (lap > 0 ? tape->record[(at + 7 * lap) % TAPE_RECORD_BYTES] : 0));
}

int tape_below(Tape *tape, int bound) {
    const int fair_in_one_byte = 32;
    unsigned bits = next_byte(tape);
    if (bound > fair_in_one_byte)
        bits |= next_byte(tape) << 8;
    return (int)(bits % (unsigned)bound);
}

bool tape_chance(Tape *tape, int percent) {
    return (int)(255 - next_byte(tape)) * 100 < percent * 255;
}

int tape_weighted(Tape *tape, const int *weights, size_t count) {
    int total = 0;
    for (size_t i = 0; i < count; i++)
        total += weights[i];
    int rest = total > 0 ? tape_below(tape, total) : 0;
    size_t index = 0;
    while (index + 1 < count && rest >= weights[index])
        rest -= weights[index++];
    return (int)index;
}
