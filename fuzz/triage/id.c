/* Known files hold these, so what goes into a hash must never change. */
#include "fuzz/triage/id.h"

#include <ctype.h>
#include <float.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

#include "fuzz/triage/same.h"
#include "graph/ops.h"
#include "props/judge/truncation.h"
#include "props/property.h"

static uint64_t hash_text(const char *text, uint64_t seed) {
    return XXH3_64bits_withSeed(text, strlen(text), seed);
}

/* An operator with the modes that shrinking could not reset, and whether each required number is
 * 1. Shapes and values are left out: they differ with the case that the failure was first seen in.
 */
uint64_t id_hash_node(const Node *node) {
    uint64_t hash = hash_text(node_op_name(node), 0);
    uint64_t attributes = 0;
    if (node->op == OP_UNKNOWN)
        return hash;
    LIST_EACH (attribute, node->attributes) {
        if (op_attribute(node->op, attribute->name)->choices &&
            node_choice(node, attribute->name) != 0)
            attributes += hash_text(attribute->text, hash);
        else if (attribute->type == ATTRIBUTE_INT &&
                 op_attribute(node->op, attribute->name)->required && attribute->integer == 1)
            attributes += hash_text(attribute->name, hash);
    }
    return hash + attributes;
}

static bool holds_beyond(const Case *subject, const NodeSites *sites, double limit) {
    bool holds = case_feeds_beyond(subject, limit);
    LIST_EACH (value, subject->model.values)
        holds |= value->initializer && tensor_holds_beyond(value->initializer, limit);
    LIST_EACH (site, *sites)
        LIST_EACH (attribute, site->node->attributes)
            holds |= attribute->tensor && tensor_holds_beyond(attribute->tensor, limit);
    return holds;
}

/* An operator's own property, or unequal rows, only say more exactly how it disagrees with the
 * reference. So does NaN, where the case needs an infinity or the like to show any wrong answer. */
static const char *symptom_of(const Case *subject, const NodeSites *sites,
                              const Judgement *judgement) {
    const double most_ordinary = 1e4;
    if (!judgement->property)
        return "";
    bool is_plain = judgement->op != OP_UNKNOWN ||
                    (strcmp(judgement->property, "batch-rows") == 0 && judgement->disagrees) ||
                    judgement->verdict == VERDICT_UNSTABLE ||
                    (strcmp(judgement->property, "nan-free") == 0 &&
                     holds_beyond(subject, sites, most_ordinary));
    return is_plain ? reference_property : judgement->property;
}

/* Shrinking ends at finite float32 data where it can, so other data is part of the cause. A runtime
 * has other code for each family of types. */
static uint64_t hash_data(const Case *subject, const NodeSites *sites, const Node *node) {
    DType dtype = node->inputs.count > 0 ? node_input_dtype(&subject->model, node, 0) : DTYPE_NONE;
    uint64_t family = dtype_in(dtype, DTYPES_INTEGER)                     ? 1
                      : dtype == DTYPE_FLOAT64                            ? 2
                      : dtype == DTYPE_FLOAT16 || dtype == DTYPE_BFLOAT16 ? 3
                                                                          : 0;
    return 2 * family + holds_beyond(subject, sites, DBL_MAX);
}

void name_make_sound(char *name) {
    for (char *letter = name; *letter; letter++)
        *letter = (char)(isalnum((unsigned char)*letter) ? tolower((unsigned char)*letter) : '-');
}

static void name_by_cause(Finding *finding, const char *word, const char *cause) {
    snprintf(finding->id, sizeof finding->id, "%s-%s-%08x", verdict_name(finding->verdict), word,
             (unsigned)(hash_text(cause, 0) & UINT32_MAX));
}

void id_from_site(Finding *finding, const char *site) {
    const char *space = strrchr(site, ' ');
    name_by_cause(finding, space ? space + 1 : site, site);
    name_make_sound(finding->id);
}

static void name_by_nodes(Finding *finding, const Case *subject, const NodeSites *sites,
                          const Judgement *judgement) {
    size_t computing = 0;
    LIST_EACH (site, *sites)
        computing += !op_has(site->node->op, TRAITS_IDLE);
    /* Where several operators must meet, a mode that is left only makes the error show. A
     * rejection's wording tells it from others, and an unstable formula is so in any mode. */
    bool is_worded = judgement->verdict == VERDICT_REJECTED && *judgement->site;
    bool modes_matter = computing == 1 && judgement->verdict != VERDICT_UNSTABLE && !is_worded;
    bool is_counted[OP_COUNT] = {0};
    uint64_t nodes = 0;
    OpKind main_op = op_first_with(TRAIT_PASSES_ON);
    LIST_EACH (site, *sites) {
        if (op_has(site->node->op, TRAITS_IDLE))
            continue;
        if (!is_worded || !is_counted[site->node->op])
            nodes +=
                modes_matter ? id_hash_node(site->node) : hash_text(node_op_name(site->node), 0);
        if (modes_matter && judgement->verdict == VERDICT_WRONG && judgement->disagrees &&
            strcmp(judgement->property, "shape-type") != 0)
            nodes += hash_data(subject, sites, site->node);
        is_counted[site->node->op] = true;
        if (site->node->op != OP_UNKNOWN)
            main_op = site->node->op;
    }
    if (judgement->op != OP_UNKNOWN)
        main_op = judgement->op;
    /* A subgraph that could not be inlined is what was refused, whatever it holds. */
    for (OpKind op = OP_FIRST; is_worded && op < OP_COUNT; op++) {
        if (!is_counted[op] || !op_has(op, TRAITS_CONTROL))
            continue;
        main_op = op;
        nodes = hash_text(op_schema(op)->name, 0);
        break;
    }
    uint64_t hash =
        hash_text(judgement->site, hash_text(symptom_of(subject, sites, judgement), nodes));
    snprintf(finding->id, sizeof finding->id, "%s-%s-%08x", verdict_name(judgement->verdict),
             op_schema(main_op)->name, (unsigned)(hash & UINT32_MAX));
    name_make_sound(finding->id);
    if (failure_is_told_by_site(judgement))
        id_from_site(finding, judgement->site);
}

/* A runtime that rounds wrongly to 16 bits shows it through every operator. The radii of a whole
 * deep model hold any rounding, so they cannot tell. */
static void name_by_rounding(Finding *finding, const Case *subject, const Judgement *failure,
                             Arena *arena) {
    if (failure_is_lost_rounding(subject, failure, arena))
        name_by_cause(finding, "cast", "a lost rounding");
    else if (failure_is_truncation(subject, failure, arena))
        name_by_cause(finding, "rounding", "toward zero");
}

void id_from_case(Finding *finding, const Case *subject, const Judgement *failure, Arena *arena) {
    NodeSites sites = graph_all_nodes(&subject->model.graph, arena);
    name_by_nodes(finding, subject, &sites, failure);
    if (finding->repeats.reproduced == 0 && *failure->site)
        name_by_cause(finding, "unshrunk", failure->site);
    else if (failure->verdict == VERDICT_WRONG && failure->disagrees && !failure->is_within_whole)
        name_by_rounding(finding, subject, failure, arena);
}

FindingNames names_of(const FindingEntry *entry) {
    return (FindingNames){entry->id, entry->bug,
                          *entry->bug && repeats_are_sure(entry->diagnosis.repeats)};
}

Phrase id_numbered(const char *id, int number) {
    const char *last = strrchr(id, '-');
    Phrase first = phrase("%.*s", last ? (int)(last - id) : 0, id);
    if (!last || !id_comes_from(id, first.text))
        first = phrase("%s", id);
    return number > 1 ? phrase("%s-%d", first.text, number) : first;
}

bool names_are_of_one_finding(FindingNames one, FindingNames other) {
    return (!one.is_sure || !other.is_sure || strcmp(one.bug, other.bug) == 0) &&
           id_comes_from(one.id, id_numbered(other.id, 1).text);
}
