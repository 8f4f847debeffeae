/* A failure's cause: the evidence that all of its minimized cases have in common. */
#pragma once

#include "fuzz/triage/same.h"

/* Sets the bug, the title and the corner of a finding whose explanation is set. `runner` is NULL
 * where no experiment can be made. */
void cause_name(Finding *finding, Failing failing, const Runner *runner, Arena *arena);

/* Sets only the bug, of a failure whose trace or site alone tells its cause. */
void cause_name_by_place(Finding *finding, const Judgement *failure);
