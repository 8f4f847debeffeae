/* Keeps a case that is being shrunk within what the user requires. */
#pragma once
#include "graph/feed/requirements.h"

/* Declares the axes of a case that was made from `parent` with the symbols that conditions name,
 * where they have those symbols' sizes. A cut gives a case new inputs, which have no symbols. */
void case_inherit_symbols(Case *subject, const Case *parent, const Requirements *required,
                          Arena *arena);

/* Whether an edit of `parent` keeps hold of what is required, in ways that requirements_check
 * cannot see: no symbol is lost but with a node, and no more constants lie outside the bounds. */
bool edit_keeps_requirements(const Case *candidate, const Case *parent,
                             const Requirements *required, Arena *arena);
