#include "reports/stored/finding.h"

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

#include "graph/formats/case_files.h"
#include "graph/ops.h"
#include "props/property.h"

static uint64_t hash_text(const char *text, uint64_t seed) {
    return XXH3_64bits_withSeed(text, strlen(text), seed);
}

/* An operator with the modes that shrinking could not reset, and whether each required number is
 * 1. Shapes and values are left out: they differ with the case that the failure was first seen in.
 */
uint64_t finding_hash_node(const Node *node) {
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

static void make_id_sound(Finding *finding) {
    for (char *letter = finding->id; *letter; letter++)
        *letter = (char)(isalnum((unsigned char)*letter) ? tolower((unsigned char)*letter) : '-');
}

static void name_finding(Finding *finding, const Case *subject, const NodeSites *sites,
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
            nodes += modes_matter ? finding_hash_node(site->node)
                                  : hash_text(node_op_name(site->node), 0);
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
    make_id_sound(finding);
    if (judgement_is_told_by_site(judgement))
        finding_name_by_site(finding, judgement->site);
}

Finding finding_describe(const Case *subject, const Judgement *judgement) {
    Finding finding = {
        .verdict = judgement->verdict,
        .property = judgement->property,
        .nodes = graph_node_count(&subject->model.graph),
        .input_elements = case_input_elements(subject),
    };
    memcpy(finding.message, judgement->message, sizeof finding.message);
    memcpy(finding.site, judgement->site, sizeof finding.site);
    Arena arena = {0};
    NodeSites sites = graph_all_nodes(&subject->model.graph, &arena);
    bool listed[OP_COUNT] = {[OP_UNKNOWN] = true};
    LIST_EACH (site, sites) {
        if (!listed[site->node->op] && !op_has(site->node->op, TRAIT_LITERAL))
            finding.ops[finding.op_count++] = site->node->op;
        listed[site->node->op] = true;
    }
    name_finding(&finding, subject, &sites, judgement);
    arena_free(&arena);
    return finding;
}

void finding_name_by_cause(Finding *finding, const char *word, const char *cause) {
    snprintf(finding->id, sizeof finding->id, "%s-%s-%08x", verdict_name(finding->verdict), word,
             (unsigned)(hash_text(cause, 0) & UINT32_MAX));
}

void finding_name_by_site(Finding *finding, const char *site) {
    const char *space = strrchr(site, ' ');
    finding_name_by_cause(finding, space ? space + 1 : site, site);
    make_id_sound(finding);
}

bool finding_write_case(const char *folder, const Case *subject, const Judgement *judgement,
                        Status *status) {
    Arena arena = {0};
    bool written = case_write(folder, subject, status) &&
                   (!judgement->after.size || file_write(path_join(&arena, folder, "after.onnx"),
                                                         judgement->after, status)) &&
                   case_write_outputs(folder, subject, "output", judgement->expected, status) &&
                   case_write_outputs(folder, subject, "actual", judgement->actual, status);
    arena_free(&arena);
    return written;
}
