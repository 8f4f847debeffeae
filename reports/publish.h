/* The files of a campaign's folder that follow from its summary. */
#pragma once
#include "graph/json.h"

/* Writes index.html and junit.xml, each whole or not at all. */
bool publish_pages(const char *folder, const json_t *summary, Status *status);

/* Brings the counts in each finding's finding.json up to date. No job may be running. */
bool publish_findings(const char *folder, const json_t *summary, Status *status);
