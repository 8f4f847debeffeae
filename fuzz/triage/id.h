/* A finding's id, which names a failure as shrinking left it. */
#pragma once

#include "reports/stored/entry.h"

/* Gives a finding, whose `repeats` are set, the id of its minimized case. */
void id_from_case(Finding *finding, const Case *subject, const Judgement *failure, Arena *arena);

/* Gives a finding the id of a site that alone tells its cause, such as "race in scan". */
void id_from_site(Finding *finding, const char *site);

/* What tells a stored finding from another of the same id. */
typedef struct {
    const char *id;
    const char *bug;
    bool is_sure; /* else it could not be examined, and its bug is a guess */
} FindingNames;

FindingNames names_of(const FindingEntry *entry);

/* Whether two findings are one: they have one id but for its number, and no two causes. */
bool names_are_of_one_finding(FindingNames one, FindingNames other);

/* The id of the finding with a number, from 1, among those that an id has: ID, ID-2, ID-3. */
Phrase id_numbered(const char *id, int number);

/* A node's part in an id. */
uint64_t id_hash_node(const Node *node);

/* Leaves only small letters, digits and hyphens in a name. */
void name_make_sound(char *name);
