/* Verdicts, and what is known when one is given. */
#pragma once

#include "graph/case.h"
#include "graph/precision.h"

typedef enum {
    VERDICT_PASS,
    VERDICT_WRONG,
    VERDICT_UNSTABLE,
    VERDICT_OVERFLOW,
    VERDICT_UNSAFE,
    VERDICT_CRASH,
    VERDICT_TIMEOUT,
    VERDICT_REJECTED,
    VERDICT_UNSUPPORTED,
    VERDICT_UNDECIDED,
    VERDICT_INVALID,
    VERDICT_COUNT,
} Verdict;

/* What judging node by node came to. All zero if it was not done. */
typedef struct {
    size_t nodes; /* of the main graph, without Constant */
    size_t judged;
    size_t tight; /* in most of their elements */
    bool lacks_an_operator;
    bool has_failed_node;
    Phrase unjudged; /* the operators of the others */
    Phrase excused;  /* those of the nodes whose alarm only wider bounds cleared */
} Pieces;

/* What judging as a whole came to, in the output that is furthest off. Both are shares of its size,
 * and 0 if it was not done. */
typedef struct {
    double error;
    double spread;
} WholeFit;

typedef struct {
    Verdict verdict;
    const char *property; /* the most specific one that broke, or NULL */
    OpKind op;            /* the operator whose own property that is, or OP_UNKNOWN */
    bool disagrees;       /* whether some output is outside the reference's bounds */
    double excess; /* if so, the largest error in radii; infinite where that has no measure */
    char message[MESSAGE_BYTES]; /* empty for a pass */
    char site[SITE_BYTES];       /* what tells one crash from another */
    Traceback trace;
    size_t run;    /* the one that failed */
    size_t reruns; /* if it failed only in some of them: how many times its runs were to be made */
    Precision precision;
    int64_t elements;
    int64_t tight;
    int64_t decided;
    double error; /* of a piece: how far its outputs are from their exact values, by
                     tensor_difference */
    Pieces pieces;
    WholeFit whole;
    Phrase nodes; /* the user's own names for the nodes where it failed, if they have any */
    StatusCode target_loss; /* set if it could not be used, so no other case will fare better */
    /* If not NULL, a piece of the case that fails by itself. The two lists below are then its own.
     */
    const Case *witness;
    bool is_within_whole; /* it strays only where the whole model runs, so no piece shows it */

    /* One list a run, in the judge's arena. A run that was not reached has an empty list. */
    TensorList *expected;
    TensorList *actual;
    Bytes after; /* what a tool that rewrites models made of the case, if it gave anything */
} Judgement;

/* The verdict's name in output. */
const char *verdict_name(Verdict verdict);

/* The verdict of that name, or VERDICT_INVALID. */
Verdict verdict_named(const char *name);

/* Whether the verdict blames the target. */
bool verdict_is_finding(Verdict verdict);

/* How the site starts where a rewritten model has other inputs or outputs. */
#define INTERFACE_SITE "the rewritten model's "

/* Gives a judgement the verdict and the message that a failure stands for. */
void judgement_set_failure(Judgement *judgement, const Status *status);

/* The same for a run of the target, whose `actual` has the runs that finished. */
void judgement_set_target_failure(Judgement *judgement, const Case *subject, const Status *status);

/* Adds to the end of the message. */
void judgement_add_to_message(Judgement *judgement, const char *text);

/* Adds a node's name, if it has one, to those where it failed. */
void judgement_note_node(Judgement *judgement, const Node *node);

/* Adds a node's operator to the list of those that were not judged. */
void pieces_note_unjudged(Pieces *pieces, const Node *node);

/* The same for those that were excused. */
void pieces_note_excused(Pieces *pieces, const Node *node);

/* Fails with the cause if the target could not be used at all. */
bool judgement_kept_target(const Judgement *judgement, Status *status);

/* Whether most of the elements are not tight. */
static inline bool judgement_is_loose(const Judgement *judgement) {
    return 2 * judgement->tight < judgement->elements;
}
