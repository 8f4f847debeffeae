#include "gpu/ptx/machine/special.h"

#include "gpu/ptx/machine/state.h"

static uintptr_t grid_workspace;

void special_set_grid_workspace(const void *address) {
    grid_workspace = (uintptr_t)address;
}

static unsigned axis_of(Dim3 size, unsigned axis) {
    return axis == 0 ? size.x : axis == 1 ? size.y : size.z;
}

static uint64_t thread_index(const Warp *warp, unsigned lane, unsigned axis) {
    Dim3 size = warp->block->run->request->block;
    unsigned thread = thread_of(warp, lane);
    if (size.x == warp->block->run->block_threads)
        return axis == 0 ? thread : 0;
    return axis == 0   ? thread % size.x
           : axis == 1 ? thread / size.x % size.y
                       : thread / size.x / size.y;
}

static uint64_t lane_mask(const Warp *warp, unsigned lane, unsigned relations) {
    (void)warp;
    uint32_t own = 1U << lane;
    return (relations & 1 ? own - 1 : 0) | (relations & 2 ? own : 0) |
           (relations & 4 ? ~(own | (own - 1)) : 0);
}

#define SPECIAL(name, expression)                                                                  \
    static uint64_t name(const Warp *warp, unsigned lane, unsigned index) {                        \
        __attribute__((unused)) const Run *run = warp->block->run;                                 \
        (void)lane;                                                                                \
        (void)index;                                                                               \
        return expression;                                                                         \
    }

/* clang-format off */
SPECIAL(block_size, axis_of(run->request->block, index))
SPECIAL(block_index, axis_of(warp->block->position, index))
SPECIAL(grid_size, axis_of(run->request->grid, index))
SPECIAL(lane_index, lane)
SPECIAL(warp_index, warp->index)
SPECIAL(multiprocessor, warp->block->index % MULTIPROCESSORS)
SPECIAL(grid_number, run->check.work.first)
SPECIAL(shared_bytes, run->request->dynamic_shared_bytes + index * run->kernel->traits.shared_bytes)
SPECIAL(workspace_half, run->request->is_cooperative ? (uint32_t)(grid_workspace >> index) : 0)
SPECIAL(fixed, index)

#define AXES(name, value) {name ".x", value, 0}, {name ".y", value, 1}, {name ".z", value, 2}

static const struct {
    const char *name;
    SpecialValue value;
    unsigned index;
    Type type;
} SPECIALS[] = {
    AXES("%tid", thread_index), AXES("%ntid", block_size),
    AXES("%ctaid", block_index), AXES("%nctaid", grid_size),
    {"%laneid", lane_index}, {"%warpid", warp_index},
    {"%nwarpid", fixed, MULTIPROCESSOR_THREADS / WARP_THREADS},
    {"%smid", multiprocessor}, {"%nsmid", fixed, MULTIPROCESSORS},
    {"%gridid", grid_number, 0, TYPE_U64},
    {"%lanemask_lt", lane_mask, 1}, {"%lanemask_eq", lane_mask, 2}, {"%lanemask_le", lane_mask, 3},
    {"%lanemask_gt", lane_mask, 4}, {"%lanemask_ge", lane_mask, 6},
    {"%dynamic_smem_size", shared_bytes, 0}, {"%total_smem_size", shared_bytes, 1},
    {"%envreg0", fixed, 0}, {"%envreg1", workspace_half, 32}, {"%envreg2", workspace_half, 0},
    {"%clock"}, {"%clock64"}, {"%clock_hi", NULL, 1},
    {"%globaltimer"}, {"%globaltimer_lo"}, {"%globaltimer_hi", NULL, 1},
};
/* clang-format on */

bool special_named(const char *name, size_t length, Special *special, Type *type) {
    for (size_t i = 0; i < COUNT_OF(SPECIALS); i++) {
        if (strlen(SPECIALS[i].name) == length && memcmp(SPECIALS[i].name, name, length) == 0) {
            *special = (Special){NO_SLOT, SPECIALS[i].value, SPECIALS[i].index};
            *type = SPECIALS[i].type ? SPECIALS[i].type : TYPE_U32;
            return true;
        }
    }
    return false;
}

bool special_read_clock(Warp *warp, const Instruction *instruction, uint32_t lanes) {
    const uint64_t ticks_a_read = 1000;
    warp->clock += ticks_a_read;
    EACH_LANE (lane, lanes)
        lane_set(warp, instruction->slots[0], lane, warp->clock);
    if (warp->has_taints)
        warp->running.frame->taints[register_index(instruction->slots[0])].lanes &= ~lanes;
    return true;
}
