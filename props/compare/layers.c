/* The error of a quantized model, layer by layer. */
#include "props/compare/matching.h"

/* By name, or for a model that was renamed throughout, from the nearest value. Negative for none.
 */
static double error_of(const Matching *matching, ValueId id, bool goes_by_name) {
    const double furthest = 0.5;
    const Sketch *own = matching->before.sketches[id];
    if (!own || !own->is_float || own->norm == 0)
        return -1;
    ValueId namesake = matching->before.namesake[id];
    if (namesake != NO_VALUE)
        return sketch_distance(own, matching->after.sketches[namesake]) / own->norm;
    double least = furthest;
    for (size_t other = 0; !goes_by_name && other < matching->pair.after.model.values.count;
         other++)
        if (sketches_are_alike(own, matching->after.sketches[other]))
            least = fmin(least, sketch_distance(own, matching->after.sketches[other]) / own->norm);
    return least < furthest ? least : -1;
}

static bool keeps_names(const Matching *matching) {
    size_t values = 0;
    size_t named = 0;
    for (size_t id = 0; id < matching->pair.before.model.values.count; id++) {
        values += matching->before.sketches[id] != NULL;
        named += matching->before.namesake[id] != NO_VALUE;
    }
    return 2 * named > values;
}

/* A jump at least doubles the error, and adds at least half as much as the greatest one does. */
static void mark_jumps(LayerErrors *layers) {
    double greatest = 0;
    LIST_EACH (layer, *layers)
        greatest = layer->jumps ? fmax(greatest, layer->added) : greatest;
    LIST_EACH (layer, *layers)
        layer->jumps &= 2 * layer->added >= greatest;
}

LayerErrors matching_layers(const Matching *matching, Arena *arena) {
    const Observation *observation = &matching->before.observation;
    const Model *model = &matching->pair.before.model;
    bool goes_by_name = keeps_names(matching);
    double *errors = ARENA_NEW(arena, double, model->values.count);
    bool *follows_weights = ARENA_NEW(arena, bool, model->values.count);
    LayerErrors layers = {0};
    for (size_t index = 0; index < model->graph.nodes.count; index++) {
        const Node *node = &model->graph.nodes.items[index];
        double fed = 0;
        bool is_layer = observation_reads_weights(observation, index);
        LIST_EACH (id, observation->reads[index]) {
            fed = fmax(fed, errors[*id]);
            is_layer |= follows_weights[*id];
        }
        LIST_EACH (id, node->outputs) {
            if (*id == NO_VALUE || !dtype_is_float(model_value(model, *id)->dtype))
                continue;
            double error = error_of(matching, *id, goes_by_name);
            errors[*id] = error < 0 ? fed : error;
            follows_weights[*id] = is_layer && error < 0 && !observation->constant[*id];
            LayerError layer = {model_value(model, *id)->name, node_op_name(node), error,
                                fmax(error - fed, 0), error > 2 * fed};
            if (error >= 0 &&
                (is_layer || layer.jumps || value_ids_contain(&model->graph.outputs, *id)))
                LIST_PUSH(arena, layers, layer);
        }
    }
    mark_jumps(&layers);
    return layers;
}
