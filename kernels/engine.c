#include "kernels/engine.h"

#include "graph/ops.h"
#include "graph/profile.h"
#include "kernels/ops/control.h"

static bool infer_on_host(Call *call, const Node *node) {
    for (size_t position = 0; position < node->inputs.count; position++) {
        ValueId id = node_input(node, position);
        if (node_input_steers_shape(node, position) && !call_download(call, id))
            return false;
    }
    return infer_shapes(&call->inference, node);
}

static bool has_elements(const Call *call, const Node *node) {
    LIST_EACH (id, node->outputs)
        if (*id != NO_VALUE && tensor_count(call_tensor(call, *id)) > 0)
            return true;
    return false;
}

static PlanRunner run_plan;

static bool run_step(Call *call, const Step *step) {
    const Chain *chain = &step->chain;
    const Node *last = chain->nodes[chain->length - 1];
    if (op_has(last->op, TRAIT_BRANCHES))
        return run_if(call, step, run_plan);
    if (op_has(last->op, TRAIT_ITERATES))
        return run_loop(call, step, run_plan);
    if (op_has(last->op, TRAIT_MAPS))
        return run_map(call, step, run_plan);
    for (int k = 0; k < chain->length; k++)
        if (!infer_on_host(call, chain->nodes[k]))
            return false;
    if (op_has(last->op, TRAIT_SHAPED_BY_DATA))
        return kernel_op(last->op)->launch(call, last);
    if (step->on_host)
        infer_contents(&call->inference, last);
    if ((node_output(last, 0) != NO_VALUE && call_tensor(call, node_output(last, 0))->data) ||
        !has_elements(call, last))
        return true;
    call->tactic = step->tactic;
    if (step->fusion && (!step->fusion->fits || step->fusion->fits(call, chain)))
        return step->fusion->launch(call, chain);
    for (int k = 0; k < chain->length; k++, call->tactic = 0)
        if (!kernel_op(chain->nodes[k]->op)->launch(call, chain->nodes[k]))
            return false;
    return true;
}

static bool run_plan(Call *call, const Plan *plan) {
    LIST_EACH (step, *plan) {
        bool done = run_step(call, step);
        call_end_step(call);
        if (!done)
            return false;
        LIST_EACH (id, step->last_uses)
            call_release(call, *id);
    }
    return true;
}

static Call start_call(Engine *engine, const TensorList *inputs, Arena *arena, Status *status) {
    const Model *model = &engine->subject->model;
    return (Call){
        .inference = inference_start(model, inputs, arena, status),
        .opt = &engine->opt,
        .producers = engine->producers,
        .faults = engine->faults,
        .run = engine->runs,
        .last_branch = engine->last_branch,
        .pool = &engine->pool,
        .buffers = arena_copy(arena, engine->weights, model->values.count * sizeof(Buffer *)),
    };
}

static bool has_kernels(const Model *model, const Node *node, const ValueIds *ids, Status *status) {

    LIST_EACH (id, *ids)
        if (*id != NO_VALUE && !dtype_in(model_value(model, *id)->dtype, kernel_dtypes(node->op)))
            return FAIL(status, STATUS_UNSUPPORTED, "there is no kernel for %s in %s",
                        node_op_name(node), dtype_name(model_value(model, *id)->dtype));
    return true;
}

bool engine_build(Engine *engine, Device *device, const Case *subject, FaultSet faults, bool fuses,
                  Arena *arena, Status *status) {
    const Model *model = &subject->model;
    *engine = (Engine){
        .subject = subject,
        .faults = faults,
        .producers = model_producers(model, arena),
        .pool = {device, arena},
        .last_branch = ARENA_NEW(arena, bool, model->values.count),
        .weights = ARENA_NEW(arena, Buffer *, model->values.count),
    };
    NodeSites sites = graph_all_nodes(&model->graph, arena);
    LIST_EACH (site, sites)
        if (!has_kernels(model, site->node, &site->node->inputs, status) ||
            !has_kernels(model, site->node, &site->node->outputs, status))
            return false;
    /* A node whose shapes cannot be told at opt gets the default tactic. */
    case_infer(subject, LANE_OPT, arena, &engine->opt, status);
    engine->plan = plan_model(&engine->opt, fuses, arena);
    Call upload = start_call(engine, &(TensorList){0}, arena, status);
    for (ValueId id = 0; id < (ValueId)model->values.count; id++)
        if (model_value(model, id)->initializer)
            call_array(&upload, id);
    engine->weights = upload.buffers;
    return !upload.failed;
}

bool engine_run(Engine *engine, const TensorList *inputs, Arena *arena, TensorList *outputs,
                Status *status) {
    const Case *subject = engine->subject;
    for (size_t i = 0; i < inputs->count; i++)
        if (!profile_range_holds(case_input(subject, LANE_MIN, i), &inputs->items[i],
                                 case_input(subject, LANE_MAX, i)))
            return FAIL(status, STATUS_REJECTED,
                        "input %zu is outside the profile that the engine was built for", i);
    Call call = start_call(engine, inputs, arena, status);
    bool done = run_plan(&call, &engine->plan);
    engine->runs++;
    *outputs = (TensorList){0};
    LIST_EACH (id, subject->model.graph.outputs) {
        done = done && call_download(&call, *id);
        if (done)
            LIST_PUSH(arena, *outputs, *call_tensor(&call, *id));
    }
    for (ValueId id = 0; id < (ValueId)subject->model.values.count; id++)
        if (!engine->weights[id])
            call_release(&call, id);
    return done;
}

void engine_release(Engine *engine) {
    pool_release_all(&engine->pool);
}
