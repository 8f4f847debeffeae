#include "graph/names.h"

#include <string.h>
#include <xxhash.h>

NameMap name_map_new(Arena *arena, size_t expected) {
    size_t size = 4;
    while (size < 2 * expected)
        size *= 2;
    return (NameMap){ARENA_NEW(arena, NameEntry, size), size - 1, .arena = arena};
}

static NameEntry *entry_for(const NameMap *map, const char *name) {
    size_t at = XXH3_64bits(name, strlen(name)) & map->mask;
    while (map->entries[at].name && strcmp(map->entries[at].name, name) != 0)
        at = (at + 1) & map->mask;
    return &map->entries[at];
}

ValueId name_map_find(const NameMap *map, const char *name) {
    const NameEntry *entry = entry_for(map, name);
    return entry->name ? entry->id : NO_VALUE;
}

static void grow(NameMap *map) {
    NameMap larger = name_map_new(map->arena, 2 * map->count);
    for (size_t at = 0; at <= map->mask; at++)
        if (map->entries[at].name)
            *entry_for(&larger, map->entries[at].name) = map->entries[at];
    larger.count = map->count;
    *map = larger;
}

bool name_map_add(NameMap *map, const char *name, ValueId id) {
    if (2 * map->count > map->mask)
        grow(map);
    NameEntry *entry = entry_for(map, name);
    if (entry->name)
        return false;
    *entry = (NameEntry){name, id};
    map->count++;
    return true;
}
