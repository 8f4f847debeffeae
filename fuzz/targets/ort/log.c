/* The C API tells neither where nodes were placed nor which optimizers fired. The log does. */
#include <glib.h>
#include <stdio.h>
#include <string.h>

#include "fuzz/targets/ort/ort.h"
#include "graph/ops.h"

/* These run within one optimizer, which does not say which of them fired. */
static const char rewrite_rules[] =
    "EliminateIdentity EliminateSlice UnsqueezeElimination EliminateDropout ExpandElimination "
    "CastElimination CastChainElimination NoopElimination DivMulFusion FuseReluClip GemmSumFusion "
    "GemmTransposeFusion NotWhereFusion ConvAddFusion ConvMulFusion ConvBNFusion Pad_Fusion "
    "MatMul_BatchNormalization_Fusion ClipQuantRewrite ReluQuantRewrite PreShapeNodeElimination ";

static void add_word(char *words, size_t size, const char *word) {
    size_t used = strlen(words);
    size_t length = strcspn(word, " :");
    if (used + length + 1 < size)
        snprintf(words + used, size - used, "%.*s ", (int)length, word);
}

void ort_start_log(OrtLog *log, TargetTraits *traits) {
    *log = (OrtLog){log->provider, .traits = traits};
    if (traits)
        traits->optimizers[0] = '\0';
}

/* An optimizer may run several times, and stands where it first changed the model. */
static void note_optimizer(TargetTraits *traits, const char *message) {
    Phrase name = phrase("%.*s ", (int)strcspn(message, " :"), message);
    const char *added = strstr(name.text, "Level1_RuleBased") ? rewrite_rules : name.text;
    char *names = traits->optimizers;
    const char *earlier = strstr(names, added);
    if (!(earlier && (earlier == names || earlier[-1] == ' ')))
        g_strlcat(names, added, sizeof traits->optimizers);
}

void ort_suspect_rules(const OrtLog *log) {
    if (!log->traits || strstr(log->traits->optimizers, rewrite_rules))
        return;
    char *names = g_strconcat(rewrite_rules, log->traits->optimizers, NULL);
    g_strlcpy(log->traits->optimizers, names, sizeof log->traits->optimizers);
    g_free(names);
}

static void read_placement(OrtLog *log, const char *message) {
    const char heading[] = "placed on [";
    const char absence[] = "not found in registries for Op type: ";
    if (strstr(message, absence))
        add_word(log->lacking, sizeof log->lacking, strstr(message, absence) + strlen(absence));
    log->kept_count += strstr(message, "Force fallback to CPU execution") != NULL;
    const char *provider = strstr(message, heading);
    if (provider) {
        provider += strlen(heading);
        bool is_own = strncasecmp(provider, log->provider, strlen(log->provider)) == 0;
        log->has_own_nodes |= is_own;
        log->lists_others = !is_own;
        if (!is_own)
            snprintf(log->other, sizeof log->other, "%.*s", (int)strcspn(provider, "]"), provider);
        log->all_on_others |= !is_own && strstr(message, "All nodes");
    } else if (log->lists_others && strncmp(message, "  ", 2) == 0) {
        add_word(log->others, sizeof log->others, message + 2);
        log->other_count++;
    } else {
        log->lists_others = false;
    }
}

void ort_read_log(void *log, OrtLoggingLevel severity, const char *category, const char *id,
                  const char *place, const char *message) {
    (void)severity;
    (void)category;
    (void)id;
    (void)place;
    const char optimizer[] = "GraphTransformer ";
    OrtLog *state = log;
    if (state->provider)
        read_placement(state, message);
    if (state->traits && strncmp(message, optimizer, strlen(optimizer)) == 0 &&
        strstr(message, " modified: 1"))
        note_optimizer(state->traits, message + strlen(optimizer));
}

/* The library keeps arithmetic on shapes, and control flow, on the CPU by design. */
static bool only_steers(const char *op_name, const Model *model, Arena *arena) {
    if (strstr(" Shape Size If Loop MemcpyFromHost MemcpyToHost ", phrase(" %s ", op_name).text))
        return true;
    const bool *shape_values = model_shape_values(model, arena);
    NodeSites sites = graph_all_nodes(&model->graph, arena);
    bool is_in_model = false;
    LIST_EACH (site, sites) {
        if (strcmp(node_op_name(site->node), op_name) != 0)
            continue;
        if (node_output(site->node, 0) == NO_VALUE || !shape_values[node_output(site->node, 0)])
            return false;
        is_in_model = true;
    }
    return is_in_model;
}

bool ort_check_placement(const OrtLog *log, const Model *model, Arena *arena, Status *status) {
    if (!log->provider)
        return true;
    const char *other = *log->other && !strstr(log->other, "CPU") ? log->other : "the CPU";
    if (!log->has_own_nodes || log->all_on_others)
        return FAIL(status, STATUS_UNSUPPORTED, "%s took no node; all fell back to %s",
                    log->provider, other);
    for (const char *word = log->others; *word; word = strchr(word, ' ') + 1) {
        Phrase op_name = phrase("%.*s", (int)strcspn(word, " "), word);
        bool was_kept = log->kept_count >= log->other_count &&
                        !strstr(log->lacking, phrase("%s ", op_name.text).text);
        if (!was_kept && !only_steers(op_name.text, model, arena))
            return FAIL(status, STATUS_UNSUPPORTED, "%s fell back from %s to %s", op_name.text,
                        log->provider, other);
    }
    return true;
}
