/* Puts the stand-ins for NVIDIA's libraries in the place of the real ones. */
#pragma once
#include "gpu/log/log.h"

/* Both fail as STATUS_MISSING if the libraries are not beside the program. */

/* For every program that this process starts from now on, which will report to `log`. */
bool stand_ins_preload(const GpuLog *log, Status *status);

/* The same, and for every library that it loads. */
bool stand_ins_load(const GpuLog *log, Status *status);
