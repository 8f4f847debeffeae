#include "fuzz/gen/like.h"

#include <glib.h>

#include "fuzz/gen/steps.h"
#include "graph/ops.h"
#include "graph/profile.h"

enum { LARGE_LIMIT = 1 << 18, TRIES_A_RUN = 100, MOST_SEEDS = 50 };

typedef struct {
    const Aim *aim;
    const Model *model;
    Builder builder; /* only its tape, arena and features */
    const bool *shape_values;
    int64_t *sizes; /* by symbol; 0 until it is drawn */
    Status *status;
} Draw;

static Shape shape_of_input(const Draw *draw, size_t input) {
    Shape shape = model_value(draw->model, draw->model->graph.inputs.items[input])->declared->shape;
    for (int axis = 0; axis < shape.rank; axis++) {
        int symbol = draw->aim->symbol_at[input][axis];
        if (symbol >= 0)
            shape.dims[axis] = draw->sizes[symbol]
                                   ? draw->sizes[symbol]
                                   : draw->aim->symbols.items[symbol].sizes.items[0];
    }
    return shape;
}

/* The largest input that has a symbol, or any input for -1. Undrawn symbols are at their least. */
static double largest_input(const Draw *draw, int symbol) {
    double largest = 1;
    for (size_t input = 0; input < draw->model->graph.inputs.count; input++) {
        Shape shape = shape_of_input(draw, input);
        double elements = 1;
        bool counts = symbol < 0;
        for (int axis = 0; axis < shape.rank; axis++) {
            elements *= (double)shape.dims[axis];
            counts |= draw->aim->symbol_at[input][axis] == symbol;
        }
        largest = counts ? fmax(largest, elements) : largest;
    }
    return largest;
}

/* How many of a symbol's sizes are below a number. */
static int64_t count_below(const Symbol *symbol, double bound) {
    int64_t low = 0;
    for (int64_t high = (int64_t)symbol->sizes.count; low < high;) {
        int64_t middle = (low + high) / 2;
        if (symbol->sizes.items[middle] < bound)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* A position among the symbol's sizes: mostly a low one, or one beside the edge of a tile. */
static int64_t draw_position(const Draw *draw, int index, bool is_first) {
    static const double edges[] = {4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 65536};
    const size_t few_sizes = 32;
    Tape *tape = draw->builder.tape;
    const Symbol *symbol = &draw->aim->symbols.items[index];
    int64_t limit = draw->builder.features.element_limit;
    double room = (double)limit * symbol->sizes.items[0] / largest_input(draw, index);
    /* Sizes that the user lists are all wanted, whatever they cost. */
    int64_t fitting = is_first && symbol->sizes.count <= few_sizes ? (int64_t)symbol->sizes.count
                                                                   : count_below(symbol, room + 1);
    fitting = MAX(1, fitting);
    int edge_count = 1;
    while (edge_count < (int)COUNT_OF(edges) && edges[edge_count] < room)
        edge_count++;
    bool is_large = is_first && limit >= LARGE_LIMIT;
    int64_t position = fitting - 1;
    switch (is_large ? 2 : TAPE_WEIGHTED(tape, 30, 18, 30, 14, 5, 3)) {
    case 0:
        return tape_below(tape, 4) % fitting;
    case 1:
        return tape_below(tape, 24) % fitting;
    case 2:
        position =
            count_below(symbol, edges[is_large ? edge_count - 1 : tape_below(tape, edge_count)]) +
            tape_below(tape, 3) - 1;
        break;
    case 3:
        return tape_below(tape, 65536) % fitting;
    case 4: /* A square hides a transposition. */
        position = count_below(
            symbol, (double)draw->sizes[tape_below(tape, (int)draw->aim->symbols.count)]);
        break;
    default:
        break;
    }
    return CLAMP(position, 0, fitting - 1);
}

/* Takes the nearest size that the conditions allow beside those that are drawn. */
static bool draw_symbol(Draw *draw, int index, Bindings *bindings) {
    const int64_t furthest = 4096;
    const Symbol *symbol = &draw->aim->symbols.items[index];
    int64_t wanted = draw_position(draw, index, bindings->count == 0);
    LIST_PUSH(draw->builder.arena, *bindings, ((Binding){symbol->name}));
    for (int64_t step = 0; step < 2 * furthest; step++) {
        int64_t position = wanted + (step % 2 ? -(step + 1) / 2 : step / 2);
        if (position < 0 || position >= (int64_t)symbol->sizes.count)
            continue;
        draw->sizes[index] = bindings->items[bindings->count - 1].size =
            symbol->sizes.items[position];
        if (requirements_allow(&draw->aim->required, bindings))
            return true;
    }
    return false;
}

/* A later run keeps some of the sizes before it, as a model keeps its weights' shapes. */
static bool draw_sizes(Draw *draw, const int64_t *before) {
    Tape *tape = draw->builder.tape;
    int count = (int)draw->aim->symbols.count;
    int *order = ARENA_NEW(draw->builder.arena, int, count);
    Bindings bindings = {0};
    for (int i = 0; i < count; i++) {
        int other = tape_below(tape, i + 1);
        order[i] = order[other];
        order[other] = i;
        draw->sizes[i] = before && tape_chance(tape, 40) ? before[i] : 0;
        if (draw->sizes[i])
            LIST_PUSH(draw->builder.arena, bindings,
                      ((Binding){draw->aim->symbols.items[i].name, draw->sizes[i]}));
    }
    for (int i = 0; i < count; i++)
        if (!draw->sizes[order[i]] && !draw_symbol(draw, order[i], &bindings))
            return false;
    return requirements_allow(&draw->aim->required, &bindings);
}

static Tensor draw_shape_values(const Draw *draw, const Value *input, const Shape *shape) {
    Bounds bounds = requirements_bounds(&draw->aim->required, input->name);
    const NamedNumbers *range = range_for(&draw->aim->required.ranges, input->name);
    if (!range || !*range->name)
        bounds = (Bounds){true, 1, 4};
    return tensor_random(draw->builder.arena, input->dtype, shape, bounds.low, bounds.high,
                         (uint64_t)tape_below(draw->builder.tape, 65536));
}

/* `most` bounds the elements of each value of the graph. */
static bool shapes_fit(const Draw *draw, const TensorList *run, double most) {
    Arena scratch = {0};
    Inference inference = inference_start(draw->model, run, &scratch, draw->status);
    bool fits = infer_graph(&inference, &draw->model->graph);
    LIST_EACH (node, draw->model->graph.nodes)
        LIST_EACH (id, node->outputs)
            fits &= *id == NO_VALUE || !inference.facts[*id].known ||
                    op_has(node->op, TRAIT_LITERAL) ||
                    (double)tensor_count(&inference.facts[*id].tensor) <= most;
    arena_free(&scratch);
    return fits;
}

/* A model may need its values to be far larger than its inputs, so the last tries allow that. */
static bool draw_shapes(Draw *draw, const int64_t *before, TensorList *run) {
    const double most_elements = 1 << 26;
    const Model *model = draw->model;
    for (int tries = 0; tries < TRIES_A_RUN; tries++) {
        tape_next_record(draw->builder.tape);
        if (!draw_sizes(draw, before) || largest_input(draw, -1) > most_elements)
            continue;
        *run = (TensorList){0};
        for (size_t i = 0; i < model->graph.inputs.count; i++) {
            ValueId id = model->graph.inputs.items[i];
            Tensor input = {model_value(model, id)->dtype, shape_of_input(draw, i)};
            LIST_PUSH(draw->builder.arena, *run,
                      draw->shape_values[id]
                          ? draw_shape_values(draw, model_value(model, id), &input.shape)
                          : input);
        }
        double usual = fmax((double)draw->builder.features.element_limit, largest_input(draw, -1));
        if (shapes_fit(draw, run,
                       fmin(most_elements, 4 * usual * (1 + tries * tries * tries / 64.0))))
            return true;
    }
    return false;
}

static bool takes_indices(const Model *model, Arena *arena) {
    NodeSites sites = graph_all_nodes(&model->graph, arena);
    LIST_EACH (site, sites)
        for (size_t position = 0; position < site->node->inputs.count; position++)
            if (!node_input_steers_shape(site->node, position) &&
                !(op_operand_dtypes(site->node->op, position, NEWEST_OPSET) & ~DTYPES_INDEX))
                return true;
    return false;
}

/* The first input of a node is its data. The last is the one that has a domain, if any does. */
static Role role_of(const Model *model, ValueId id) {
    Role role = ROLE_WEIGHT;
    LIST_EACH (node, model->graph.nodes) {
        if (node->inputs.count > 0 && node->inputs.items[node->inputs.count - 1] == id &&
            op_role(node->op) != ROLE_DATA)
            return op_role(node->op);
        role = node_input(node, 0) == id ? ROLE_DATA : role;
    }
    return role;
}

/* Indices are left to feed_make_values, which knows what they point into. */
static void fill_inputs(Draw *draw, Case *subject) {
    Builder *builder = &draw->builder;
    const Model *model = draw->model;
    bool has_indices = takes_indices(model, builder->arena);
    /* Nothing says what domain an inner node has, and these values are in most. */
    bool is_tame = tape_chance(builder->tape, 12);
    for (size_t i = 0; i < model->graph.inputs.count; i++) {
        ValueId id = model->graph.inputs.items[i];
        const Value *value = model_value(model, id);
        if (draw->shape_values[id] || value->container ||
            (has_indices && dtype_in(value->dtype, DTYPES_INDEX)))
            continue;
        tape_next_record(builder->tape);
        Role role = role_of(model, id);
        role = is_tame                                               ? ROLE_CHANCE
               : role == ROLE_DATA && tape_chance(builder->tape, 15) ? ROLE_SAMPLE
                                                                     : role;
        Fill fill = draw_fill(builder, value->dtype, role);
        fill.bounds = requirements_bounds(&draw->aim->required, value->name);
        for (size_t run = 0; run < case_run_count(subject); run++) {
            Tensor *input = &case_run(subject, run)->items[i];
            input->data = arena_take(builder->arena, tensor_bytes(input));
            fill_tensor(&fill, (int)run, input);
        }
    }
}

static bool try_case(const GeneratorOptions *options, Tape *tape, Arena *arena, Case *subject,
                     Status *status) {
    const Aim *aim = options->aim;
    const Model *model = aim->required.model;
    Draw draw = {aim,
                 model,
                 {options, tape, arena},
                 model_shape_values(model, arena),
                 ARENA_NEW(arena, int64_t, aim->symbols.count),
                 status};
    tape_next_record(tape);
    Features *features = &draw.builder.features;
    int64_t limit = tape_below(tape, 1000) >= 1000 - options->large_cases
                        ? LARGE_LIMIT
                        : 1 << (10 + 2 * TAPE_WEIGHTED(tape, 45, 35, 20));
    features->element_limit = MAX(limit, (int64_t)fmin(8 * largest_input(&draw, -1), 0x1p40));
    features->equal_rows = tape_chance(tape, 10);
    features->special_values = tape_chance(tape, 6) && !aim->required.is_finite;
    InputOptions others = {.ranges = aim->required.ranges,
                           .seed = (uint64_t)tape_below(tape, 65536)};
    int runs = 1 + TAPE_WEIGHTED(tape, 60, 30, 10);
    *subject = (Case){*model};
    for (int lane = 0; lane < FIRST_RUN_LANE + runs; lane++) {
        TensorList run = {0};
        const int64_t *before = arena_copy(arena, draw.sizes, aim->symbols.count * sizeof *before);
        if (lane >= FIRST_RUN_LANE &&
            !draw_shapes(&draw, lane > FIRST_RUN_LANE ? before : NULL, &run))
            return false;
        LIST_PUSH(arena, subject->lanes, run);
    }
    fill_inputs(&draw, subject);
    for (size_t run = 0; run < case_run_count(subject); run++)
        if (!feed_make_values(&others, model, run, case_run(subject, run), arena, status))
            return false;
    profile_span_runs(subject, arena);
    return requirements_check(&aim->required, subject, status);
}

bool generate_like(const GeneratorOptions *options, Tape *tape, Arena *arena, Case *subject,
                   Status *status) {
    status_set(status, STATUS_INVALID, "the conditions cannot all hold");
    if (try_case(options, tape, arena, subject, status))
        return true;
    /* The same seeds for every tape, so that this fails for all tapes or for none. */
    for (uint64_t number = 0; number < MOST_SEEDS; number++) {
        Tape other = tape_from_seed(0, number);
        if (try_case(options, &other, arena, subject, status))
            return true;
    }
    status->code = STATUS_INVALID;
    return FAIL_IN(status, "%s: no inputs were found that fit the model and --require",
                   options->aim->flags.like);
}
