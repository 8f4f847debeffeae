/* The functions that a module calls and the driver supplies: printf, assert, malloc and free. */
#pragma once

#include "gpu/ptx/machine/state.h"

/* The detail of a call. */
typedef struct {
    const Function *callee; /* NULL if it is called by address */
    Slot address;
    Parameters results; /* in the caller's frame */
    Parameters arguments;
} Call;

/* The step for a call of such a function, or NULL. */
Step system_call_named(const char *symbol);
