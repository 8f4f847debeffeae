/* Places in a kernel's code, numbered so that an access can carry one. Callers take turns to make
 * them; any thread may read one. */
#pragma once

#include "base/text.h"

/* 0 is no place. */
typedef uint32_t Site;

/* The same text, such as "scan.cu:12", gives the same site. */
Site site_named(const char *text);

/* A site whose text is costly, and is only worked out for a report. */
Site site_of_code(const void *address, Phrase (*describe)(const void *address));

Phrase site_text(Site site);

/* A copy of a file's or a kernel's name that outlives its module. */
const char *lasting_name(const char *name);
