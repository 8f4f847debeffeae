/* A launch, its blocks and their warps while they run.
 *
 * The lanes of a warp that are at one place form a group, and run together. Groups take turns, so
 * lanes are as independent as they have been since Volta. */
#pragma once

#include <stdatomic.h>

#include "gpu/check/shadow.h"
#include "gpu/ptx/code.h"
#include "gpu/ptx/grid.h"

enum { BARRIERS = 16 };

/* For a static function whose loops over lanes gain from the widest vectors that there are. */
#if defined(__x86_64__) && __has_attribute(target_clones)
#define VECTORIZED __attribute__((target_clones("avx2", "default")))
#else
#define VECTORIZED
#endif

/* Where an undefined value came from: a site, and in the low bits why. 0 for a defined value. */
typedef uint32_t Origin;

typedef struct {
    uint32_t lanes;
    Origin origin;
} Taint;

/* One call of a function, by some lanes of a warp. */
typedef struct Frame {
    const Function *function;
    struct Frame *caller; /* or the next spare one */
    const Instruction *call;
    unsigned depth;
    uint32_t lanes; /* that have not left it */
    Site user_site; /* of the innermost call in the user's own code */
    char *registers;
    Taint *taints; /* by register_index */
    bool has_taints;
    char *memory;    /* lane by lane: local variables, then parameters */
    Origin *origins; /* of each of those bytes, when the launch is checked */
    size_t register_capacity;
    size_t memory_capacity;
} Frame;

typedef enum {
    GROUP_READY,
    GROUP_SPINNING,   /* it has let the others go first */
    GROUP_WAITING,    /* for other lanes, at the instruction before `next` */
    GROUP_AT_BARRIER, /* for other warps, likewise */
} GroupState;

typedef struct {
    Frame *frame;
    const Instruction *next;
    uint32_t lanes;
    GroupState state;
} Group;

/* What a lane brings to an instruction that lanes execute together. */
typedef struct {
    uint64_t values[WARP_THREADS];
    uint32_t members[WARP_THREADS];
    Taint taint;
} Posted;

/* A cp.async that has not been waited for. */
typedef struct {
    Region *array;
    uint32_t offset;
    uint8_t bytes;
    uint8_t lane;
    uint32_t batch;
} AsyncCopy;

typedef struct Block Block;

struct Warp {
    char *bases[2]; /* of the running frame's registers, and of its constants */
    Group running;
    bool has_taints;
    bool has_arrived; /* at a barrier where it does not wait, which the block must see first */
    bool is_busy;     /* in a long loop that waits for nothing */
    bool is_checked;
    uint32_t live;
    unsigned index;
    Block *block;
    unsigned parked_count;
    Group parked[WARP_THREADS];
    /* To tell when a loop only waits. */
    unsigned laps;
    uint64_t polled;
    uint64_t last_polled;
    Site last_loop_site;
    uint64_t clock;
    /* The last store since a barrier, by its place in the kernel's own code. */
    const Instruction *last_store;
    uint32_t last_store_lanes;
    unsigned barrier;
    Posted posted;
    GArray *copies;
    uint32_t batches[WARP_THREADS];
};

typedef struct {
    uint32_t warps;    /* that have arrived */
    uint32_t expected; /* threads; 0 for all that have not exited */
    uint32_t votes;
    uint32_t ayes;
    const VectorClock *gathered;
} Barrier;

typedef struct {
    const GridLaunch *request;
    const Kernel *kernel;
    unsigned block_threads;
    LaunchCheck check;
    _Atomic GridEnd end;
} Run;

struct Block {
    Run *run;
    uint64_t index;
    Dim3 position;
    unsigned warp_count;
    uint32_t live_warps;
    uint32_t used_barriers;
    bool has_signalled; /* a strong write has changed memory */
    Barrier barriers[BARRIERS];
    /* A thread that stored something and then exited, since the last barrier. */
    const Instruction *leaver_store;
    unsigned leaver;
    Region *arrays; /* as the kernel's `shared` */
    size_t array_count;
    char *shared_memory;
    Frame *spare_frames;
    BlockOrder order;
    Warp warps[BLOCK_WARPS];
};

static inline void *slot_at(const Warp *warp, Slot slot) {
    return warp->bases[slot & SLOT_IS_CONSTANT] + (slot & ~(Slot)(SLOT_BYTES - 1));
}

static inline uint32_t *narrow_lanes(const Warp *warp, Slot slot) {
    return slot_at(warp, slot);
}

static inline uint64_t *wide_lanes(const Warp *warp, Slot slot) {
    return slot_at(warp, slot);
}

static inline uint64_t lane_get(const Warp *warp, Slot slot, unsigned lane) {
    return slot & SLOT_IS_WIDE ? wide_lanes(warp, slot)[lane] : narrow_lanes(warp, slot)[lane];
}

static inline void lane_set(const Warp *warp, Slot slot, unsigned lane, uint64_t value) {
    if (slot & SLOT_IS_WIDE)
        wide_lanes(warp, slot)[lane] = value;
    else
        narrow_lanes(warp, slot)[lane] = (uint32_t)value;
}

static inline unsigned first_lane(uint32_t lanes) {
    return (unsigned)__builtin_ctz(lanes);
}

static inline unsigned thread_of(const Warp *warp, unsigned lane) {
    return warp->index * WARP_THREADS + lane;
}

/* Makes a group the one whose registers the slots name. */
static inline void warp_switch_to(Warp *warp, Group group) {
    warp->running = group;
    warp->bases[0] = group.frame->registers;
    warp->bases[1] = group.frame->function->constants;
}

static inline Site site_in(const Frame *frame, const Instruction *instruction) {
    return instruction->is_in_library && frame->user_site ? frame->user_site : instruction->site;
}

/* An instruction of the kernel's own, or else the kernel's call that led to it. */
static inline const Instruction *place_in_kernel(const Frame *frame,
                                                 const Instruction *instruction) {
    for (; frame->caller; frame = frame->caller)
        instruction = frame->call;
    return instruction;
}

/* For lanes that run in step, which a tuned library takes to order their accesses. */
static inline void warp_order_if_tolerated(Warp *warp, uint32_t lanes) {
    if (lanes && warp->is_checked && warp->block->run->check.tolerance == TOLERATES_IDIOMS)
        order_warp_sync(&warp->block->order, warp->index, lanes, lanes == warp->live);
}
