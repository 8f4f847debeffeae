/* From a shrunk case to a finding on disk. */
#pragma once
#include "fuzz/shrink/shrink.h"
#include "reports/stored/entry.h"

/* Describes a shrunk case, without an explanation. */
Finding shrunk_describe(const Shrunk *shrunk);

/* Explains the finding, and fills a folder with it. `dir` is the name that the folder will have. */
bool shrunk_write(const Shrunk *shrunk, Finding *finding, const Runner *runner,
                  const TargetRecord *target, const char *folder, const char *dir, Status *status);
