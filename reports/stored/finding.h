/* A finding: a minimized failing case, and its names. */
#pragma once

#include "props/explain/corners.h"
#include "props/explain/explain.h"
#include "props/judge/repeat.h"

enum { FINDING_ID_BYTES = 96, TITLE_BYTES = 400 };

/* How a bug's name starts, and the folder of a case that has to run before a finding's own. */
#define BUG_PREFIX "bug-"
#define EARLIER_FOLDER "earlier_%zu"

/* What a finding still tells of the user's model. */
typedef struct {
    bool has_names;
    bool has_values;
    const char *tensors; /* those that may hold its values, or ones computed from them */
} Original;

typedef struct {
    char id[FINDING_ID_BYTES];
    char bug[FINDING_ID_BYTES]; /* the name that all findings of its cause share */
    char title[TITLE_BYTES];
    Corner corner;
    Verdict verdict;
    const char *property; /* or NULL */
    char message[MESSAGE_BYTES];
    char site[SITE_BYTES];
    char stack[sizeof(Traceback){0}.stack];
    Cases history;        /* what has to run first in the same process */
    OpKind ops[OP_COUNT]; /* each once, in the graph's order, without Constant */
    size_t op_count;
    size_t nodes;
    int64_t input_elements;
    Repeats repeats;
    Explanation explanation;
    const Original *original; /* of one that `shrink` made; else NULL */

    uint64_t first_case; /* the number of the campaign's case */
    double found_after;  /* seconds of the campaign */
} Finding;

/* Describes a minimized case. fuzz/triage names it. */
Finding finding_describe(const Case *subject, const Judgement *judgement);

/* Writes the case with the reference's outputs and the target's, and any after.onnx. finding.json
 * is apart. */
bool finding_write_case(const char *folder, const Case *subject, const Judgement *judgement,
                        Status *status);
