#include "gpu/ptx/instructions/families.h"

#include "gpu/ptx/instructions/arithmetic.h"
#include "gpu/ptx/machine/report.h"

static const Opcode *opcode_named(const char *name) {
    static const Opcode *const FAMILIES[] = {
        arithmetic_opcodes, comparison_opcodes,  conversion_opcodes, move_opcodes,
        load_opcodes,       atomic_opcodes,      control_opcodes,    collective_opcodes,
        matrix_opcodes,     asynchronous_opcodes};
    static GHashTable *by_name;
    if (!by_name) {
        by_name = g_hash_table_new(g_str_hash, g_str_equal);
        for (size_t i = 0; i < COUNT_OF(FAMILIES); i++)
            for (const Opcode *opcode = FAMILIES[i]; opcode->names; opcode++)
                for (char *rest = g_strdup(opcode->names); rest;)
                    g_hash_table_insert(by_name, strsep(&rest, " "), (void *)opcode);
    }
    return g_hash_table_lookup(by_name, name);
}

static bool stop_unsupported(Warp *warp, const Instruction *instruction, uint32_t lanes) {
    warp_note(warp, first_lane(lanes), violation_at(warp, CAUSE_UNSUPPORTED, instruction),
              "reaches `%s`, which the simulator lacks", (const char *)instruction->detail);
    return run_stop(warp->block->run, GRID_UNSUPPORTED);
}

static bool skip(Warp *warp, const Instruction *instruction, uint32_t lanes) {
    (void)warp;
    (void)instruction;
    (void)lanes;
    return true;
}

/* With the first operand that means nothing here, which is often the reason. */
static Phrase missing_text(const Statement *statement) {
    for (size_t i = 0; i < statement->operand_count; i++) {
        const Operand *operand = &statement->operands[i];
        if (operand->kind == OPERAND_NAME)
            return phrase("%s %.*s", statement->spelling, (int)operand->name.length,
                          operand->name.text);
    }
    return phrase("%s", statement->spelling);
}

void decode_statement(Decoder *decoder) {
    Statement *now = &decoder->now;
    Function *function = decoder->function;
    size_t code_before = function->code.count;
    size_t jumps_before = decoder->jumps.count;
    Slot guard = now->guard;
    const Opcode *opcode = opcode_named(now->name);
    (opcode ? opcode->decode : decode_operation)(decoder);
    decoder_finish_statement(decoder);
    if (now->is_refused) {
        function->code.count = code_before;
        decoder->jumps.count = jumps_before;
        now->guard = guard;
        Phrase text = missing_text(now);
        emit_step(decoder, stop_unsupported, text.text, strlen(text.text) + 1);
    } else if (function->code.count == code_before) {
        emit_step(decoder, skip, NULL, 0);
    }
}

/* It stops at 255, so that cores seldom write the same counter. */
static bool start_block(Warp *warp, const Instruction *instruction, uint32_t lanes) {
    (void)lanes;
    BasicBlock *block = (BasicBlock *)instruction->detail;
    /* Cores share it, and a write each time would make them wait for each other. */
    if (!block->has_run)
        block->has_run = true;
    for (const Group *group = warp->parked; group < warp->parked + warp->parked_count; group++)
        if (group->state == GROUP_READY)
            return false;
    return true;
}

void decode_block_start(Decoder *decoder, BasicBlock *block) {
    LIST_PUSH(decoder->scratch, decoder->function->code,
              ((Instruction){.step = start_block, .detail = block}));
}
