#include "props/compare/pair.h"

#include <stdio.h>

#include "graph/check/case_check.h"
#include "graph/check/model_check.h"
#include "graph/ops.h"
#include "props/judge/verdict.h"
#include "reference/format.h"

Tensor tensor_as_float(const Tensor *tensor, DType dtype, Arena *arena) {
    if (tensor->dtype == dtype || !dtype_is_float(dtype) || !dtype_is_float(tensor->dtype))
        return *tensor;
    Tensor converted =
        tensor->data ? tensor_new(arena, dtype, &tensor->shape) : (Tensor){dtype, tensor->shape};
    for (int64_t i = tensor->data ? tensor_count(tensor) : 0; i-- > 0;)
        tensor_set_real(&converted, i, tensor_real(tensor, i));
    return converted;
}

bool blame_after(Status *status) {
    if (status->code != STATUS_INVALID || status_is_past_memory_limit(status))
        return FAIL_IN(status, "the rewritten model");
    status->code = STATUS_REJECTED;
    return FAIL_IN(status, "the rewritten model is not valid");
}

static bool reject(Status *status, const char *role) {
    snprintf(status->site, sizeof status->site, INTERFACE_SITE "%ss", role);
    return false;
}

/* Puts AFTER's inputs or outputs in the order of BEFORE's. */
static bool match_interface(ModelPair *pair, const ValueIds *wanted, ValueIds *given,
                            const char *role, Arena *arena, Status *status) {
    const Model *before = &pair->before.model;
    const Model *after = &pair->after.model;
    LIST_EACH (id, *given)
        if (model_find_named(before, wanted, model_value(after, *id)->name) == NO_VALUE)
            return FAIL(status, STATUS_REJECTED, "the rewritten model has another %s, %s", role,
                        model_value(after, *id)->name) ||
                   reject(status, role);
    ValueIds ordered = {ARENA_NEW(arena, ValueId, wanted->count), 0, wanted->count};
    LIST_EACH (id, *wanted) {
        const Value *own = model_value(before, *id);
        ValueId match = model_find_named(after, given, own->name);
        if (match == NO_VALUE)
            return FAIL(status, STATUS_REJECTED, "the rewritten model lacks the %s %s", role,
                        own->name) ||
                   reject(status, role);
        const Value *other = model_value(after, match);
        bool is_narrowed = own->dtype == DTYPE_FLOAT32 &&
                           other->dtype == format_of(own->dtype, pair->precision)->stored_as;
        if (other->dtype != own->dtype && !is_narrowed)
            return FAIL(status, STATUS_REJECTED, "the %s %s is %s, and %s in the rewritten model%s",
                        role, own->name, dtype_name(own->dtype), dtype_name(other->dtype),
                        dtype_in(other->dtype, DTYPES_HALF)
                            ? "; if that is meant, say so with --precision"
                            : "");
        ordered.items[ordered.count++] = match;
    }
    *given = ordered;
    return true;
}

/* An output that breaks a declaration which it took over from BEFORE has the wrong shape, and that
 * says more than a rejection does. */
static void drop_inherited_shapes(const ModelPair *pair, Arena *arena) {
    const Model *before = &pair->before.model;
    const Model *after = &pair->after.model;
    for (size_t i = 0; i < before->graph.outputs.count; i++) {
        const Declaration *own = model_value(before, before->graph.outputs.items[i])->declared;
        Value *output = model_value(after, after->graph.outputs.items[i]);
        if (own && output->declared && shape_equal(&own->shape, &output->declared->shape) &&
            !value_ids_contain(&after->graph.inputs, after->graph.outputs.items[i]))
            output->declared = arena_copy(arena, &(Declaration){output->dtype}, sizeof *own);
    }
}

bool pair_make(const Case *before, const Model *after, Precision precision, Arena *arena,
               ModelPair *pair, Status *status) {
    *pair = (ModelPair){*before, {*after, .states_profile = before->states_profile}, precision};
    Model *model = &pair->after.model;
    model->file = NULL;
    if (!model_check(model, status))
        return blame_after(status);
    const Graph *wanted = &before->model.graph;
    if (!match_interface(pair, &wanted->inputs, &model->graph.inputs, "input", arena, status) ||
        !match_interface(pair, &wanted->outputs, &model->graph.outputs, "output", arena, status))
        return false;
    drop_inherited_shapes(pair, arena);
    LIST_EACH (lane, before->lanes) {
        TensorList inputs = {0};
        for (size_t i = 0; i < lane->count; i++)
            LIST_PUSH(arena, inputs,
                      tensor_as_float(&lane->items[i],
                                      model_value(model, model->graph.inputs.items[i])->dtype,
                                      arena));
        LIST_PUSH(arena, pair->after.lanes, inputs);
    }
    return case_check(&pair->after, arena, status) || blame_after(status);
}

Precision pair_after_precision(const ModelPair *pair) {
    return pair_narrowed_type(pair) != DTYPE_NONE ? PRECISION_FULL : pair->precision;
}

DType pair_narrowed_type(const ModelPair *pair) {
    DTypeSet added = model_dtypes(&pair->after.model) & ~model_dtypes(&pair->before.model);
    return dtype_in(DTYPE_FLOAT16, added)    ? DTYPE_FLOAT16
           : dtype_in(DTYPE_BFLOAT16, added) ? DTYPE_BFLOAT16
                                             : DTYPE_NONE;
}

bool pair_is_quantized(const ModelPair *pair) {
    return graph_has(&pair->after.model.graph, TRAIT_QUANTIZED) &&
           !graph_has(&pair->before.model.graph, TRAIT_QUANTIZED);
}
