#include "gpu/ptx/machine/frame.h"

static Frame *take_frame(Block *block, const Function *function) {
    Frame *frame = block->spare_frames ? block->spare_frames : g_new0(Frame, 1);
    block->spare_frames = frame->caller;
    if (!frame->registers || frame->register_capacity < function->register_bytes) {
        frame->register_capacity = function->register_bytes;
        g_aligned_free(frame->registers);
        g_free(frame->taints);
        frame->registers = g_aligned_alloc0(1, frame->register_capacity, SLOT_BYTES);
        frame->taints = g_new0(Taint, frame->register_capacity / SLOT_BYTES);
    }
    size_t bytes = frame_lane_bytes(function) * WARP_THREADS;
    if (frame->memory_capacity < bytes) {
        frame->memory_capacity = bytes;
        frame->memory = g_realloc(frame->memory, bytes);
        frame->origins = g_renew(Origin, frame->origins, bytes);
    }
    return frame;
}

static void clear_locals(const Warp *warp, const Frame *frame) {
    const Function *function = frame->function;
    size_t lane_bytes = frame_lane_bytes(function);
    EACH_LANE (lane, lane_bytes ? frame->lanes : 0) {
        memory_poison(frame->memory + lane * lane_bytes, lane_bytes);
        if (!warp->is_checked || !frame->origins)
            continue;
        Origin *origins = frame->origins + lane * lane_bytes;
        memset(origins, 0xff, function->local_bytes * sizeof *origins);
        memset(origins + function->local_bytes, 0, function->parameter_bytes * sizeof *origins);
    }
}

Frame *frame_enter(Warp *warp, const Function *function, const Instruction *call, uint32_t lanes) {
    Frame *frame = take_frame(warp->block, function);
    Frame *caller = call ? warp->running.frame : NULL;
    frame->function = function;
    frame->caller = caller;
    frame->call = call;
    frame->depth = caller ? caller->depth + 1 : 1;
    frame->lanes = lanes;
    frame->user_site = !caller ? 0 : call->is_in_library ? caller->user_site : call->site;
    clear_locals(warp, frame);
    uint64_t *windows = (uint64_t *)(frame->registers + register_index(FRAME_SLOT) * SLOT_BYTES);
    for (unsigned lane = 0; lane < WARP_THREADS; lane++)
        windows[lane] = (uint64_t)frame->depth << (PRIVATE_WINDOW_BITS + 1);
    LIST_EACH (special, function->specials) {
        void *slot = frame->registers + register_index(special->slot) * SLOT_BYTES;
        for (unsigned lane = 0; lane < WARP_THREADS; lane++) {
            uint64_t value = special->value(warp, lane, special->index);
            if (special->slot & SLOT_IS_WIDE)
                ((uint64_t *)slot)[lane] = value;
            else
                ((uint32_t *)slot)[lane] = (uint32_t)value;
        }
    }
    return frame;
}

void frame_leave(Block *block, Frame *frame, uint32_t lanes) {
    frame->lanes &= ~lanes;
    if (frame->lanes)
        return;
    if (frame->has_taints)
        memset(frame->taints, 0, frame->function->register_bytes / SLOT_BYTES * sizeof(Taint));
    frame->has_taints = false;
    frame->caller = block->spare_frames;
    block->spare_frames = frame;
}

void frames_free_spare(Block *block) {
    for (Frame *frame; (frame = block->spare_frames);) {
        block->spare_frames = frame->caller;
        g_aligned_free(frame->registers);
        g_free(frame->taints);
        g_free(frame->memory);
        g_free(frame->origins);
        g_free(frame);
    }
}
