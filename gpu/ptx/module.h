/* A PTX module that is loaded on the simulated GPU. Callers take turns. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/status.h"

typedef struct Module Module;
typedef struct Kernel Kernel;

enum { MAX_PTX_BYTES = 1 << 30 };

/* How a place starts in PTX that has no source lines. */
#define PTX_LINE "PTX line "

/* Reads a module's declarations, and makes its variables. It keeps a copy of the text, and decodes
 * a function when it is first needed. Returns NULL as STATUS_INVALID, with the line. */
Module *module_load(const char *text, size_t size, Status *status);

void module_unload(Module *module);

/* Whether it was built with -lineinfo. */
bool module_has_lines(const Module *module);

/* Finds a `.global` or `.const` variable by its name in the PTX. */
bool module_variable(const Module *module, const char *name, void **address, size_t *bytes);

/* A kernel by its name in the PTX, or NULL. */
Kernel *module_kernel(const Module *module, const char *name);

/* The module's kernels in turn; NULL past the last. */
Kernel *module_kernel_at(const Module *module, size_t index);

/* Without its parameters. The text lasts. */
const char *symbol_demangled(const char *symbol);

/* The same of a kernel, which need not be prepared. */
const char *kernel_name(const Kernel *kernel);

typedef struct {
    uint32_t offset;
    uint32_t bytes;
} KernelParameter;

typedef struct {
    const char *symbol; /* as in the PTX */
    const char *name;   /* as symbol_demangled gives it */
    const KernelParameter *parameters;
    size_t parameter_count;
    size_t parameter_bytes;
    size_t shared_bytes; /* static */
    size_t local_bytes;
    unsigned most_threads; /* in a block */
    unsigned architecture; /* 80 for `.target sm_80` */
} KernelTraits;

/* Decodes a kernel and all that it calls, if that is still to do. Returns NULL as STATUS_INVALID
 * for bad syntax. An instruction that the simulator lacks is no error until a thread reaches it. */
const KernelTraits *kernel_prepare(Kernel *kernel, Status *status);

typedef struct {
    const char *file; /* it outlives the module */
    uint32_t line;
} SourceLine;

typedef struct {
    uint64_t id;    /* the same in every process */
    bool has_run;   /* whoever reads it may clear it */
    bool was_noted; /* for the same reader */
    const SourceLine *lines;
    size_t line_count;
} BasicBlock;

/* The basic blocks of a prepared kernel and of all that it calls. */
BasicBlock *const *kernel_blocks(const Kernel *kernel, size_t *count);
