#include "fuzz/engines/mutate.h"

#include <string.h>

#include "fuzz/gen/tape.h"

/* Enough for most cases of the default size. */
enum { USUAL_RECORDS = 32 };

static void randomize(uint8_t *tape, size_t first, size_t end, uint64_t *random) {
    for (size_t at = first * TAPE_RECORD_BYTES; at < end * TAPE_RECORD_BYTES;
         at += sizeof(uint64_t)) {
        uint64_t bits = random_next(random);
        memcpy(tape + at, &bits, sizeof bits);
    }
}

size_t mutate_records(uint8_t *tape, size_t size, size_t capacity, uint64_t *random) {
    enum { ALL_NEW, NEW_STEPS, NEW_ENDING, NEW_RECORD, INSERTED_STEP, MUTATIONS };
    size_t room = capacity / TAPE_RECORD_BYTES;
    size_t records = size / TAPE_RECORD_BYTES;
    size_t usual = room < USUAL_RECORDS ? room : USUAL_RECORDS;
    if (usual == 0)
        return size;
    uint64_t mutation = records < 2 ? ALL_NEW : random_next(random) % MUTATIONS;
    size_t chosen = records < 2 ? 0 : random_next(random) % (records < usual ? records : usual);
    if (mutation == NEW_RECORD) {
        randomize(tape, chosen, chosen + 1, random);
        return size;
    }
    /* A step of the generator reads two records. */
    if (mutation == INSERTED_STEP && records + 2 <= room) {
        memmove(tape + (chosen + 2) * TAPE_RECORD_BYTES, tape + chosen * TAPE_RECORD_BYTES,
                (records - chosen) * TAPE_RECORD_BYTES);
        randomize(tape, chosen, chosen + 2, random);
        return (records + 2) * TAPE_RECORD_BYTES;
    }
    /* The first record holds the case's features. */
    randomize(tape, mutation == ALL_NEW ? 0 : mutation == NEW_STEPS ? 1 : chosen, usual, random);
    return usual * TAPE_RECORD_BYTES;
}
