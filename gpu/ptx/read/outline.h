/* Reads what a module declares, and passes over the bodies of its functions. */
#pragma once

#include "gpu/ptx/code.h"

bool outline_read(Module *module, Status *status);
