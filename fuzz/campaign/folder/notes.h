/* What people add to a finding's folder, or edit in it, outlasts the case that it stood beside. */
#pragma once
#include "base/files.h"

/* Records the checksums of the reports in a folder that opsieve has just filled, so that they can
 * later be told from a person's notes. */
bool notes_seal(const char *folder, Status *status);

/* Moves all that is not opsieve's own from a finding's former folder into its new one, and removes
 * the former. Where a name is taken, a number is added. It may be repeated after a kill. */
bool notes_carry_over(const char *former, const char *heir, Status *status);
