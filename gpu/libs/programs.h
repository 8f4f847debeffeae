/* The device code that a process has registered or loaded, and the handles of its kernels and
 * variables. A fat binary is read only when something in it is first needed. */
#pragma once

#include "gpu/libs/errors.h"
#include "gpu/libs/image.h"
#include "gpu/ptx/module.h"

typedef struct Program Program;

/* A kernel or a variable. */
typedef struct {
    Program *program;
    const char *symbol;
    size_t most_dynamic_shared_bytes; /* what the program opted in to; 0 for the default limit */
    void **managed_pointer;           /* by which the host reaches a __managed__ variable */
    Kernel *kernel;                   /* once it is prepared */
} Member;

/* The image must last until the program is removed. */
Program *program_add(Image image);

/* Adds a program and reads it at once, so that the image need not last. A failure is reported. */
CudaError program_add_loaded(Image image, const char *subject, Program **program);

bool program_exists(const Program *program);

void program_remove(Program *program);

/* Reads the PTX, if that is still to do. A failure is reported, and names `subject`. */
CudaError program_load(Program *program, const char *subject, Module **module);

/* The handle of a kernel or a variable. It is also found by `host_address`, unless that is NULL. */
Member *program_member(Program *program, const char *symbol, const void *host_address);

/* By its handle or its host address; NULL if there is none. */
Member *member_find(const void *address);

/* Finds a kernel by its handle or its host function, and decodes it. */
CudaError member_prepare(const void *address, Member **member, const KernelTraits **traits);

/* Finds a variable by the address of its twin on the host. */
CudaError member_variable(const void *address, void **start, size_t *bytes);

/* The simulated GPU's: the lowest from 80 on which all the registered code can run. */
unsigned programs_architecture(void);

/* Gives registered code's variables their first values again. */
void programs_reset(void);
