/* What a wrong answer is, where it lies, and which near variants of its case pass. */
#pragma once
#include "props/judge/judge.h"

typedef enum {
    VARIANT_UNOPTIMIZED,
    VARIANT_STATIC,
    VARIANT_RUN_ALONE,
    VARIANT_BATCH_ONE,
    VARIANT_EXPOSED,
    VARIANT_COUNT
} Variant;

/* Plain data. A part that nothing is known of is empty. */
typedef struct {
    Phrase equals; /* "Clip without its max" */
    Phrase where;  /* "only in the last column" */
    bool passes[VARIANT_COUNT];
    bool fails[VARIANT_COUNT];
    char optimizer[64]; /* the one whose removal cures it */
} Explanation;

/* Explains a finding. Without a `runner`, only its stored outputs are used. */
Explanation explain(const Case *subject, const Judgement *failure, const Runner *runner,
                    size_t memory_limit);

/* The words for a variant: "optimizations off". */
const char *variant_name(Variant variant);

/* Writes it all as one line, which is empty if nothing fits. */
void explanation_text(const Explanation *explanation, char text[MESSAGE_BYTES]);

/* The rest is for the files that make the parts. */

/* hypotheses.c */
Phrase find_equal(const Case *subject, const Judgement *failure, const Runner *runner,
                  bool needs_dynamic_shapes, Arena *arena);

/* locate.c */
Phrase locate_errors(const Case *subject, const Judgement *failure, Arena *arena);

/* variants.c */
void try_variants(const Case *subject, const Judgement *failure, const Runner *runner, Arena *arena,
                  Explanation *explanation);
