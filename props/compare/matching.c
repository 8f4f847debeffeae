#include "props/compare/matching.h"

#include "graph/edit/edit.h"
#include "graph/names.h"
#include "graph/ops.h"
#include "reference/stream.h"

typedef struct {
    const Sketch **sketches;
    double masked;
    const Progress *progress;
    size_t nodes;
    Arena *arena;
} Sketcher;

static void sketch_value(void *context, size_t node, ValueId id, const BallTensor *value) {
    const Sketcher *sketcher = context;
    progress_report(sketcher->progress, "matching, node", node, sketcher->nodes);
    sketcher->sketches[id] = sketch_of(value, sketcher->masked, sketcher->arena);
}

/* Returns NULL on failure. */
static const Sketch **sketch_run(const Case *subject, Precision precision, unsigned trial,
                                 Sketcher sketcher) {
    sketcher.sketches = ARENA_NEW(sketcher.arena, const Sketch *, subject->model.values.count);
    sketcher.nodes = subject->model.graph.nodes.count;
    Stream stream = {{precision}, trial, sketch_value, &sketcher};
    Arena scratch = {.limit = sketcher.arena->limit};
    BallTensor *outputs;
    Status ignored;
    bool done = reference_stream(&subject->model, case_run(subject, 0), &stream, &scratch, &outputs,
                                 &ignored);
    arena_free(&scratch);
    return done ? sketcher.sketches : NULL;
}

static Side side_start(const Case *subject, const Sketch **sketches, Arena *arena) {
    size_t count = subject->model.values.count;
    Side side = {observation_start(subject, arena), sketches, ARENA_NEW(arena, ValueId, count),
                 ARENA_NEW(arena, ValueId, count)};
    for (size_t id = 0; id < count; id++) {
        side.equal[id] = side.namesake[id] = NO_VALUE;
        if (side.observation.constant[id])
            sketches[id] = NULL;
    }
    return side;
}

static void match_names(Matching *matching, Arena *arena) {
    const Model *before = &matching->pair.before.model;
    const Model *after = &matching->pair.after.model;
    NameMap names = name_map_new(arena, after->values.count);
    for (ValueId id = 0; id < (ValueId)after->values.count; id++)
        if (matching->after.sketches[id])
            name_map_add(&names, model_value(after, id)->name, id);
    for (ValueId id = 0; id < (ValueId)before->values.count; id++) {
        ValueId other = name_map_find(&names, model_value(before, id)->name);
        if (other == NO_VALUE ||
            !sketches_are_alike(matching->before.sketches[id], matching->after.sketches[other]))
            continue;
        matching->before.namesake[id] = other;
        matching->after.namesake[other] = id;
    }
    for (size_t i = 0; i < before->graph.inputs.count; i++) {
        matching->before.equal[before->graph.inputs.items[i]] = after->graph.inputs.items[i];
        matching->after.equal[after->graph.inputs.items[i]] = before->graph.inputs.items[i];
    }
}

static bool is_within(const Sketch *own, const Sketch *other, double reach) {
    return sketches_are_alike(own, other) && own->specials == other->specials &&
           fabs(own->norm - other->norm) <= 2 * reach && sketch_distance(own, other) <= reach;
}

/* Both models are evaluated in double, so in float32 only the rounding of folded constants sets
 * them apart: a small part of what a trial moves them by. */
static void match_values(Matching *matching, const Sketch **moved) {
    const Model *before = &matching->pair.before.model;
    for (ValueId id = 0; id < (ValueId)before->values.count; id++) {
        const Sketch *own = matching->before.sketches[id];
        if (!own)
            continue;
        const Format *format = format_of(model_value(before, id)->dtype, matching->pair.precision);
        double scatter =
            moved && sketches_are_alike(own, moved[id]) ? sketch_distance(own, moved[id]) : 0;
        double reach = !own->is_float
                           ? 0
                           : scatter / (format->storage_error > 0 ? 1 : 256) +
                                 (16 * format->unit + 2 * format->storage_error) * own->norm;
        ValueId *equal = &matching->before.equal[id];
        ValueId namesake = matching->before.namesake[id];
        if (namesake != NO_VALUE && is_within(own, matching->after.sketches[namesake], reach))
            *equal = namesake;
        for (ValueId other = 0;
             *equal == NO_VALUE && other < (ValueId)matching->pair.after.model.values.count;
             other++)
            if (is_within(own, matching->after.sketches[other], reach))
                *equal = other;
        if (*equal != NO_VALUE && (matching->after.equal[*equal] == NO_VALUE || *equal == namesake))
            matching->after.equal[*equal] = id;
    }
}

/* A value that was fused away has no equal either, but later ones do. These are the values that
 * have none, and that lead to an output through others that have none. */
static ValueIds diverged_values(const Side *side, Arena *arena) {
    const Model *model = &side->observation.subject->model;
    bool *is_needed = ARENA_NEW(arena, bool, model->values.count);
    bool *leads_to_equal = ARENA_NEW(arena, bool, model->values.count);
    LIST_EACH (id, model->graph.outputs)
        is_needed[*id] = true;
    ValueIds backwards = {0};
    for (size_t index = model->graph.nodes.count; index-- > 0;) {
        const Node *node = &model->graph.nodes.items[index];
        bool has_diverged = false;
        bool is_vouched = false;
        LIST_EACH (id, node->outputs) {
            if (*id == NO_VALUE || !side->sketches[*id])
                continue;
            bool is_equal = side->equal[*id] != NO_VALUE;
            is_vouched |= (is_equal && side->sketches[*id]->is_float) || leads_to_equal[*id];
            has_diverged |= !is_equal && is_needed[*id];
            if (!is_equal && is_needed[*id] &&
                (!leads_to_equal[*id] || value_ids_contain(&model->graph.outputs, *id)))
                LIST_PUSH(arena, backwards, *id);
        }
        LIST_EACH (id, side->observation.reads[index]) {
            is_needed[*id] |= has_diverged;
            leads_to_equal[*id] |= is_vouched && !op_has(node->op, TRAIT_READS_SHAPE);
        }
    }
    return backwards;
}

/* An output always has its counterpart, so it is the last resort. */
static void find_parting(Matching *matching, Arena *arena) {
    const ValueIds *outputs = &matching->pair.before.model.graph.outputs;
    const ValueIds *rewritten = &matching->pair.after.model.graph.outputs;
    /* An output may equal some other value by chance, or by the very mistake. */
    for (size_t i = 0; i < outputs->count; i++) {
        ValueId *equal = &matching->before.equal[outputs->items[i]];
        if (*equal != rewritten->items[i] && matching->before.sketches[outputs->items[i]])
            *equal = matching->after.equal[rewritten->items[i]] = NO_VALUE;
    }
    ValueIds own = diverged_values(&matching->before, arena);
    ValueIds others = diverged_values(&matching->after, arena);
    for (size_t i = own.count; i-- > 0;) {
        ValueId id = own.items[i];
        ValueId other = matching->before.namesake[id];
        if (other != NO_VALUE && matching->after.equal[other] != NO_VALUE)
            other = NO_VALUE;
        for (size_t k = 0; k < outputs->count; k++)
            other = outputs->items[k] == id ? rewritten->items[k] : other;
        for (size_t k = others.count; other == NO_VALUE && k-- > 0;)
            if (matching->after.namesake[others.items[k]] == NO_VALUE &&
                sketches_are_alike(matching->before.sketches[id],
                                   matching->after.sketches[others.items[k]]))
                other = others.items[k];
        if (other != NO_VALUE) {
            matching->parted = id;
            matching->counterpart = other;
            return;
        }
    }
}

Matching *matching_make(const ModelPair *pair, size_t run, const Progress *progress, Arena *arena) {
    Matching *matching = ARENA_NEW(arena, Matching, 1);
    matching->pair = (ModelPair){case_with_one_run(&pair->before, run, arena),
                                 case_with_one_run(&pair->after, run, arena), pair->precision};
    const Case *before = &matching->pair.before;
    const Case *after = &matching->pair.after;
    /* A conversion to 16 bits puts a lower number in the place of a mask. */
    bool is_narrow = precision_is_narrow(pair->precision) || pair_narrowed_type(pair) != DTYPE_NONE;
    Sketcher sketcher = {.masked = is_narrow ? 8 * FAR_BELOW : -0x1p126, progress, .arena = arena};
    const Sketch **own = sketch_run(before, PRECISION_FULL, 0, sketcher);
    const Sketch **other = sketch_run(after, PRECISION_FULL, 0, sketcher);
    if (!own || !other)
        return NULL;
    matching->before = side_start(before, own, arena);
    matching->after = side_start(after, other, arena);
    matching->parted = matching->counterpart = NO_VALUE;
    match_names(matching, arena);
    match_values(matching, sketch_run(before, pair->precision, 1, sketcher));
    find_parting(matching, arena);
    return matching;
}
