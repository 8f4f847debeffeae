/* The library that gives afl-fuzz the mutations of whole records. */
#include <stdlib.h>
#include <string.h>

#include "fuzz/engines/exchange.h"
#include "fuzz/engines/mutate.h"

#define EXPORTED __attribute__((visibility("default")))

typedef struct {
    uint64_t random;
    uint8_t tape[LONGEST_TAPE];
} Mutator;

EXPORTED void *afl_custom_init(void *afl, unsigned seed) {
    (void)afl;
    Mutator *mutator = malloc(sizeof *mutator);
    if (mutator)
        mutator->random = (uint64_t)seed << 32;
    return mutator;
}

EXPORTED size_t afl_custom_fuzz(Mutator *mutator, const uint8_t *tape, size_t size,
                                uint8_t **result, const uint8_t *other, size_t other_size,
                                size_t most) {
    (void)other;
    (void)other_size;
    size_t capacity = most < LONGEST_TAPE ? most : LONGEST_TAPE;
    size = size < capacity ? size : capacity;
    memcpy(mutator->tape, tape, size);
    *result = mutator->tape;
    return mutate_records(mutator->tape, size, capacity, &mutator->random);
}

EXPORTED void afl_custom_deinit(Mutator *mutator) {
    free(mutator);
}
