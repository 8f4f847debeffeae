/* Cuts a model and its rewritten form down to where they part. */
#include "graph/edit/edit.h"
#include "graph/ops.h"
#include "graph/profile.h"
#include "props/compare/matching.h"
#include "reference/stream.h"

/* The nodes behind one value, as far back as the values of the border. */
typedef struct {
    const Side *side;
    bool *is_taken;  /* by node */
    bool *is_border; /* by ValueId */
} Cone;

static void take_producer(Cone *cone, ValueId id) {
    const Observation *observation = &cone->side->observation;
    Arena arena = {0};
    ValueIds open = {0};
    LIST_PUSH(&arena, open, id);
    while (open.count > 0) {
        ValueId next = open.items[--open.count];
        int64_t producer = observation->producer[next];
        cone->is_border[next] = producer == NO_NODE && !observation->constant[next];
        if (producer == NO_NODE || cone->is_taken[producer])
            continue;
        cone->is_taken[producer] = true;
        LIST_EACH (read, observation->reads[producer]) {
            int64_t earlier = observation->producer[*read];
            if (cone->side->equal[*read] != NO_VALUE &&
                (earlier == NO_NODE || !cone->is_taken[earlier]))
                cone->is_border[*read] = true;
            else
                LIST_PUSH(&arena, open, *read);
        }
    }
    arena_free(&arena);
}

/* The latest value of a border that the other lacks, or NO_VALUE. */
static ValueId latest_unshared(const Cone *cone, const Cone *other) {
    const Observation *observation = &cone->side->observation;
    ValueId latest = NO_VALUE;
    for (ValueId id = 0; id < (ValueId)observation->subject->model.values.count; id++) {
        ValueId equal = cone->side->equal[id];
        if (cone->is_border[id] && observation->producer[id] != NO_NODE &&
            (cone->is_taken[observation->producer[id]] || !other->is_border[equal] ||
             other->side->equal[equal] != id) &&
            (latest == NO_VALUE || observation->producer[id] > observation->producer[latest]))
            latest = id;
    }
    return latest;
}

/* Pieces that started from different values would differ for that reason alone. */
static void share_borders(Cone *before, Cone *after) {
    for (;;) {
        ValueId own = latest_unshared(before, after);
        ValueId other = latest_unshared(after, before);
        if (own == NO_VALUE && other == NO_VALUE)
            return;
        const int64_t *producer = before->side->observation.producer;
        if (other == NO_VALUE ||
            (own != NO_VALUE && producer[own] >= producer[after->side->equal[other]]))
            take_producer(before, own);
        else
            take_producer(after, other);
    }
}

typedef struct {
    const Cone *cone;
    ValueId end;
    Arena *arena;
} Catcher;

static void catch_value(void *context, size_t node, ValueId id, const BallTensor *value) {
    (void)node;
    const Catcher *catcher = context;
    if (catcher->cone->is_border[id] || id == catcher->end)
        catcher->cone->side->observation.seen[0][id] = ball_tensor_values(catcher->arena, value);
}

static bool catch_values(const Cone *cone, ValueId end, Arena *arena) {
    const Case *subject = cone->side->observation.subject;
    Stream stream = {.visit = catch_value, &(Catcher){cone, end, arena}};
    Arena scratch = {.limit = arena->limit};
    BallTensor *outputs;
    Status ignored;
    bool done = reference_stream(&subject->model, case_run(subject, 0), &stream, &scratch, &outputs,
                                 &ignored);
    arena_free(&scratch);
    return done;
}

static bool cut_cone(const Cone *cone, Arena *arena, Case *subject) {
    const Observation *observation = &cone->side->observation;
    NodeIndices nodes = {0};
    for (size_t index = 0; index < observation->subject->model.graph.nodes.count; index++)
        if (cone->is_taken[index])
            LIST_PUSH(arena, nodes, index);
    Piece piece;
    Status ignored;
    if (nodes.count == 0 || !case_cut(observation, nodes, arena, &piece, &ignored))
        return false;
    *subject = piece.subject;
    return true;
}

static Cone cone_start(const Side *side, ValueId end, Arena *arena) {
    const Model *model = &side->observation.subject->model;
    Cone cone = {side, ARENA_NEW(arena, bool, model->graph.nodes.count),
                 ARENA_NEW(arena, bool, model->values.count)};
    take_producer(&cone, end);
    return cone;
}

/* An input that only one piece reads is given to the other too. */
static void add_missing_inputs(Case *piece, const Case *other, Arena *arena) {
    for (size_t i = 0; i < other->model.graph.inputs.count; i++) {
        const Value *input = model_value(&other->model, other->model.graph.inputs.items[i]);
        if (model_find_named(&piece->model, &piece->model.graph.inputs, input->name) != NO_VALUE)
            continue;
        LIST_EACH (value, piece->model.values)
            if (value->name == input->name)
                value->name = arena_format(arena, "%s'", value->name);
        LIST_PUSH(arena, piece->model.graph.inputs, (ValueId)piece->model.values.count);
        LIST_PUSH(arena, piece->model.values, *input);
        for (size_t lane = 0; lane < piece->lanes.count; lane++)
            LIST_PUSH(arena, piece->lanes.items[lane], *case_input(other, lane, i));
    }
}

/* Both pieces start from BEFORE's values, under its names. */
static void lend_border(const Matching *matching, const Cone *cone, Arena *arena) {
    const Model *before = &matching->pair.before.model;
    const Model *after = &matching->pair.after.model;
    for (ValueId id = 0; id < (ValueId)after->values.count; id++) {
        Value *value = model_value(after, id);
        ValueId original = id == matching->counterpart ? matching->parted
                           : cone->is_border[id]       ? matching->after.equal[id]
                                                       : NO_VALUE;
        value->name = original == NO_VALUE ? arena_format(arena, "%s (rewritten)", value->name)
                                           : model_value(before, original)->name;
        if (cone->is_border[id])
            matching->after.observation.seen[0][id] = tensor_as_float(
                &matching->before.observation.seen[0][original], value->dtype, arena);
    }
}

bool matching_cut(const Matching *matching, Arena *arena, ModelPair *pieces) {
    if (matching->parted == NO_VALUE)
        return false;
    Cone before = cone_start(&matching->before, matching->parted, arena);
    Cone after = cone_start(&matching->after, matching->counterpart, arena);
    share_borders(&before, &after);
    if (!catch_values(&before, matching->parted, arena) ||
        !catch_values(&after, matching->counterpart, arena))
        return false;
    lend_border(matching, &after, arena);
    Case own;
    Case other;
    if (!cut_cone(&before, arena, &own) || !cut_cone(&after, arena, &other))
        return false;
    add_missing_inputs(&own, &other, arena);
    add_missing_inputs(&other, &own, arena);
    Status ignored;
    return pair_make(&own, &other.model, matching->pair.precision, arena, pieces, &ignored);
}
