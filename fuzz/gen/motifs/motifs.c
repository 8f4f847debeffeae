/* Draws a motif, and whether it is whole or a near miss. */
#include "fuzz/gen/motifs/catalog.h"
#include "fuzz/gen/motifs/instance.h"
#include "fuzz/gen/steps.h"

/* Many a miss makes no valid graph, and not every motif fits a case's operators and opset. */
enum { MOTIF_ATTEMPTS = 3, INSTANCE_ATTEMPTS = 3 };

void step_add_motif(Builder *builder) {
    Tape *tape = builder->tape;
    int *weights = ARENA_NEW(builder->arena, int, motif_count);
    for (size_t i = 0; i < motif_count; i++)
        weights[i] = motifs[i].weight;
    int misses = TAPE_WEIGHTED(tape, 30, 55, 15);
    bool is_read = tape_chance(tape, 40);
    ValueId result = NO_VALUE;
    for (int attempt = 0; attempt < MOTIF_ATTEMPTS && result == NO_VALUE; attempt++) {
        const Motif *motif = &motifs[tape_weighted(tape, weights, motif_count)];
        for (int again = 0; again < INSTANCE_ATTEMPTS && result == NO_VALUE; again++)
            result = motif_add(builder, motif->text, misses);
    }
    /* Runtimes leave alone many a node whose output is the graph's. */
    if (is_read && value_ids_contain(&builder->visible, result))
        step_add(builder, OP_UNKNOWN, result);
}
