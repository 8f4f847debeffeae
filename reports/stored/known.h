/* The file of --known: findings that people have accepted. See docs/campaigns.md. */
#pragma once
#include "reports/stored/summary.h"

/* What became of an entry's stored case. Of two, the later says more. */
typedef enum { KNOWN_UNSEEN, KNOWN_UNJUDGED, KNOWN_FIXED, KNOWN_FAILS, KNOWN_STATES } KnownState;

typedef struct {
    const char *id;     /* a finding's, or a bug's name */
    const char *target; /* NAME or NAME@VERSION; "" for any */
    const char *comment;
    const char *folder; /* its stored case, or NULL */
    KnownState state;
    char bug[FINDING_ID_BYTES]; /* that of its stored case; or empty */
    bool is_triaged;            /* whether a campaign has found that out on its own target */
    const char *fixed_in;       /* NAME@VERSION, from which on it accepts nothing; or NULL */
    const char *file;
    size_t line;
    bool names_kind; /* its target is one that --target takes, and not a worker's own name */
} KnownEntry;

/* How --accept marks a line, before the target's name and version. */
#define FIXED_MARK "[fixed in "

/* An entry's id or its bug. */
typedef struct {
    const char *name;
    size_t position;
} KnownName;

/* A zeroed list accepts nothing. */
typedef struct {
    LIST(KnownEntry) entries;
    LIST(KnownName) names; /* in order, as known_index last saw them */
} KnownList;

typedef LIST(KnownEntry *) KnownMatches;

/* Lets the entries be found by the names that they have now. */
void known_index(KnownList *list, Arena *arena);

/* The entries that name a finding or its bug, in the file's order. */
KnownMatches known_matches(const KnownList *list, const char *id, const char *bug, Arena *arena);

/* What the file says of one replayed case. */
typedef struct {
    const KnownEntry *entry; /* NULL unless it is an accepted failure, or a fixed one */
    bool is_fixed;
} Acceptance;

/* Reads a file in any common encoding, and looks for each entry's stored case below the file's own
 * folder and below `corpus`, which may be NULL. `kinds` are the names that --target takes. */
bool known_read(const char *path, const char *corpus, const Strings *kinds, Arena *arena,
                KnownList *list, Status *status);

/* Whether an entry is for a target. */
bool known_applies(const KnownEntry *entry, const TargetLabel *target);

/* The entry that accepts a finding on that target by either of its names, or NULL. */
KnownEntry *known_find(const KnownList *list, const char *id, const char *bug,
                       const TargetLabel *target);

/* Says why a line may not do what it was meant to on a target, or returns NULL. `is_met` tells that
 * what it names has failed there. */
const char *known_note(const KnownEntry *entry, const TargetLabel *target, bool is_met,
                       Arena *arena);

/* Whether an entry names a finding or its bug. */
bool known_names(const KnownEntry *entry, const char *id, const char *bug);

/* The state of an entry whose stored case came to a verdict. */
KnownState known_state_after(Verdict verdict);

/* Takes over what a campaign learnt of the stored cases. */
void known_take_states(KnownList *list, const Summary *summary);

/* Marks each finding of a summary as known or not, and sets its bugs and what it says of the file.
 */
void known_apply(const KnownList *list, Summary *summary, Arena *arena);

/* known_file.c: a file's lines, as UTF-8. The caller gives them to g_strfreev. NULL on failure. */
char **known_lines(const char *path, const char **line_end, Status *status);
