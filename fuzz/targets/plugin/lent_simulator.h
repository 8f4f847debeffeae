/* The simulator as a plugin borrows it. Like the simulator, it is global. */
#pragma once
#include "base/arena.h"
#include "fuzz/targets/plugin/opsieve_simulator.h"

/* Starts a node of the plugin `library`. An illegal launch will be reported in `status`. */
const OpsieveSimulator *simulator_lend(void *library, bool checks, Arena *arena, Status *status);

/* Frees the node's buffers. Returns false if one of its launches failed. */
bool simulator_take_back(void);
