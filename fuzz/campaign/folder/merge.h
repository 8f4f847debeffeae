/* Makes one report of several campaigns, with their duplicates joined. */
#pragma once
#include "reports/stored/known.h"

/* Adds the campaigns at or below a path to `folders`. If there are none, the path itself is added,
 * so that the merge tells of it. */
bool campaigns_find(const char *path, Arena *arena, Strings *folders, Status *status);

/* Writes the merged report to `out`, and sets its summary. A campaign that cannot be read is left
 * out, and named among the summary's `errors`. */
bool campaigns_merge(const Strings *folders, const char *out, KnownList *known, Arena *arena,
                     Summary *summary, Status *status);
