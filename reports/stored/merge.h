/* Adding summaries together: a campaign's to its past, or those of several campaigns. */
#pragma once
#include "reports/stored/summary.h"

/* Adds the cases, the errors and the coverage of `part`. Time and findings are left as they are. */
void summary_add_counts(json_t *summary, const json_t *part);

/* Adds a campaign, or an earlier merge, to a merged summary. Findings are left as they are. */
void summary_add_part(json_t *summary, const json_t *part, const char *folder);

/* Adds the merge's own errors, and a note for each seed whose shards are not all there. */
void summary_finish_merge(json_t *summary, json_t *errors);

/* How many campaigns a summary is of. */
size_t summary_part_count(const json_t *summary);

/* How many of those a merged summary has too. */
size_t summary_parts_within(const json_t *summary, const json_t *merged);

/* Adds the counts and the targets of another entry of the same finding. */
void finding_absorb(json_t *entry, const json_t *other);
