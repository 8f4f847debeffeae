/* If and Loop, which the host follows by running the plans of their subgraphs. */
#pragma once

#include "kernels/plan.h"

/* Runs the branch that this run's condition takes. */
bool run_if(Call *call, const Step *step);

/* Runs the body until its count or its condition ends it. */
bool run_loop(Call *call, const Step *step);
