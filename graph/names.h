/* A map from names to values. */
#pragma once

#include "graph/model.h"

typedef struct {
    const char *name;
    ValueId id;
} NameEntry;

typedef struct {
    NameEntry *entries;
    size_t mask;
    size_t count;
    Arena *arena;
} NameMap;

/* A map with room for `expected` names. It grows in the arena if there are more. */
NameMap name_map_new(Arena *arena, size_t expected);

/* The value of a name, or NO_VALUE. */
ValueId name_map_find(const NameMap *map, const char *name);

/* Adds a name, which is not copied. Returns false if it is there already. */
bool name_map_add(NameMap *map, const char *name, ValueId id);
