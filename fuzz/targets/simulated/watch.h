/* Watches a target whose CUDA calls go to the simulated GPU. */
#pragma once
#include "fuzz/targets/target.h"
#include "reports/stored/finding.h"

/* Optional. Tells the races that people have accepted, by either of their names. */
typedef struct {
    bool (*accepts)(void *context, const char *id, const char *bug);
    void *context;
} RaceFilter;

/* Makes the configuration's log. With no `kind`, it is for our own kernels. */
bool watch_start(const TargetKind *kind, TargetConfig *config, Status *status);

/* In the target's process: loads the stand-ins, and takes out the setting that is theirs. */
bool watch_enter(TargetConfig *config, Arena *arena, Status *status);

/* Makes sure that no report of the target passes for a real GPU's. */
void watch_label(const GpuLog *log, TargetIdentity *identity);

/* Empties the log. Returns false with the first defect, if it held any. */
bool watch_finds_nothing(GpuLog *log, RaceFilter filter, Status *status);

/* Whether a target that has used up `timeout` is held up by the simulation, and not hanging. */
bool watch_is_advancing(const GpuLog *log, double timeout);

/* The verdict and the names that a defect has as a finding. The id is empty if it is none. */
Finding defect_finding(const LoggedDefect *defect);
