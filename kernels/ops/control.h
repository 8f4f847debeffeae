/* The operators with subgraphs, which the host follows by running the plans of their subgraphs. */
#pragma once

#include "kernels/plan.h"

/* Runs the steps of a subgraph. */
typedef bool PlanRunner(Call *call, const Plan *plan);

/* Runs the branch that this run's condition takes. */
bool run_if(Call *call, const Step *step, PlanRunner *run_plan);

/* Runs the body until its count or its condition ends it. */
bool run_loop(Call *call, const Step *step, PlanRunner *run_plan);

/* Runs the body once for each slice or part of the inputs. */
bool run_map(Call *call, const Step *step, PlanRunner *run_plan);
