/* A finding: a minimized failing case, with what is said of it in JSON. */
#pragma once

#include "base/json.h"
#include "props/explain/explain.h"
#include "props/judge/repeat.h"
#include "reports/stored/target_identity.h"

enum { REPORT_FORMAT = 1, FINDING_ID_BYTES = 96 };

/* Plain data, so that a campaign keeps it after the case is gone. */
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
    /* Of one that `shrink` made: what it still tells of the user's model. */
    bool is_from_a_model;
    bool has_original_names;
    char original_values[sizeof(
        Phrase)]; /* the tensors that may hold its values, or ones computed from them */

    uint64_t count;      /* of the campaign's cases that came to this finding */
    uint64_t first_case; /* the number of the first of them */
    double found_after;  /* seconds of the campaign */
} Finding;

/* Describes a minimized case. Its id depends only on what is left of it, and on how it fails. */
Finding finding_describe(const Case *subject, const Judgement *judgement);

/* Gives a finding an id from a cause alone, such as the crash site of one that could not be shrunk.
 */
void finding_name_by_cause(Finding *finding, const char *word, const char *cause);

/* The finding's entry in a summary, with its folder as `dir`. The caller owns it. */
json_t *finding_json(const Finding *finding, const char *dir);

/* The same with the target, as finding.json holds it. */
json_t *finding_file_json(const Finding *finding, const char *dir, const TargetRecord *target);

/* Adds the target's name, version, device, settings and faults to an object. */
void json_add_target(json_t *object, const TargetRecord *target);

/* Writes the case with the reference's outputs and the target's. finding.json is apart. */
bool finding_write_case(const char *folder, const Case *subject, const Judgement *judgement,
                        Status *status);

/* Writes a folder's finding.json. */
bool finding_write_json(const char *folder, const Finding *finding, const char *dir,
                        const TargetRecord *target, Status *status);

/* A folder's finding.json, or NULL if it has none that can be read. The caller owns it. */
json_t *finding_read_json(const char *folder);

/* The same, but it says why not: the file is broken, or of a newer format. */
json_t *finding_read(const char *folder, Status *status);

/* How often the stored case of a finding's entry failed again. */
Repeats finding_repeats(const json_t *entry);

/* A finding's folder, within its campaign's. */
Phrase finding_dir(const char *id);

/* Whether text has the form of an id, and so is safe as a folder's name. */
bool finding_id_is_sound(const char *id);

/* A node's part in an id. */
uint64_t finding_hash_node(const Node *node);

/* Adds an explanation, with its variants, and how often the failure came again, to an object. */
void json_add_diagnosis(json_t *object, const Explanation *explanation, Repeats repeats);
