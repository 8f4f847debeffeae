/* The file of --known: findings that people have accepted. See docs/nightly.md. */
#pragma once
#include "reports/stored/summary.h"

/* What became of an entry's stored case. Of two, the later says more. */
typedef enum { KNOWN_UNSEEN, KNOWN_UNJUDGED, KNOWN_FIXED, KNOWN_FAILS, KNOWN_STATES } KnownState;

typedef struct {
    const char *id;
    const char *target; /* NAME or NAME@VERSION; "" for any */
    const char *comment;
    const char *folder; /* its stored case, or NULL */
    KnownState state;
} KnownEntry;

/* A zeroed list accepts nothing. */
typedef struct {
    LIST(KnownEntry) entries;
} KnownList;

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

/* The entry that accepts a finding on that target, or NULL. */
KnownEntry *known_find(const KnownList *list, const char *id, const TargetLabel *target);

/* The state of an entry whose stored case came to a verdict. */
KnownState known_state_after(Verdict verdict);

/* Takes over what a campaign learnt of the stored cases. */
void known_take_states(KnownList *list, const Summary *summary);

/* Marks each finding of a summary as known or not, and sets its `known` and `fixed`. */
void known_apply(const KnownList *list, Summary *summary, Arena *arena);
