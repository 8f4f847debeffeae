/* What --like, --require and --val-range aim the generator at. */
#pragma once
#include "graph/feed/requirements.h"

/* As the user wrote them. */
typedef struct {
    const char *like; /* NULL or empty for none */
    Strings requirements;
    Strings ranges;
} AimFlags;

enum { LARGEST_SYMBOL = 1 << 18 };

/* A dynamic extent of the model's inputs. One with no name is a symbol of its own. */
typedef struct {
    const char *name;
    LIST(int32_t) sizes; /* rising: those that no condition rules out by itself */
} Symbol;

typedef struct {
    AimFlags flags;
    Requirements required; /* its model is that of --like */
    LIST(Symbol) symbols;
    int (*symbol_at)[MAX_RANK]; /* by input and axis: a position among the symbols, or -1 */
} Aim;

/* Reads --require and --val-range, which do not name a model yet. */
bool aim_read_requirements(const AimFlags *flags, Arena *arena, Requirements *required,
                           Status *status);

/* Reads all three. Returns NULL on failure. */
const Aim *aim_load(const AimFlags *flags, Arena *arena, Status *status);
