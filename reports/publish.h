/* The files of a campaign's folder that follow from its summary. */
#pragma once
#include "reports/stored/summary.h"

/* Fails if an index.html or a junit.xml in the folder is not opsieve's own. */
bool publish_check_pages(const char *folder, Status *status);

/* Writes index.html and junit.xml, each whole or not at all. */
bool publish_pages(const char *folder, const Summary *summary, Status *status);

/* Brings the counts in each finding's finding.json up to date. No job may be running. */
bool publish_findings(const char *folder, const Summary *summary, Status *status);
