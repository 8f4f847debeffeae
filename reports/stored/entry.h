/* A finding as it is stored: in its finding.json, and as an entry of a summary. No text is NULL. */
#pragma once
#include "graph/names.h"
#include "reports/stored/finding.h"
#include "reports/stored/target.h"

typedef struct {
    const char *name;
    const char *outcome; /* "passes" or "fails" */
} VariantOutcome;

typedef LIST(VariantOutcome) VariantOutcomes;

typedef struct {
    const char *explanation;
    const VariantOutcomes *variants; /* NULL if no target ran */
    const char *optimizer;
    Repeats repeats;
} Diagnosis;

/* Names stay text, since another version may have operators and verdicts that this one lacks. */
typedef struct {
    const char *id;
    const char *bug; /* empty in what 0.1 stored */
    const char *title;
    const char *dir;
    const char *verdict;
    const char *property;
    Strings ops;
    uint64_t nodes;
    uint64_t input_elements;
    uint64_t count; /* of the campaign's cases that came to this finding */
    uint64_t first_case;
    double found_after;
    const char *message;
    const char *site;
    const char *corner; /* the rare values that its case holds; empty for ordinary ones */
    Strings stack;      /* of a crash, the innermost frame first */
    Strings history;    /* the folders within its own whose cases have to run first */
    Diagnosis diagnosis;
    const Original *original; /* or NULL */
    TargetLabel target;
    LIST(TargetLabel) also_on; /* of a merge, with only the name, the kind and the version */
    bool is_known;
    const char *comment;      /* from the known file */
    const char *other_fields; /* as JSON, or NULL */
} FindingEntry;

typedef LIST(FindingEntry) FindingEntries;

/* An explanation, and how often the failure came again, as they are stored. */
Diagnosis diagnosis_of(const Explanation *explanation, Repeats repeats, Arena *arena);

/* The frames of a trace's stack. */
Strings stack_lines(const char *stack, Arena *arena);

/* The entry of a new finding, whose folder is `dir`. It points into the finding. */
FindingEntry entry_of(const Finding *finding, const char *dir, const TargetRecord *target,
                      Arena *arena);

/* Writes a folder's finding.json. */
bool entry_write(const char *folder, const FindingEntry *entry, Status *status);

/* Reads it. Fails if it is broken, or of a newer format. */
bool entry_read(const char *folder, Arena *arena, FindingEntry *entry, Status *status);

/* Reads what it can of it. Returns false, and an empty entry, if there is no such JSON. */
bool entry_peek(const char *folder, Arena *arena, FindingEntry *entry);

/* The entries' positions by their ids. */
NameMap entries_index(const FindingEntries *entries, Arena *arena);

/* The entry with an id, or NULL. */
FindingEntry *entries_find(const FindingEntries *entries, const NameMap *ids, const char *id);

/* The name of a finding's bug. One that 0.1 stored is a bug of its own, named by its id. */
const char *entry_bug(const FindingEntry *entry);

/* Whether `id` is `first`, or one of the FIRST-2, FIRST-3 and so on that its other causes get. */
bool id_comes_from(const char *id, const char *first);

/* A finding's folder, within its campaign's. */
Phrase finding_dir(const char *id);

/* Whether text has the form of an id, and so is safe as a folder's name. */
bool finding_id_is_sound(const char *id);
