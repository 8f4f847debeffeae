/* A binary trie that branches only on the bits in which its keys differ. */
#include "gpu/check/vector_clock.h"

struct VectorClock {
    uint64_t prefix; /* a leaf's key; else the bits above `bit` that all its keys have */
    uint64_t bit;    /* 0 in a leaf */
    union {
        const VectorClock *sides[2];
        uint32_t time;
    };
};

static uint64_t bits_above(uint64_t key, uint64_t bit) {
    return key & ~(bit | (bit - 1));
}

uint32_t vector_clock_get(const VectorClock *clock, uint64_t key) {
    while (clock && clock->bit)
        clock = clock->sides[(key & clock->bit) != 0];
    return clock && clock->prefix == key ? clock->time : 0;
}

static const VectorClock *keep(Arena *arena, VectorClock node) {
    return arena_copy(arena, &node, sizeof node);
}

static bool has_sides(const VectorClock *node, const VectorClock *const sides[2]) {
    return node->sides[0] == sides[0] && node->sides[1] == sides[1];
}

const VectorClock *vector_clock_join(Arena *arena, const VectorClock *one,
                                     const VectorClock *other) {
    if (!one || !other || one == other)
        return one ? one : other;
    if (one->bit < other->bit)
        return vector_clock_join(arena, other, one);
    VectorClock node = *one;
    if (one->bit == other->bit && one->prefix == other->prefix) {
        if (!one->bit)
            return one->time >= other->time ? one : other;
        for (int side = 0; side < 2; side++)
            node.sides[side] = vector_clock_join(arena, one->sides[side], other->sides[side]);
        if (has_sides(other, node.sides))
            return other;
    } else if (one->bit > other->bit && bits_above(other->prefix, one->bit) == one->prefix) {
        bool side = other->prefix & one->bit;
        node.sides[side] = vector_clock_join(arena, one->sides[side], other);
    } else {
        node.bit = (uint64_t)1 << (63 - __builtin_clzll(one->prefix ^ other->prefix));
        node.prefix = bits_above(one->prefix, node.bit);
        bool side = one->prefix & node.bit;
        node.sides[side] = one;
        node.sides[!side] = other;
        return keep(arena, node);
    }
    return has_sides(one, node.sides) ? one : keep(arena, node);
}

const VectorClock *vector_clock_raise(Arena *arena, const VectorClock *clock, uint64_t key,
                                      uint32_t time) {
    if (vector_clock_get(clock, key) >= time)
        return clock;
    return vector_clock_join(arena, clock, keep(arena, (VectorClock){key, .time = time}));
}
