/* Branches, calls and ends. */
#include "gpu/ptx/instructions/families.h"
#include "gpu/ptx/machine/frame.h"
#include "gpu/ptx/machine/report.h"
#include "gpu/ptx/machine/system_calls.h"
#include "gpu/ptx/machine/warp.h"

/* It goes to the instruction that starts the basic block, at which lanes may meet others. */
static bool branch(Warp *warp, const Instruction *instruction, uint32_t lanes) {
    const Instruction *next = &warp->running.frame->function->code.items[instruction->target];
    GroupState state = next <= instruction ? warp_lap(warp, instruction) : GROUP_READY;
    if (lanes == warp->running.lanes && state == GROUP_READY) {
        warp->running.next = next;
        return true;
    }
    warp_park(warp, lanes, next, state);
    return false;
}

static void emit_branch(Decoder *decoder, const Operand *label) {
    require(decoder, label->name.length > 0);
    Jump jump = {decoder->function->code.count, label->name, decoder->scope, decoder->now.line};
    LIST_PUSH(decoder->scratch, decoder->jumps, jump);
    emit_step(decoder, branch, NULL, 0)->flow = FLOW_BRANCH;
}

static void decode_bra(Decoder *decoder) {
    take(decoder, "uni");
    emit_branch(decoder, &decoder->now.operands[0]);
}

/* As a branch for each label in turn. */
static void decode_brx(Decoder *decoder) {
    Statement *now = &decoder->now;
    const Operand *labels = &now->operands[1];
    take(decoder, "uni");
    if (!require(decoder, take(decoder, "idx") && labels->kind == OPERAND_LIST && !now->guard))
        return;
    Slot index = source(decoder, &now->operands[0], TYPE_U32);
    Slot is_chosen = temporary(decoder, TYPE_PRED);
    for (size_t i = 0; i < labels->count; i++) {
        emit(decoder, "setp.eq.u32", is_chosen, index, constant(decoder, i, TYPE_U32), 0);
        now->guard = is_chosen;
        emit_branch(decoder, &labels->items[i]);
        now->guard = NO_SLOT;
    }
}

static bool trap(Warp *warp, const Instruction *instruction, uint32_t lanes) {
    warp_note(warp, first_lane(lanes), violation_at(warp, CAUSE_TRAP, instruction),
              "stops the kernel");
    return run_stop(warp->block->run, GRID_TRAPPED);
}

static void decode_trap(Decoder *decoder) {
    emit_step(decoder, trap, NULL, 0)->flow = FLOW_LEAVE;
}

static bool exit_lanes(Warp *warp, const Instruction *instruction, uint32_t lanes) {
    (void)instruction;
    Block *block = warp->block;
    if (lanes & warp->last_store_lanes) {
        block->leaver_store = warp->last_store;
        block->leaver = thread_of(warp, first_lane(lanes & warp->last_store_lanes));
    }
    for (Frame *frame = warp->running.frame, *caller; frame; frame = caller) {
        caller = frame->caller;
        frame_leave(block, frame, lanes);
    }
    warp->live &= ~lanes;
    warp->running.lanes &= ~lanes;
    return false;
}

static size_t parameter_at(const Frame *frame, unsigned lane, uint32_t offset) {
    return lane * frame_lane_bytes(frame->function) + frame->function->local_bytes + offset;
}

static void pass(const Warp *warp, uint32_t lanes, const Frame *to, const Parameters *targets,
                 const Frame *from, const Parameters *sources) {
    for (size_t i = 0; i < MIN(targets->count, sources->count); i++) {
        size_t bytes = MIN(targets->items[i].bytes, sources->items[i].bytes);
        EACH_LANE (lane, bytes > 0 ? lanes : 0) {
            size_t there = parameter_at(to, lane, targets->items[i].offset);
            size_t here = parameter_at(from, lane, sources->items[i].offset);
            memcpy(to->memory + there, from->memory + here, bytes);
            if (warp->is_checked)
                memcpy(to->origins + there, from->origins + here, bytes * sizeof(Origin));
        }
    }
}

static bool return_lanes(Warp *warp, const Instruction *instruction, uint32_t lanes) {
    Frame *frame = warp->running.frame;
    if (!frame->caller)
        return exit_lanes(warp, instruction, lanes);
    const Call *call = frame->call->detail;
    pass(warp, lanes, frame->caller, &call->results, frame, &frame->function->results);
    warp_park(warp, warp->running.lanes & ~lanes, warp->running.next, GROUP_READY);
    warp_switch_to(warp, (Group){frame->caller, frame->call + 1, lanes});
    frame_leave(warp->block, frame, lanes);
    return warp->parked_count == 0;
}

static void decode_ret(Decoder *decoder) {
    take(decoder, "uni");
    Step step = strcmp(decoder->now.name, "ret") == 0 ? return_lanes : exit_lanes;
    emit_step(decoder, step, NULL, 0)->flow = FLOW_LEAVE;
}

static bool enter(Warp *warp, const Instruction *instruction, uint32_t lanes,
                  const Function *callee) {
    const Call *call = instruction->detail;
    Frame *caller = warp->running.frame;
    if (callee->state != FUNCTION_DECODED || caller->depth == MOST_CALL_DEPTH) {
        warp_note(warp, first_lane(lanes), violation_at(warp, CAUSE_UNSUPPORTED, instruction),
                  "calls %.200s, which %s", callee->symbol,
                  caller->depth == MOST_CALL_DEPTH ? "is too deep a call" : "the simulator lacks");
        return run_stop(warp->block->run, GRID_UNSUPPORTED);
    }
    Frame *frame = frame_enter(warp, callee, instruction, lanes);
    pass(warp, lanes, frame, &callee->parameters, caller, &call->arguments);
    warp_park(warp, warp->running.lanes & ~lanes, warp->running.next, GROUP_READY);
    GroupState state = callee == caller->function ? warp_lap(warp, instruction) : GROUP_READY;
    warp_switch_to(warp, (Group){frame, callee->code.items, lanes});
    if (state != GROUP_READY)
        warp_park(warp, lanes, callee->code.items, state);
    return state == GROUP_READY;
}

static bool call_directly(Warp *warp, const Instruction *instruction, uint32_t lanes) {
    return enter(warp, instruction, lanes, ((const Call *)instruction->detail)->callee);
}

/* Lanes with another address come back to it later. */
static bool call_by_address(Warp *warp, const Instruction *instruction, uint32_t lanes) {
    Slot slot = ((const Call *)instruction->detail)->address;
    const Function *const *callees = slot_at(warp, slot);
    const Function *callee = callees[first_lane(lanes)];
    taint_check(warp, instruction, slot, lanes, "a call");
    uint32_t others = 0;
    EACH_LANE (lane, lanes)
        others |= (uint32_t)(callees[lane] != callee) << lane;
    warp_park(warp, others, instruction, GROUP_READY);
    if (g_hash_table_contains(warp->running.frame->function->module->functions, callee) &&
        !callee->is_kernel)
        return enter(warp, instruction, lanes & ~others, callee);
    warp_note(warp, first_lane(lanes), violation_at(warp, CAUSE_OUT_OF_BOUNDS, instruction),
              "calls an address that is no function's");
    return run_stop(warp->block->run, GRID_ILLEGAL_ADDRESS);
}

static Parameters read_parameters(Decoder *decoder, const Operand *list) {
    Parameters parameters = {0};
    for (size_t i = 0; list->kind == OPERAND_LIST && i < list->count; i++) {
        const Operand *item = &list->items[i];
        uint64_t offset = item->offset - window_start(1, PRIVATE_WINDOW_BITS);
        if (require(decoder, item->kind == OPERAND_VARIABLE && item->space == SPACE_PRIVATE &&
                                 offset <= decoder->function->parameter_bytes &&
                                 offset + item->bytes <= decoder->function->parameter_bytes))
            LIST_PUSH(decoder->arena, parameters,
                      ((KernelParameter){(uint32_t)offset, item->bytes}));
    }
    return parameters;
}

static void decode_call(Decoder *decoder) {
    Function *function = decoder->function;
    const Operand *operands = decoder->now.operands;
    take(decoder, "uni");
    Call call = {.results = read_parameters(decoder, operands)};
    operands += operands->kind == OPERAND_LIST;
    call.arguments = read_parameters(decoder, &operands[1]);
    call.callee = operands->function;
    call.address = source(decoder, operands, TYPE_U64);
    Step system_call =
        call.callee && !call.callee->header ? system_call_named(call.callee->symbol) : NULL;
    function->calls_by_address |= !call.callee;
    function->synchronizes |= system_call && strcmp(call.callee->symbol, "__assertfail") != 0;
    EMIT_STEP(decoder,
              system_call   ? system_call
              : call.callee ? call_directly
                            : call_by_address,
              call);
}

/* A sleep says that a loop is waiting. */
static bool sleep_briefly(Warp *warp, const Instruction *instruction, uint32_t lanes) {
    (void)lanes;
    warp_note_poll(warp, instruction->site);
    return true;
}

static void decode_nanosleep(Decoder *decoder) {
    emit_step(decoder, sleep_briefly, NULL, 0);
}

const Opcode control_opcodes[] = {{"bra", decode_bra},
                                  {"brx", decode_brx},
                                  {"ret exit", decode_ret},
                                  {"call", decode_call},
                                  {"trap brkpt", decode_trap},
                                  {"nanosleep", decode_nanosleep},
                                  {0}};
