#include "fuzz/campaign/coverage.h"

#include <xxhash.h>

#include "fuzz/gen/steps.h"
#include "graph/ops.h"
#include "kernels/plan.h"

/* By the largest extent of a node's first input. */
static const struct {
    int64_t least;
    const char *name;
} shape_classes[] = {
    {0, "an empty tensor"},        {1, "one element"},
    {2, "extents below 16"},       {16, "an extent from 16"},
    {63, "an extent from 63"},     {255, "an extent from 255"},
    {1023, "an extent from 1023"}, {65535, "an extent from 65535"},
};

enum { SHAPE_CLASSES = COUNT_OF(shape_classes), NUMBER_CLASSES = 4 };

struct Coverage {
    bool dtypes[OP_COUNT][DTYPE_LIMIT];
    bool shapes[OP_COUNT][SHAPE_CLASSES];
    bool adjacent[OP_COUNT][OP_COUNT]; /* producer, then reader */
    bool flags[]; /* one for each fusion, then one for each class of each attribute */
};

static size_t class_count(const AttributeSpec *spec) {
    size_t count = 0;
    while (spec->choices && spec->choices[count].name)
        count++;
    return count > NUMBER_CLASSES ? count : NUMBER_CLASSES;
}

/* The flags of an operator's attributes before `end`, or of all if that is NULL. */
static size_t flags_before(OpKind op, const AttributeSpec *end) {
    size_t count = 0;
    for (const AttributeSpec *spec = op_schema(op)->attributes; spec && spec->name && spec != end;
         spec++)
        count += class_count(spec);
    return count;
}

/* Where each operator's flags start. The last is the end of all. */
typedef struct {
    size_t of[OP_COUNT + 1];
} FlagStarts;

static FlagStarts flag_starts(void) {
    FlagStarts starts = {.of[OP_FIRST] = fusion_count};
    for (OpKind op = OP_FIRST; op < OP_COUNT; op++)
        starts.of[op + 1] = starts.of[op] + flags_before(op, NULL);
    return starts;
}

size_t coverage_bytes(void) {
    return sizeof(Coverage) + flag_starts().of[OP_COUNT];
}

void coverage_merge(Coverage *coverage, const Coverage *other) {
    for (size_t i = 0, count = coverage_bytes(); i < count; i++)
        if (((const bool *)other)[i])
            ((bool *)coverage)[i] = true;
}

typedef enum { OF_SHAPE, OF_RANK, OF_ATTRIBUTE, OF_PAIR, OF_FUSION } FeatureKind;

static void feed(FeatureSink sink, FeatureKind kind, int op, int first, int second, int third) {
    const int key[] = {(int)kind, op, first, second, third};
    if (sink)
        sink((uint32_t)(XXH3_64bits(key, sizeof key) % FEATURE_COUNTERS));
}

static int shape_class(const Shape *shape) {
    int64_t largest = 1;
    for (int axis = 0; axis < shape->rank; axis++)
        largest = shape->dims[axis] > largest ? shape->dims[axis] : largest;
    int found = SHAPE_CLASSES - 1;
    while (shape_classes[found].least > largest)
        found--;
    return shape_count(shape) == 0 ? 0 : found;
}

/* A string's choice; for a number or the largest of a list, whether it is 0, 1, negative or
 * anything else. */
static int attribute_class(const Node *node, const Attribute *attribute) {
    if (attribute->type == ATTRIBUTE_STRING)
        return node_choice(node, attribute->name);
    int64_t largest = 0;
    for (int64_t i = 0; attribute->type == ATTRIBUTE_INTS && i < tensor_count(attribute->tensor);
         i++)
        if (tensor_integer(attribute->tensor, i) > largest)
            largest = tensor_integer(attribute->tensor, i);
    double number = attribute->type == ATTRIBUTE_FLOAT ? attribute->real
                                                       : (double)(attribute->integer + largest);
    return number == 0 ? 0 : number == 1 ? 1 : number < 0 ? 2 : 3;
}

/* What the node computes on: its first input of the operator's own type, or else its output. */
static ValueId main_value(const Node *node) {
    for (size_t position = 0; position < node->inputs.count; position++)
        if (operand_has_own_type(op_operand(node->op, position)))
            return node_input(node, position);
    return node_output(node, 0);
}

static void add_node(Coverage *coverage, const FlagStarts *starts, const Node *node,
                     const Inference *run, const Inference *opt, FeatureSink sink) {
    ValueId id = main_value(node);
    if (id == NO_VALUE || !run->facts[id].known)
        return;
    const Tensor *tensor = &run->facts[id].tensor;
    int size = shape_class(&tensor->shape);
    bool off_opt = !shape_equal(&tensor->shape, &opt->facts[id].tensor.shape);
    coverage->dtypes[node->op][tensor->dtype] = coverage->shapes[node->op][size] = true;
    feed(sink, OF_SHAPE, (int)node->op, (int)tensor->dtype, size, off_opt);
    feed(sink, OF_RANK, (int)node->op, tensor->shape.rank, (int)node->inputs.count, 0);
    LIST_EACH (attribute, node->attributes) {
        size_t flag = flags_before(node->op, op_attribute(node->op, attribute->name)) +
                      (size_t)attribute_class(node, attribute);
        coverage->flags[starts->of[node->op] + flag] = true;
        feed(sink, OF_ATTRIBUTE, (int)node->op, (int)tensor->dtype, (int)flag, size / 3);
    }
}

static void add_fusions(Coverage *coverage, const Plan *plan, const Node **producers,
                        FeatureSink sink) {
    LIST_EACH (step, *plan) {
        add_fusions(coverage, &step->branches[false], producers, sink);
        add_fusions(coverage, &step->branches[true], producers, sink);
        if (!step->fusion)
            continue;
        const Node *before = producers[node_input(step->chain.nodes[0], 0)];
        coverage->flags[step->fusion - fusions] = true;
        feed(sink, OF_FUSION, (int)(step->fusion - fusions),
             (int)step->chain.nodes[step->chain.length - 1]->op, before ? (int)before->op : 0, 0);
    }
}

void coverage_add(Coverage *coverage, const Case *subject, FeatureSink sink, Arena *arena) {
    NodeSites sites = graph_all_nodes(&subject->model.graph, arena);
    const Node **producers = model_producers(&subject->model, arena);
    FlagStarts starts = flag_starts();
    Status ignored;
    Inference opt;
    case_infer(subject, LANE_OPT, arena, &opt, &ignored);
    for (size_t lane = FIRST_RUN_LANE; lane < subject->lanes.count; lane++) {
        Inference run;
        case_infer(subject, lane, arena, &run, &ignored);
        LIST_EACH (site, sites)
            add_node(coverage, &starts, site->node, &run, &opt, sink);
    }
    LIST_EACH (site, sites) {
        ValueIds reads = node_reads(site->node, arena);
        LIST_EACH (id, reads) {
            if (!producers[*id])
                continue;
            coverage->adjacent[producers[*id]->op][site->node->op] = true;
            feed(sink, OF_PAIR, (int)site->node->op, (int)producers[*id]->op, 0, 0);
        }
    }
    Plan plan = plan_model(&opt, true, arena);
    add_fusions(coverage, &plan, producers, sink);
}

/* The types that the options let an operator have, at any opset that they allow. */
static DTypeSet generated_dtypes(const GeneratorOptions *options, OpKind op) {
    return op_generated_dtypes(options, op,
                               options->opset ? options->opset : NEWEST_GENERATED_OPSET);
}

static void list_missing_attributes(const bool *flags, const GeneratorOptions *options, OpKind op,
                                    Strings *missing, Arena *arena) {
    const OpSchema *schema = op_schema(op);
    for (int slot = 0; schema->attributes && schema->attributes[slot].name; slot++) {
        const AttributeSpec *spec = &schema->attributes[slot];
        if (spec->since > NEWEST_GENERATED_OPSET ||
            (options->opset && !opset_within(options->opset, spec->since, spec->before)))
            continue;
        const bool *reached = flags + flags_before(op, spec);
        bool any = false;
        for (size_t kind = 0; kind < class_count(spec); kind++)
            any |= reached[kind];
        if (!any)
            LIST_PUSH(arena, *missing, arena_format(arena, "%s with %s", schema->name, spec->name));
        for (int kind = 1; any && spec->choices && spec->choices[kind].name; kind++)
            if (!reached[kind] && attribute_choice(spec, spec->choices[kind].name) == kind &&
                (!options->opset || opset_within(options->opset, spec->choices[kind].since,
                                                 spec->choices[kind].before)))
                LIST_PUSH(arena, *missing,
                          arena_format(arena, "%s with %s=%s", schema->name, spec->name,
                                       spec->choices[kind].name));
    }
}

static void list_missing(const Coverage *coverage, const GeneratorOptions *options, OpKind op,
                         Strings *missing, Arena *arena) {
    const char *name = op_schema(op)->name;
    for (DType dtype = 0; dtype < DTYPE_LIMIT; dtype++)
        if (dtype_in(dtype, generated_dtypes(options, op)) && !coverage->dtypes[op][dtype])
            LIST_PUSH(arena, *missing, arena_format(arena, "%s in %s", name, dtype_name(dtype)));
    for (int size = 0; size < SHAPE_CLASSES; size++)
        if (!coverage->shapes[op][size])
            LIST_PUSH(arena, *missing,
                      arena_format(arena, "%s on %s", name, shape_classes[size].name));
}

NeverReached coverage_gaps(const Coverage *coverage, const GeneratorOptions *options,
                           Arena *arena) {
    NeverReached gaps = {0};
    FlagStarts starts = flag_starts();
    for (OpKind op = OP_FIRST; op < OP_COUNT; op++) {
        if (!generated_dtypes(options, op))
            continue;
        list_missing(coverage, options, op, &gaps.operators, arena);
        list_missing_attributes(coverage->flags + starts.of[op], options, op, &gaps.operators,
                                arena);
        for (OpKind reader = OP_FIRST; reader < OP_COUNT; reader++) {
            DTypeSet given = op_schema(op)->output_types[0]
                                 ? DTYPE_BIT(op_schema(op)->output_types[0])
                                 : generated_dtypes(options, op);
            if (op_operand(reader, 0) && (given & generated_dtypes(options, reader)) &&
                !coverage->adjacent[op][reader])
                LIST_PUSH(arena, gaps.pairs,
                          arena_format(arena, "%s into %s", op_schema(op)->name,
                                       op_schema(reader)->name));
        }
    }
    for (size_t i = 0; i < fusion_count; i++)
        if (!coverage->flags[i])
            LIST_PUSH(arena, gaps.fusions, fusions[i].name);
    return gaps;
}
