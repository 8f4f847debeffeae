#include "reference/stream.h"

#include <xxhash.h>

typedef struct {
    Evaluation evaluation;
    Stream *stream;
    Arena *arena;       /* for what lasts as long as the run */
    Arena *arenas;      /* by node: its results */
    size_t *open_reads; /* by node: how often its results are yet to be read */
    int64_t *producer;  /* by ValueId: a node of the main graph, or -1 */
    size_t live_bytes;
} Streamer;

/* Copies the arrays that `source` has too. */
static void detach(BallTensor *value, const BallTensor *source, Arena *arena) {
    size_t count = (size_t)shape_count(&value->shape);
    if (value->shape.parts == source->shape.parts)
        shape_detach(&value->shape, arena);
    if (value->balls == source->balls)
        value->balls = arena_copy(arena, value->balls, count * sizeof(Ball));
    if (value->integers && value->integers == source->integers)
        value->integers = arena_copy(arena, value->integers, count * sizeof(int64_t));
    for (OriginSource kind = 0; kind < SIZED_SOURCES; kind++) {
        double **sizes = &value->origin.sizes[kind];
        if (*sizes && *sizes == source->origin.sizes[kind])
            *sizes = arena_copy(arena, *sizes, count * sizeof(double));
    }
}

/* From half of the radius to all of it, so that a few trials cannot all fall short. */
static double draw_shift(uint64_t *state) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    double share = (double)(int32_t)(*state >> 32) * 0x1p-32;
    return share + copysign(0.5, share);
}

/* Honest errors may all point one way, as those of a sum of equal terms do, and then add up where
 * random ones cancel. Every second pair of trials moves a whole tensor so. */
static void move_within_radii(BallTensor *value, unsigned trial, ValueId id) {
    const double coherent_share = 0.25;
    unsigned pair = (trial + 1) / 2;
    uint64_t state = XXH3_64bits_withSeed(&id, sizeof id, pair);
    double sign = trial == 0 ? 0 : trial % 2 ? 1 : -1;
    double common = coherent_share * draw_shift(&state);
    const Format *format = value->format;
    double least_radius = greater(4 * format->flush, 2 * BALL_EITHER_ZERO.radius);
    int64_t count = shape_count(&value->shape);
    for (int64_t i = 0; i < count; i++) {
        Ball *ball = &value->balls[i];
        double shift = sign * (pair % 2 ? draw_shift(&state) : common);
        /* A radius that only says that a zero may be flushed, or have either sign, is kept. */
        if (ball->radius > least_radius && ball_is_decided(*ball))
            *ball = (Ball){ball->value + shift * ball->radius, 0};
        else if (ball_is_far_below(*ball))
            *ball = (Ball){
                (ball->value - format->largest + shift * (ball->value + format->largest)) / 2, 0};
    }
}

/* A quantizer that is undecided between two levels holds the lower one. */
static void choose_levels(BallTensor *value, unsigned trial) {
    for (int64_t i = shape_count(&value->shape); i-- > 0;) {
        if (ball_is_decided(value->balls[i]))
            continue;
        Wide level = ball_tensor_integer(value, i);
        ball_tensor_set_integer(
            value, i, level + (trial % 2 && level < dtype_info(value->dtype)->highest), true);
    }
}

static void release(Streamer *streamer, size_t index) {
    streamer->live_bytes -= streamer->arenas[index].used;
    arena_free(&streamer->arenas[index]);
}

static void settle_results(Streamer *streamer, size_t index, const ValueIds *reads) {
    Evaluation *evaluation = &streamer->evaluation;
    const Stream *stream = streamer->stream;
    LIST_EACH (id, evaluation->inference.model->graph.nodes.items[index].outputs) {
        if (*id == NO_VALUE)
            continue;
        BallTensor *value = &evaluation->values[*id];
        LIST_EACH (read, *reads)
            detach(value, &evaluation->values[*read], &streamer->arenas[index]);
        evaluation->inference.facts[*id].tensor.shape = value->shape;
        if (!value->integers)
            move_within_radii(value, stream->trial, *id);
        else if (origin_has(&value->origin, FROM_QUANTIZER))
            choose_levels(value, stream->trial);
        if (stream->visit)
            stream->visit(stream->context, index, *id, value);
    }
}

/* What a node made of its operands lies in its own arena, so later nodes must make it again. */
static bool stream_node(Streamer *streamer, size_t index, const ValueIds *reads) {
    Evaluation *evaluation = &streamer->evaluation;
    const Node *node = &evaluation->inference.model->graph.nodes.items[index];
    Arena *own = evaluation->inference.arena = &streamer->arenas[index];
    size_t outside = streamer->live_bytes + streamer->arena->used;
    *own = (Arena){.used = outside, .limit = streamer->arena->limit};
    void **contents = ARENA_NEW(own, void *, reads->count);
    for (size_t i = 0; i < reads->count; i++)
        contents[i] = evaluation->inference.facts[reads->items[i]].tensor.data;
    if (!reference_evaluate_node(evaluation, node))
        return false;
    settle_results(streamer, index, reads);
    streamer->live_bytes += own->used -= outside;
    for (size_t i = 0; i < reads->count; i++) {
        ValueId id = reads->items[i];
        int64_t producer = streamer->producer[id];
        evaluation->inference.facts[id].tensor.data = contents[i];
        if (producer < 0)
            evaluation->values[id] = (BallTensor){0};
        else if (--streamer->open_reads[producer] == 0)
            release(streamer, (size_t)producer);
    }
    /* A branch may have passed on contents that its node does not own. */
    LIST_EACH (id, node->outputs)
        if (*id != NO_VALUE && reads->count > 0)
            evaluation->inference.facts[*id].tensor.data = NULL;
    if (streamer->open_reads[index] == 0)
        release(streamer, index);
    return true;
}

static ValueIds *count_reads(Streamer *streamer, const Model *model) {
    const Graph *graph = &model->graph;
    ValueIds *reads = ARENA_NEW(streamer->arena, ValueIds, graph->nodes.count + 1);
    for (size_t id = 0; id < model->values.count; id++)
        streamer->producer[id] = -1;
    for (size_t index = 0; index <= graph->nodes.count; index++) {
        bool is_node = index < graph->nodes.count;
        reads[index] =
            is_node ? node_reads(&graph->nodes.items[index], streamer->arena) : graph->outputs;
        LIST_EACH (id, reads[index])
            if (streamer->producer[*id] >= 0)
                streamer->open_reads[streamer->producer[*id]]++;
        for (size_t i = 0; is_node && i < graph->nodes.items[index].outputs.count; i++)
            if (node_output(&graph->nodes.items[index], i) != NO_VALUE)
                streamer->producer[node_output(&graph->nodes.items[index], i)] = (int64_t)index;
    }
    return reads;
}

static bool copy_outputs(Evaluation *evaluation, Arena *arena, BallTensor **outputs) {
    const ValueIds *ids = &evaluation->inference.model->graph.outputs;
    *outputs = ARENA_NEW(arena, BallTensor, ids->count);
    for (size_t i = 0; i < ids->count; i++) {
        evaluation->inference.arena = arena;
        if (!evaluation_admit(evaluation, (double)tensor_count(
                                              &evaluation->inference.facts[ids->items[i]].tensor)))
            return false;
        const BallTensor *output = evaluation_value(evaluation, ids->items[i]);
        (*outputs)[i] = *output;
        (*outputs)[i].origin = (TensorOrigin){0};
        detach(&(*outputs)[i], output, arena);
    }
    return true;
}

bool reference_stream(const Model *model, const TensorList *inputs, Stream *stream, Arena *arena,
                      BallTensor **outputs, Status *status) {
    size_t nodes = model->graph.nodes.count;
    Arena lasting = {.used = arena->used, .limit = arena->limit};
    Streamer streamer = {evaluation_start(model, inputs, stream->options, &lasting, status),
                         stream,
                         &lasting,
                         ARENA_NEW(&lasting, Arena, nodes),
                         ARENA_NEW(&lasting, size_t, nodes),
                         ARENA_NEW(&lasting, int64_t, model->values.count)};
    const ValueIds *reads = count_reads(&streamer, model);
    bool done = true;
    for (size_t index = 0; done && index < nodes; index++)
        done = stream_node(&streamer, index, &reads[index]);
    done = done && copy_outputs(&streamer.evaluation, arena, outputs);
    stream->has_readings = streamer.evaluation.answers > 0;
    for (size_t index = 0; index < nodes; index++)
        arena_free(&streamer.arenas[index]);
    arena_free(&lasting);
    return done;
}
