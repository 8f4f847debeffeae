#include "reference/rewrites/origin.h"

void origin_add(TensorOrigin *origin, OriginSource source, double steps, int64_t count,
                Arena *arena) {
    if (steps <= origin->steps[source])
        return;
    origin->steps[source] = steps;
    if (source < SIZED_SOURCES && !origin->sizes[source])
        origin->sizes[source] = ARENA_NEW(arena, double, count);
}

void origin_join(TensorOrigin *whole, const TensorOrigin *part, int64_t count, Arena *arena) {
    bool is_constant = origin_has(whole, FROM_CONSTANTS) && origin_has(part, FROM_CONSTANTS);
    for (OriginSource source = 0; source < SOURCE_COUNT; source++)
        origin_add(whole, source, part->steps[source], count, arena);
    whole->steps[FROM_CONSTANTS] = is_constant;
}
