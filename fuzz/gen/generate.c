#include <float.h>
#include <string.h>

#include "fuzz/gen/like.h"
#include "fuzz/gen/steps.h"
#include "graph/edit/edit.h"
#include "graph/ops.h"
#include "graph/profile.h"

enum { ATTEMPTS_A_NODE = 4 };

const Aim no_aim;

GeneratorOptions generator_defaults(void) {
    GeneratorOptions options = {.dtypes = DTYPES_ALL,
                                .max_nodes = DEFAULT_MAX_NODES,
                                .large_cases = DEFAULT_LARGE_CASES,
                                .aim = &no_aim};
    for (OpKind op = OP_FIRST; op < OP_COUNT; op++)
        options.ops[op] = true;
    return options;
}

static DTypeSet usable_dtypes(const GeneratorOptions *options, int opset) {
    DTypeSet dtypes = 0;
    for (OpKind op = OP_FIRST; op < OP_COUNT && dtypes != options->dtypes; op++)
        dtypes |= op_generated_dtypes(options, op, opset);
    return dtypes;
}

/* From the newest, which has the most operators. Those that exporters write today count most. */
static const int opset_weights[NEWEST_GENERATED_OPSET - OLDEST_GENERATED_OPSET + 1] = {
    3, 1, 3, 2, 3, 4, 6, 5, 5, 4, 4, 6, 5, 3, 2, 3, 5, 2, 3, 2, 1, 1, 1};

/* Returns 0 if no opset has any of the operators. */
static int draw_opset(const GeneratorOptions *options, Tape *tape) {
    const int count = COUNT_OF(opset_weights);
    int age = tape_weighted(tape, opset_weights, COUNT_OF(opset_weights));
    if (options->opset != 0)
        return usable_dtypes(options, options->opset) != 0 ? options->opset : 0;
    for (int tried = 0; tried < count; tried++) {
        /* The stride visits every opset, and spreads the ones that are passed over. */
        int opset = NEWEST_GENERATED_OPSET - (age + 8 * tried) % count;
        if (usable_dtypes(options, opset) != 0)
            return opset;
    }
    return 0;
}

/* Swarm testing: most cases use a few operators, so that they meet each other often. One that
 * cannot take the case's main type is rarer, since it needs another's result or a Cast. */
static void draw_ops(const GeneratorOptions *options, Tape *tape, int opset, Features *features) {
    const int for_main_type = dtype_is_float(features->dtype) ? 2 : 8;
    int weights[OP_COUNT] = {0};
    for (OpKind op = OP_FIRST; op < OP_COUNT; op++) {
        DTypeSet dtypes = op_generated_dtypes(options, op, opset);
        weights[op] =
            op_weight(op) * (dtype_in(features->dtype, dtypes) ? for_main_type : dtypes != 0);
    }
    bool takes_all = tape_chance(tape, 20);
    for (int count = 3 + tape_below(tape, 7); count > 0; count--)
        features->op_weights[tape_weighted(tape, weights, OP_COUNT)]++;
    for (OpKind op = OP_FIRST; takes_all && op < OP_COUNT; op++)
        features->op_weights[op] = weights[op];
}

static int64_t draw_element_limit(const GeneratorOptions *options, Tape *tape) {
    int draw = tape_below(tape, 1000);
    return draw >= 1000 - options->large_cases ? 1 << 18
           : draw < 530                        ? 256
           : draw < 830                        ? 1024
                                               : USUAL_MOST_ELEMENTS;
}

static void draw_features(Builder *builder, int opset) {
    Tape *tape = builder->tape;
    Features *features = &builder->features;
    features->dtype = draw_weighted_dtype(tape, usable_dtypes(builder->options, opset));
    features->element_limit = draw_element_limit(builder->options, tape);
    features->dynamic = tape_chance(tape, 60);
    int runs = 1 + (features->dynamic ? TAPE_WEIGHTED(tape, 20, 45, 30, 5)
                                      : TAPE_WEIGHTED(tape, 85, 13, 2));
    builder->lanes = FIRST_RUN_LANE + runs;
    features->repeats_first_run = tape_chance(tape, 60) && runs > 2;
    features->equal_rows = tape_chance(tape, 15);
    const Requirements *required = &builder->options->aim->required;
    features->empty_tensors = tape_chance(tape, 4) && !required->is_nonempty;
    features->special_values = tape_chance(tape, 6) && !requirements_bounds(required, "").are_set;
    /* True for zeros, so that the simplest case of an operator is never refused for its values. */
    features->loose_bounds = !tape_chance(tape, 94);
    draw_ops(builder->options, tape, opset, features);
}

/* Every result that nothing reads is an output, and some that something does. */
static void choose_outputs(Builder *builder) {
    Graph *graph = builder->graph;
    bool *read = ARENA_NEW(builder->arena, bool, builder->model->values.count);
    LIST_EACH (node, graph->nodes) {
        ValueIds reads = node_reads(node, builder->arena);
        LIST_EACH (id, reads)
            read[*id] = true;
    }
    bool shows_more = tape_chance(builder->tape, 30);
    LIST_EACH (node, graph->nodes)
        LIST_EACH (id, node->outputs)
            if (*id != NO_VALUE && !value_ids_contain(&graph->outputs, *id) &&
                (!read[*id] || (shows_more && value_ids_contain(&builder->visible, *id) &&
                                tape_chance(builder->tape, 35))))
                LIST_PUSH(builder->arena, graph->outputs, *id);
}

/* ONNX's checker wants every output's rank, which inference cannot tell past a data-dependent
 * shape. */
static void declare_ranks(const Builder *builder) {
    LIST_EACH (id, builder->model->graph.outputs) {
        Value *value = model_value(builder->model, *id);
        if (value->declared->has_shape)
            continue;
        Declaration declared = {value->dtype, true,
                                builder->lane[FIRST_RUN_LANE].inference.facts[*id].tensor.shape};
        for (int axis = 0; axis < declared.shape.rank; axis++)
            declared.shape.dims[axis] = DYNAMIC_EXTENT;
        value->declared = arena_copy(builder->arena, &declared, sizeof declared);
    }
}

/* Most cases stop early, and leave room for a long motif. */
static int usual_nodes(const GeneratorOptions *options) {
    return options->max_nodes < 16 ? (2 * options->max_nodes + 4) / 5
                                   : (5 * options->max_nodes + 15) / 16;
}

static bool try_case(const GeneratorOptions *options, Tape *tape, Arena *arena, Case *subject) {
    tape_next_record(tape);
    int opset = draw_opset(options, tape);
    if (opset == 0)
        return false;
    Builder builder = {options, tape, arena};
    draw_features(&builder, opset);
    builder_start(&builder, subject, opset);
    int wanted =
        1 + tape_below(tape, tape_chance(tape, 3) ? options->max_nodes : usual_nodes(options));
    int motif_percent = tape_chance(tape, 60) ? 45 : 0;
    for (int attempt = 0; attempt < ATTEMPTS_A_NODE * (wanted + 1) &&
                          options->max_nodes - builder.nodes_left < wanted;
         attempt++) {
        tape_next_record(tape);
        if (tape_chance(tape, motif_percent))
            step_add_motif(&builder);
        else
            step_add(&builder, OP_UNKNOWN, NO_VALUE);
    }
    if (subject->model.graph.nodes.count == 0)
        return false;
    tape_next_record(tape);
    choose_outputs(&builder);
    case_prune(subject, arena);
    case_declare(subject, arena);
    declare_ranks(&builder);
    subject->states_profile = false;
    for (size_t i = 0; i < subject->model.graph.inputs.count; i++)
        subject->states_profile |= profile_is_informative(subject, i);
    return true;
}

/* A constant is an operand too, to a kernel. Some operands are not drawn as data is. */
static bool meets_requirements(const GeneratorOptions *options, const Case *subject) {
    const Requirements *required = &options->aim->required;
    Status ignored;
    LIST_EACH (value, subject->model.values)
        if (required->is_finite && value->initializer &&
            tensor_holds_beyond(value->initializer, DBL_MAX))
            return false;
    return requirements_check(required, subject, &ignored);
}

bool generate_case(const GeneratorOptions *options, Tape *tape, Arena *arena, Case *subject,
                   Status *status) {
    const int most_tries = 32;
    if (options->aim->required.model)
        return generate_like(options, tape, arena, subject, status);
    for (int tries = 0; tries < most_tries; tries++) {
        bool has_graph = try_case(options, tape, arena, subject);
        if (has_graph && meets_requirements(options, subject))
            return true;
        if (!has_graph && !options->signature.is_limited)
            break;
    }
    /* Every step was refused. The simplest graph of some operator always works, if any does. */
    for (OpKind op = OP_FIRST; op < OP_COUNT; op++) {
        if (!options->ops[op])
            continue;
        GeneratorOptions single = *options;
        memset(single.ops, 0, sizeof single.ops);
        single.ops[op] = true;
        Tape zeros = tape_from_bytes(NULL, 0);
        if (try_case(&single, &zeros, arena, subject) && meets_requirements(options, subject))
            return true;
    }
    return FAIL(status, STATUS_INVALID,
                "no graph fits these operators, types, opset and number of nodes%s",
                options->aim->required.ranges.count > 0 ? ", with values in that range" : "");
}

bool generator_check(const GeneratorOptions *options, Status *status) {
    Arena arena = {0};
    Tape zeros = tape_from_bytes(NULL, 0);
    Case subject;
    bool possible = generate_case(options, &zeros, &arena, &subject, status);
    arena_free(&arena);
    return possible;
}
