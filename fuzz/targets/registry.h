/* The kinds of target. No code but a kind's own names one. */
#pragma once
#include "fuzz/targets/target.h"

/* The defaults come first, in the order in which they are tried. NULL comes last. */
extern const TargetKind *const target_kinds[];

/* The kind of a name in any letter case, or NULL. */
const TargetKind *target_named(const char *name);

/* Reads NAME or NAME:ARGUMENT. `argument` points into `text`. */
bool target_parse(const char *text, const TargetKind **kind, const char **argument, Status *status);
