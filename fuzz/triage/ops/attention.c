/* Four operators say the same few things of attention, each in its own attributes and inputs. */
#include "fuzz/triage/evidence.h"
#include "graph/ops/fused_attention.h"

typedef enum { GROUPS, PAST, SOFT_CAP, WINDOW, ROTATION, MASK, SINKS, FEATURES } Feature;

static bool read_standard(const Inference *inference, const Node *node, bool has[FEATURES]) {
    AttentionForm form;
    if (!attention_form(inference, node, &form))
        return false;
    has[GROUPS] = form.key.heads > 1 && form.query.heads > form.key.heads;
    has[PAST] = form.past_length > 0 || node_input(node, ATTENTION_VALID_LENGTHS) != NO_VALUE;
    has[SOFT_CAP] = form.softcap != 0;
    has[WINDOW] = form.left_window >= 0 || form.right_window >= 0;
    has[MASK] = node_input(node, ATTENTION_MASK) != NO_VALUE;
    return true;
}

static bool read_fused(const Inference *inference, const Node *node, bool has[FEATURES]) {
    FusedAttentionForm form;
    if (!fused_attention_form(inference, node, &form))
        return false;
    const Heads *queries = &form.sources[0].heads;
    const Heads *keys = &form.sources[1].heads;
    has[GROUPS] = keys->heads > 1 && queries->heads > keys->heads;
    has[PAST] = form.past_length > 0 && !form.is_prompt;
    has[SOFT_CAP] = form.softcap != 0;
    has[WINDOW] = form.window >= 0;
    has[ROTATION] = form.pairs > 0;
    has[MASK] = form.padding != 0;
    has[SINKS] = form.has_sinks;
    return true;
}

bool node_features(const Inference *inference, const Node *node, Phrase *features) {
    static const char *const words[FEATURES] = {"grouped heads", "a past", "a soft cap", "a window",
                                                "rotation",      "a mask", "sinks"};
    bool has[FEATURES] = {0};
    if (node->op == OP_UNKNOWN ||
        !(node->op == OP_ATTENTION ? read_standard(inference, node, has)
                                   : op_schema(node->op)->infer == infer_fused_attention &&
                                         read_fused(inference, node, has)))
        return false;
    /* Shrinking cannot take a past away alone, so it counts only where nothing else is left. */
    for (Feature feature = 0; feature < FEATURES; feature++)
        has[PAST] &= feature == PAST || !has[feature];
    *features = (Phrase){""};
    for (Feature feature = 0; feature < FEATURES; feature++)
        if (has[feature])
            *features =
                phrase("%s%s%s", features->text, *features->text ? " and " : "", words[feature]);
    return true;
}
