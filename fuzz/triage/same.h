/* Whether two failures have the same cause, as far as that can be told before they are named. */
#pragma once

#include "props/judge/judge.h"
#include "reports/stored/entry.h"

/* What makes a failure go. All zero if that is not known. */
typedef struct {
    bool needs_optimizations;
    bool fails_unoptimized;
    Phrase optimizer; /* the one whose removal is enough; or empty */
} Cure;

/* A failing case, with what is known of it. */
typedef struct {
    const Case *subject;
    const Judgement *judgement;
} Failing;

/* Takes a few builds, and one for each optimizer that ran. */
Cure cure_find(Failing failing, const Runner *runner, size_t memory_limit);

/* Whether another failing case has the same cure. It takes one build. */
bool cure_holds(const Cure *cure, Failing failing, const Runner *runner, size_t memory_limit);

/* Whether two judgements have one verdict, and one property or crash site. */
bool fails_the_same_way(const Judgement *before, const Judgement *after);

/* The same, taking any two wrong answers as alike. An error breaks other properties downstream than
 * where it arises, and odd inputs can dress it up as NaN or as unstable. */
bool fails_alike(const Judgement *before, const Judgement *after);

/* Whether an edit has made another matter of a failure that looks the same: a crash in another
 * function, a corner value, or a level that is off by one where it was far off. A cut of nodes only
 * brings to light the values that lay between them. */
bool is_another_matter(Failing before, Failing after, bool is_cut, Arena *arena);

/* Whether the failure of a case's earlier nodes by themselves is why the whole case fails. */
bool failure_follows_from(const Judgement *earlier, const Judgement *failure);

/* Whether a failure is the one that a stored finding records. Any is, if it records none. */
bool failure_is_recorded(const FindingEntry *stored, const Judgement *failure);

/* Whether the site alone tells a failure's cause, whichever operators led there. Its last word then
 * names it: a kernel that several operators share, or what a rewritten model lost. */
bool failure_is_told_by_site(const Judgement *failure);

/* Whether a wrong answer would be right if a Cast to 16 bits need not round. */
bool failure_is_lost_rounding(const Case *subject, const Judgement *failure, Arena *arena);

/* Whether a quantized graph's levels are wrong, and none by more than one. */
bool failure_is_one_level(Failing failing);

/* Whether a failure broke the property of that name. */
bool failure_breaks(const Judgement *failure, const char *property);

/* Whether a failure is a crash whose place is told by names. Mere offsets differ from one line of a
 * function to the next, and from build to build. */
bool crash_has_symbols(const Judgement *failure);
