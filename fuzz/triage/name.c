#include "fuzz/triage/name.h"

#include <string.h>
#include <xxhash.h>

#include "fuzz/triage/id.h"
#include "fuzz/triage/title.h"
#include "graph/ops.h"

void add_evidence(Cause *cause, const char *text) {
    if (*text)
        cause->hash = XXH3_64bits_withSeed(text, strlen(text), cause->hash);
}

void add_subject(Cause *cause, const char *name) {
    add_evidence(cause, name);
    if (!*cause->word.text)
        cause->word = phrase("%.48s", op_name_type(name));
}

void add_setting(Cause *cause, const char *lead, const char *words) {
    if (*words)
        cause->setting = phrase("%s, %s %s", cause->setting.text, lead, words);
}

void add_condition(Cause *cause, const char *lead, const char *words) {
    add_evidence(cause, words);
    add_setting(cause, lead, words);
}

void add_cure(Cause *cause) {
    const Cure *cure = &cause->inquest.cure;
    if (*cure->optimizer.text)
        add_subject(cause, optimizer_stem(cure->optimizer.text).text);
    else if (cure->needs_optimizations)
        add_evidence(cause, "optimizations");
}

void write_name(const Cause *cause, Verdict verdict) {
    const char *kind = verdict_name(verdict == VERDICT_UNSTABLE ? VERDICT_WRONG : verdict);
    uint64_t hash = XXH3_64bits_withSeed(kind, strlen(kind), cause->hash);
    char *name = cause->finding->bug;
    snprintf(name, FINDING_ID_BYTES, BUG_PREFIX "%s-%08x",
             *cause->word.text ? cause->word.text : kind, (unsigned)(hash & UINT32_MAX));
    name_make_sound(name);
}
