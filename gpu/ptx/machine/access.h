/* One access to memory by each of some lanes, with its checks. A bad one is left out: it reads
 * zero, and writes nothing. */
#pragma once

#include "gpu/ptx/machine/taint.h"

enum { MOST_ACCESS_BYTES = 32 };

typedef struct {
    const Instruction *instruction;
    Space space;
    unsigned kind; /* ACCESS_ bits */
    unsigned bytes;
    bool is_async;
    uint32_t lanes;
    /* Each lane's bytes in turn, to be filled or stored. With none, only `places` is set. */
    char *data;
    /* Of a read, what it found; of a write, what it stores. */
    Taint taint;
    uint32_t undefined[WARP_THREADS]; /* for the lanes in `taint`, a bit for each byte */
    uint64_t addresses[WARP_THREADS];
    /* Set for a strong or an asynchronous access. A bad one has NULL. */
    char *places[WARP_THREADS];
    Region *regions[WARP_THREADS];
} WarpAccess;

/* Starts one at a register's addresses plus an offset. */
void access_start(WarpAccess *access, const Warp *warp, const Instruction *instruction, Slot base,
                  uint64_t offset, uint32_t lanes);

void access_perform(Warp *warp, WarpAccess *access);

/* The usual access, done the short way: a plain one, by a whole warp with no undefined value, of
 * neighbouring global addresses. Returns false if it must be done in full after all. */
bool access_usual(Warp *warp, const Instruction *instruction, const uint64_t *addresses,
                  uint64_t offset, unsigned kind, unsigned bytes, char *data);

/* A plain read by one lane at a generic address. Returns false if it was bad. */
bool access_read_one(Warp *warp, const Instruction *instruction, unsigned lane, uint64_t address,
                     void *data, unsigned bytes);

/* The space that a generic address lies in. */
static inline Space space_of(uint64_t address) {
    uint64_t base = address >> 32 << 32;
    return base == space_base(SPACE_SHARED)    ? SPACE_SHARED
           : base == space_base(SPACE_PRIVATE) ? SPACE_PRIVATE
                                               : SPACE_GLOBAL;
}

/* The bits of `count` bytes from `first` on, as in `undefined`. */
static inline uint32_t byte_range(unsigned first, unsigned count) {
    return (uint32_t)((((uint64_t)1 << count) - 1) << first);
}

/* The lanes of a read in which all of some bytes are undefined. */
Taint access_taint(const WarpAccess *access, unsigned first, unsigned count);

/* Says that some bytes of a write are undefined. */
void access_add_taint(WarpAccess *access, Taint taint, unsigned first, unsigned count);
