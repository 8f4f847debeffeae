/* A finding: a minimized failing case, and its id. */
#pragma once

#include "props/explain/explain.h"
#include "props/judge/repeat.h"

enum { FINDING_ID_BYTES = 96 };

/* What a finding still tells of the user's model. */
typedef struct {
    bool has_names;
    bool has_values;
    const char *tensors; /* those that may hold its values, or ones computed from them */
} Original;

typedef struct {
    char id[FINDING_ID_BYTES];
    Verdict verdict;
    const char *property; /* or NULL */
    char message[MESSAGE_BYTES];
    char site[SITE_BYTES];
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

/* Describes a minimized case. Its id depends only on what is left of it, and on how it fails. */
Finding finding_describe(const Case *subject, const Judgement *judgement);

/* Gives a finding an id from a cause alone, such as the crash site of one that could not be shrunk.
 */
void finding_name_by_cause(Finding *finding, const char *word, const char *cause);

/* Gives a finding the id of a site that alone tells its cause, such as "race in scan". */
void finding_name_by_site(Finding *finding, const char *site);

/* Writes the case with the reference's outputs and the target's, and any after.onnx. finding.json
 * is apart. */
bool finding_write_case(const char *folder, const Case *subject, const Judgement *judgement,
                        Status *status);

/* A node's part in an id. */
uint64_t finding_hash_node(const Node *node);
