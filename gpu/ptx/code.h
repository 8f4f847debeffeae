/* A module as it is read, and its functions as they are decoded. */
#pragma once

#include <glib.h>

#include "base/arena.h"
#include "gpu/check/memory.h"
#include "gpu/check/site.h"
#include "gpu/device.h"
#include "gpu/ptx/lanes/operation.h"
#include "gpu/ptx/module.h"

typedef enum {
    SPACE_GENERIC,
    SPACE_GLOBAL, /* and constant */
    SPACE_SHARED,
    SPACE_PRIVATE, /* local memory and parameters */
} Space;

/* Each shared array and each frame has a window of addresses to itself, and starts in the middle of
 * it, so that an overrun is never taken for an access to a neighbour. */
enum {
    SHARED_WINDOW_BITS = 19,
    SHARED_WINDOWS = 1 << (32 - SHARED_WINDOW_BITS),
    DYNAMIC_WINDOW = 1,
    RESERVED_WINDOW = 2,     /* the system's own, which cooperative groups use */
    FIRST_KERNEL_WINDOW = 3, /* numbered anew for each kernel */
    FIRST_MODULE_WINDOW = 1024,
    MOST_SHARED_BYTES = 1 << (SHARED_WINDOW_BITS - 1),
    /* A frame has two: one for its local variables, and then one for its parameters. The kernel's
     * own parameters are those of depth 0. */
    PRIVATE_WINDOW_BITS = 21,
    MOST_CALL_DEPTH = (1 << (32 - PRIVATE_WINDOW_BITS - 1)) - 1,
    MOST_LOCAL_BYTES = 512 << 10,
};

static inline uint32_t window_start(unsigned window, unsigned bits) {
    return window << bits | 1U << (bits - 1);
}

/* What makes a generic address of one in a space. */
static inline uint64_t space_base(Space space) {
    return space >= SPACE_SHARED ? (uint64_t)(0x10 + space) << 40 : 0;
}

/* Where the 32 lanes of a register or a constant lie. */
typedef uint32_t Slot;

enum {
    SLOT_IS_CONSTANT = 1,
    SLOT_IS_WIDE = 2,
    SLOT_BYTES = 128,                           /* twice that if it is wide */
    NO_SLOT = 0,                                /* it can be written, and holds nothing */
    FRAME_SLOT = 2 * SLOT_BYTES | SLOT_IS_WIDE, /* the private address of the frame's windows */
    FIRST_FREE_SLOT = 4 * SLOT_BYTES,
};

static inline size_t register_index(Slot slot) {
    return slot / SLOT_BYTES;
}

typedef struct Warp Warp;
typedef struct Instruction Instruction;

/* Runs an instruction for some lanes. Returns false if the warp must choose anew who runs. */
typedef bool (*Step)(Warp *warp, const Instruction *instruction, uint32_t lanes);

struct Instruction {
    LaneFunction compute; /* if it only makes slots[0] of the other slots; else NULL */
    Step step;
    Slot slots[1 + MOST_SOURCES];
    Slot guard;
    uint32_t guard_flip; /* all ones for `@!p` */
    Site site;
    union {
        const void *detail; /* the step's own */
        const Operation *operation;
        size_t target; /* of a branch: an index into the function's code */
    };
    enum { FLOW_ON, FLOW_BRANCH, FLOW_BARRIER, FLOW_LEAVE } flow;
    bool is_in_library; /* so a report names the user's call of its function, if there is one */
};

typedef struct {
    uint32_t window;
    uint32_t bytes;
    uint32_t alignment;
} SharedArray;

/* The lane of a special register that is the same throughout a call. */
typedef uint64_t (*SpecialValue)(const Warp *warp, unsigned lane, unsigned index);

typedef struct {
    Slot slot;
    SpecialValue value;
    unsigned index;
} Special;

typedef LIST(KernelParameter) Parameters;

typedef struct Function {
    Module *module;
    const char *symbol;
    bool is_kernel;
    const char
        *header; /* in the module's text, at its results or its name; NULL if it has no body */
    unsigned header_line;
    enum { FUNCTION_UNREAD, FUNCTION_DECODED, FUNCTION_BROKEN } state;
    const Status *failure;

    /* The rest is set when it is decoded. */
    Parameters results;
    Parameters parameters;
    uint32_t parameter_bytes; /* with those that it passes to others */
    uint32_t local_bytes;
    uint32_t register_bytes;
    unsigned most_threads;
    Dim3 required_block; /* zero for any */
    LIST(Instruction) code;
    char *constants;
    LIST(bool) is_read; /* by register_index */
    LIST(Special) specials;
    LIST(SharedArray) shared;
    LIST(struct Function *) callees; /* and those whose address it takes */
    LIST(BasicBlock *) blocks;
    bool calls_by_address;
    bool synchronizes; /* with other blocks or the host, so that the order of blocks matters */
} Function;

struct Kernel {
    Function *function;
    bool is_prepared;
    KernelTraits traits;
    LIST(SharedArray) shared; /* these three are with those of all that it calls */
    LIST(BasicBlock *) blocks;
    bool synchronizes;
    uint16_t *array_in_window; /* one more than its index in `shared`, or 0 */
    size_t window_count;
};

/* What a name stands for outside any function. */
typedef struct {
    Function *function;
    Kernel *kernel;
    Space space;
    Region *region;    /* of a global variable */
    SharedArray array; /* its window is 0 until a function uses it */
} Symbol;

struct Module {
    Arena arena;
    const char *text;
    unsigned architecture;
    GHashTable *symbols;   /* by name */
    GHashTable *functions; /* a set, to check an address that is called */
    GHashTable *files;     /* paths by the text of their number */
    LIST(Kernel *) kernels;
    LIST(Region *) variables;
    LIST(Function *) tabled; /* those whose address is in a variable */
    uint32_t shared_windows;
};
