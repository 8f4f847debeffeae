/* The instructions, by family. Each family's file has both their decoding and their steps. */
#pragma once

#include "gpu/ptx/read/decoder.h"

typedef struct {
    const char *names; /* parted by spaces */
    void (*decode)(Decoder *decoder);
} Opcode;

/* Each ends with a zeroed one. A name that none has is looked for among the operations. */
extern const Opcode arithmetic_opcodes[], comparison_opcodes[], conversion_opcodes[],
    move_opcodes[], load_opcodes[], atomic_opcodes[], asynchronous_opcodes[], control_opcodes[],
    collective_opcodes[], matrix_opcodes[];

/* Adds the statement's instructions, or else one that stops whoever reaches it. */
void decode_statement(Decoder *decoder);

/* Adds the instruction that counts a basic block's runs, and at which parted lanes meet again. */
void decode_block_start(Decoder *decoder, BasicBlock *block);
