/* case.json, which holds the profile. */
#pragma once

#include "base/json.h"
#include "graph/case.h"

enum { CASE_FORMAT = 1 };

/* Applies the text of a case.json to a case whose profile spans its runs. */
bool case_json_read(Bytes text, Case *subject, Arena *arena, Status *status);

/* The profile as an object by input name. The caller owns it. */
json_t *case_profile_json(const Case *subject);
