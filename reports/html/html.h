/* The parts of index.html, a page that needs no other file and no network. */
#pragma once
#include "reports/html/numbers.h"
#include "reports/markup.h"
#include "reports/stored/summary.h"

/* page.c: the whole page of the campaign in `folder`. */
void html_page(FILE *stream, const char *folder, const Summary *summary);

/* page.c: a page with only the picture of a case, which may be a finding. */
void html_case_page(FILE *stream, const char *folder, const Case *subject,
                    const FindingEntry *finding, Arena *arena);

/* finding.c: the graph, and beside it the elements of a finding, which may be NULL. */
void html_panels(FILE *stream, const char *folder, const Case *subject, const FindingEntry *finding,
                 Arena *arena);

/* finding.c: one bug, with its plainest finding in full. */
void html_bug(FILE *stream, const char *folder, const BugEntry *bug, bool is_open);

/* graph.c: a drawing of a checked case, with the shapes of one run. */
void html_graph(FILE *stream, const Case *subject, size_t run, Arena *arena);

/* elements.c: expected beside actual, and a map of the wrong elements. Returns the run shown. */
size_t html_elements(FILE *stream, const char *folder, const Case *subject, Precision precision,
                     Arena *arena);

/* charts.c: cases and findings over time. */
void html_progress(FILE *stream, const Summary *summary);

/* charts.c: what was run, by operator and type. */
void html_coverage(FILE *stream, const Summary *summary);
