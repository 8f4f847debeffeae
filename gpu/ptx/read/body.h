/* Reads a function's parameters and statements, and decodes them. */
#pragma once

#include "gpu/ptx/code.h"

/* Does so once. It fails as STATUS_INVALID for bad syntax, then and at each later call. */
bool function_decode(Function *function, Status *status);
