/* Graphs that runtimes fuse or rewrite, as text. docs/motifs.md describes the notation. */
#pragma once

#include <stddef.h>

typedef struct {
    const char *name;
    int weight; /* unused in a fragment */
    const char *text;
} Motif;

extern const Motif motifs[];
extern const size_t motif_count;

/* What <name> stands for in a text. */
extern const Motif fragments[];
extern const size_t fragment_count;
