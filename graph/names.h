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
} NameMap;

/* A map that can take `most` names. */
NameMap name_map_new(Arena *arena, size_t most);

/* The value of a name, or NO_VALUE. */
ValueId name_map_find(const NameMap *map, const char *name);

/* Adds a name, which is not copied. Returns false if it is there already. */
bool name_map_add(NameMap *map, const char *name, ValueId id);
