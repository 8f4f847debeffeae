/* Adding summaries together: a campaign's to its past, or those of several campaigns. The sum
 * shares texts with its parts. */
#pragma once
#include "reports/stored/summary.h"

/* Adds the cases, the errors and the coverage of `part`. Time and findings are left as they are. */
void summary_add_counts(Summary *summary, const Summary *part, Arena *arena);

/* Adds a campaign, or an earlier merge, to a merged summary. Findings are left as they are. */
void summary_add_part(Summary *summary, const Summary *part, const char *folder, Arena *arena);

/* Adds an error, unless the summary has it already. */
void summary_add_error(Summary *summary, ReportedError error, Arena *arena);

/* Adds a note for each seed whose shards are not all there. */
void summary_note_missing_shards(Summary *summary, Arena *arena);

/* How many campaigns a summary is of. */
size_t summary_part_count(const Summary *summary);

/* How many of those a merged summary has too. */
size_t summary_parts_within(const Summary *summary, const Summary *merged);

/* Adds the counts and the targets of another entry of the same finding. */
void entry_absorb(FindingEntry *entry, const FindingEntry *other, Arena *arena);
