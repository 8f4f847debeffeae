/* What a wrong answer is, where it lies, and which near variants of its case pass. */
#pragma once

#include "props/judge/judge.h"

typedef enum {
    VARIANT_UNOPTIMIZED,
    VARIANT_STATIC,
    VARIANT_RUN_ALONE,
    VARIANT_BATCH_ONE,
    VARIANT_EXPOSED,
    VARIANT_ORDINARY,
    VARIANT_ONE_THREAD,
    VARIANT_COUNT
} Variant;

/* The kinds that are known by name elsewhere. */
#define CANCELLATION "a variance computed as E[x²] - E[x]², within its cancellation"
#define LOST_ROUNDING "the graph with a Cast to 16 bits not rounding"
#define THROUGH_FLOATS "through floats"
#define TRUNCATION "truncated"

/* What a wrong output equals. */
typedef struct {
    Phrase text; /* "Clip without its max"; empty if no hypothesis was confirmed */
    Phrase
        kind;  /* the same without the case's own names and numbers; empty for a mere description */
    OpKind op; /* the operator that it blames, or OP_UNKNOWN */
    char option[48];       /* the attribute or the input that it blames; or empty */
    bool is_of_arithmetic; /* of how numbers are computed, and not of one node's meaning */
} Equal;

/* The first node that is wrong on the values that the target gave it. */
typedef struct {
    Phrase text; /* "starts in Where (v0), which gives 0 for -0"; empty if there is none */
    OpKind op;
    bool loses_sign_of_zero; /* and nothing else, so that the node alone would pass */
} ErrorStart;

/* Plain data. A part that nothing is known of is empty. */
typedef struct {
    Equal equal;
    ErrorStart start;
    Phrase where; /* "only in the last column" */
    bool passes[VARIANT_COUNT];
    bool fails[VARIANT_COUNT];
    Phrase needs;        /* "dilations, or without auto_pad": the options that it passes without */
    char optimizer[128]; /* the one whose removal cures it */
} Explanation;

/* Explains a finding. Without a `runner`, only its stored outputs are used. */
Explanation explain(const Case *subject, const Judgement *failure, const Runner *runner,
                    size_t memory_limit);

/* Writes it all as one line, which is empty if nothing fits. */
void explanation_text(const Explanation *explanation, char text[MESSAGE_BYTES]);

/* variants.c: the words for a variant: "optimizations off". */
const char *variant_name(Variant variant);

/* variants.c: the verdict of one build. */
Verdict verdict_of(const Case *subject, const Runner *runner, size_t memory_limit);

/* optimizers.c: whether one build still gives a failure's verdict at its site. Any two wrong
 * answers count as one. */
bool failure_lasts(const Case *subject, const Judgement *failure, const Runner *runner,
                   size_t memory_limit);

/* optimizers.c: the optimizer whose removal ends a failure, or an empty phrase. Of several it is
 * the last to run: the others only prepare the graph for it. If another takes over from it, that
 * one follows after a comma. */
Phrase find_optimizer(const Case *subject, const Judgement *failure, const Runner *runner,
                      size_t memory_limit);

/* The rest is for the files that make the parts. */

/* hypotheses.c */
Equal find_equal(const Case *subject, const Judgement *failure, const Runner *runner, Arena *arena);

/* locate.c */
Phrase locate_errors(const Case *subject, const Judgement *failure, Arena *arena);

/* start.c */
ErrorStart find_start(const Case *subject, const Judgement *failure, const Runner *runner,
                      Arena *arena);

/* variants.c */
void try_variants(const Case *subject, const Judgement *failure, const Runner *runner, Arena *arena,
                  Explanation *explanation);
