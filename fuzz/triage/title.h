/* A bug's title, as its maintainer would write it. */
#pragma once

#include "fuzz/triage/same.h"

/* Sets the title of a finding whose other parts are set. `cure` is the optimizer at fault,
 * `options` are those that the failure needs, and `setting` says in which type, shapes or process.
 * Any may be empty. */
void title_write(Finding *finding, Failing failing, const char *cure, const char *options,
                 const char *setting);

/* The first optimizer's name, without the level that it ran at: one code may run at two. */
Phrase optimizer_stem(const char *optimizer);
