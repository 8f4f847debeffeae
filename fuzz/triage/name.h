/* A bug's name is a hash of its evidence. Known files hold these names, so a change to what goes
 * into one makes old bugs new wherever their cases were not kept. */
#pragma once

#include "fuzz/triage/evidence.h"

typedef struct {
    Inquest inquest;
    Finding *finding;
    uint64_t hash;
    Phrase word;    /* the readable part of the name */
    Phrase options; /* these two are for the title */
    Phrase setting;
} Cause;

/* Empty text adds nothing. */
void add_evidence(Cause *cause, const char *text);

/* Evidence whose first piece is also the readable part of the name. */
void add_subject(Cause *cause, const char *name);

/* Words for the title alone: "in float16". */
void add_setting(Cause *cause, const char *lead, const char *words);

/* Words that are both evidence and for the title. */
void add_condition(Cause *cause, const char *lead, const char *words);

void add_cure(Cause *cause);

void write_name(const Cause *cause, Verdict verdict);
