/* A summary's findings by bug, in the order in which they matter. */
#pragma once

#include "reports/stored/summary.h"

/* The most urgent first. */
typedef enum { HARM_SILENT, HARM_CORNER, HARM_CRASH, HARM_REFUSAL, HARMS } Harm;

Harm harm_of(const FindingEntry *entry);

/* A heading for the bugs of one kind: "wrong answers on ordinary values". */
const char *harm_name(Harm harm);

/* Sets a summary's bugs from its findings, which must not move from then on. */
void summary_group_bugs(Summary *summary, Arena *arena);
