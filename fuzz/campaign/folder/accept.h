/* `report --accept`: brings a known file up to date with a report. */
#pragma once

#include "reports/stored/known.h"

typedef struct {
    size_t added;
    size_t marked;     /* as fixed */
    const char *cases; /* the folder that the new bugs' cases went to */
} Accepted;

/* Adds a line for each new bug of the report in `folder`, copies its case beside the file, and
 * marks the lines whose cases pass. The file need not exist. `known` holds its entries. */
bool accept_bugs(const char *path, const KnownList *known, const char *folder,
                 const Summary *summary, Arena *arena, Accepted *accepted, Status *status);
