#include "fuzz/campaign/preconditions.h"

#include <float.h>

#include "graph/ops.h"

typedef enum {
    WIDTH,
    HEIGHT,
    ALONG_AXIS,
    SECOND_WIDTH,
    RANK,
    AXES_AFTER_AXIS,
    OTHER_RANK,
    OTHER_SHAPES,
    INPUTS,
    INPUTS_LEFT_OUT,
    OUTPUTS,
    OTHER_ATTRIBUTES,
    INPUTS_NOT_FINITE,
    OPSET,
    MEASURES,
} Measure;

typedef enum { MULTIPLE_OF, AT_MOST, AT_LEAST, POWER_OF } Test;

enum { MOST_BOUNDS = 9 };

/* A fact is a row with one of its bounds, the weakest first. The text takes the bound. */
static const struct {
    Measure measure;
    Test test;
    const char *text;
    size_t count;
    int bounds[MOST_BOUNDS];
} rows[] = {
    {AXES_AFTER_AXIS, AT_MOST, "the last axis", 1, {0}},
    {WIDTH, MULTIPLE_OF, "a last extent in multiples of %d", 9, {2, 3, 4, 8, 16, 32, 64, 128, 256}},
    {WIDTH, POWER_OF, "a last extent that is a power of %d", 1, {2}},
    {WIDTH, AT_MOST, "a last extent of at most %d", 6, {4096, 1024, 256, 128, 64, 32}},
    {WIDTH, AT_LEAST, "a last extent of at least %d", 4, {2, 16, 32, 128}},
    {ALONG_AXIS,
     MULTIPLE_OF,
     "an extent along its axis in multiples of %d",
     8,
     {2, 4, 8, 16, 32, 64, 128, 256}},
    {HEIGHT, MULTIPLE_OF, "a second to last extent in multiples of %d", 6, {2, 4, 8, 16, 32, 64}},
    {SECOND_WIDTH,
     MULTIPLE_OF,
     "the last extent of its second input in multiples of %d",
     6,
     {2, 4, 8, 16, 32, 64}},
    {RANK, AT_MOST, "a rank of at most %d", 5, {5, 4, 3, 2, 1}},
    {RANK, AT_LEAST, "a rank of at least %d", 4, {1, 2, 3, 4}},
    {OTHER_RANK, AT_MOST, "later inputs of a rank of at most %d", 3, {2, 1, 0}},
    {OTHER_SHAPES, AT_MOST, "inputs that do not broadcast", 1, {0}},
    {INPUTS, AT_LEAST, "at least %d inputs", 3, {2, 3, 4}},
    {INPUTS, AT_MOST, "no more inputs than %d", 3, {3, 2, 1}},
    {INPUTS_LEFT_OUT, AT_MOST, "no input left out", 1, {0}},
    {OUTPUTS, AT_MOST, "a single output", 1, {1}},
    {OTHER_ATTRIBUTES, AT_MOST, "no attribute but an axis", 1, {0}},
    {INPUTS_NOT_FINITE, AT_MOST, "finite inputs", 1, {0}},
    {OPSET, AT_LEAST, "opset %d or later", 4, {11, 13, 18, 21}},
};

static const Facts ALL_FACTS = ~(Facts)0;

static bool passes(Test test, int64_t value, int bound) {
    return test == MULTIPLE_OF ? value % bound == 0
           : test == AT_MOST   ? value <= bound
           : test == AT_LEAST  ? value >= bound
                               : (value & (value - 1)) == 0;
}

static int64_t extent_from_end(const Shape *shape, int64_t distance) {
    return distance >= 0 && distance < shape->rank ? shape->dims[shape->rank - 1 - distance] : 1;
}

/* What is not known of an operand leaves all facts standing. */
static Facts node_facts(const Inference *inference, const Node *node) {
    int64_t of[MEASURES] = {[INPUTS] = (int64_t)node->inputs.count,
                            [OUTPUTS] = (int64_t)node->outputs.count,
                            [OTHER_ATTRIBUTES] = (int64_t)node->attributes.count -
                                                 (node_attribute(node, "axis") != NULL),
                            [OPSET] = inference->model->opset};
    const Shape *first = NULL;
    for (size_t i = 0; i < node->inputs.count; i++) {
        of[INPUTS_LEFT_OUT] += node_input(node, i) == NO_VALUE;
        if (node_input(node, i) == NO_VALUE)
            continue;
        const Fact *fact = &inference->facts[node_input(node, i)];
        if (!fact->known)
            return ALL_FACTS;
        const Shape *shape = &fact->tensor.shape;
        first = first ? first : shape;
        of[INPUTS_NOT_FINITE] += fact->tensor.data && tensor_holds_beyond(&fact->tensor, DBL_MAX);
        of[OTHER_SHAPES] += !shape_equal(shape, first);
        of[OTHER_RANK] = i > 0 && shape->rank > of[OTHER_RANK] ? shape->rank : of[OTHER_RANK];
        of[SECOND_WIDTH] = i == 1 ? extent_from_end(shape, 0) : of[SECOND_WIDTH];
    }
    if (!first)
        return ALL_FACTS;
    int64_t axis = node_attribute(node, "axis") ? node_attribute(node, "axis")->integer : -1;
    of[AXES_AFTER_AXIS] = axis < 0 ? -1 - axis : first->rank - 1 - axis;
    of[ALONG_AXIS] = extent_from_end(first, of[AXES_AFTER_AXIS]);
    of[WIDTH] = extent_from_end(first, 0);
    of[HEIGHT] = extent_from_end(first, 1);
    of[RANK] = first->rank;
    Facts lacking = 0;
    Facts bit = 1;
    for (size_t row = 0; row < COUNT_OF(rows); row++)
        for (size_t i = 0; i < rows[row].count; i++, bit <<= 1)
            lacking |= passes(rows[row].test, of[rows[row].measure], rows[row].bounds[i]) ? 0 : bit;
    return ~lacking;
}

/* The facts that all of a case's nodes of one operator and type have, in all runs. */
typedef struct {
    Domain *domain;
    Facts facts;
} Use;

typedef LIST(Use) Uses;

static Domain *domain_of(Preconditions *learnt, OpKind op, DType dtype) {
    for (size_t i = 0; i < learnt->count; i++)
        if (learnt->operators[i].op == op && learnt->operators[i].dtype == dtype)
            return &learnt->operators[i];
    if (learnt->count == MOST_LEARNT_OPERATORS)
        return NULL;
    learnt->operators[learnt->count].op = op;
    learnt->operators[learnt->count].dtype = dtype;
    return &learnt->operators[learnt->count++];
}

/* A kernel may not be called at all for an empty result. */
static void add_use(Preconditions *learnt, const Inference *inference, const Node *node,
                    Uses *uses) {
    ValueId result = node_output(node, 0);
    if (op_has(node->op, TRAITS_IDLE) || result == NO_VALUE ||
        (inference->facts[result].known && tensor_count(&inference->facts[result].tensor) == 0))
        return;
    DType dtype = node->op == OP_UNKNOWN ? DTYPE_NONE : node_data_dtype(inference->model, node);
    Use use = {domain_of(learnt, node->op, dtype), node_facts(inference, node)};
    LIST_EACH (earlier, *uses) {
        if (earlier->domain == use.domain) {
            earlier->facts &= use.facts;
            return;
        }
    }
    if (use.domain)
        LIST_PUSH(inference->arena, *uses, use);
}

static Uses list_uses(Preconditions *learnt, const Case *subject, bool is_fused, Arena *arena) {
    const Graph *graph = &subject->model.graph;
    Uses uses = {0};
    for (size_t lane = FIRST_RUN_LANE; lane < subject->lanes.count; lane++) {
        Inference inference;
        Status ignored;
        case_infer(subject, lane, arena, &inference, &ignored);
        if (is_fused)
            add_use(learnt, &inference, &(Node){.inputs = graph->inputs, .outputs = graph->outputs},
                    &uses);
        for (size_t i = 0; !is_fused && i < graph->nodes.count; i++)
            add_use(learnt, &inference, &graph->nodes.items[i], &uses);
    }
    return uses;
}

/* Those of the facts that may be needed which a node lacks. None, if nothing explains a refusal. */
static Facts suspects(const Domain *domain, Facts facts) {
    return ~domain->broken & ~facts;
}

/* Whether a refusal is explained, and the other node lacks all that it lacked. */
static bool covers(const Domain *domain, Facts refusal, Facts other) {
    Facts lacked = suspects(domain, refusal);
    return lacked && !(lacked & other);
}

bool preconditions_rule_out(Preconditions *learnt, const Case *subject, bool is_fused,
                            Arena *arena) {
    Uses uses = list_uses(learnt, subject, is_fused, arena);
    LIST_EACH (use, uses)
        for (size_t i = 0; i < use->domain->refusal_count; i++)
            if (covers(use->domain, use->domain->refusals[i], use->facts))
                return true;
    return false;
}

static void add_refusal(Domain *domain, Facts facts) {
    size_t kept = 0;
    bool is_news = true;
    for (size_t i = 0; i < domain->refusal_count; i++) {
        Facts earlier = domain->refusals[i];
        if (!suspects(domain, earlier) || covers(domain, facts, earlier))
            continue;
        is_news &= !covers(domain, earlier, facts);
        domain->refusals[kept++] = earlier;
    }
    if (is_news && kept < MOST_REFUSALS)
        domain->refusals[kept++] = facts;
    domain->refusal_count = kept;
}

void preconditions_learn(Preconditions *learnt, const Case *subject, bool is_fused,
                         bool was_accepted, Arena *arena) {
    Uses uses = list_uses(learnt, subject, is_fused, arena);
    const Use *blamed = NULL;
    size_t suspected = 0;
    LIST_EACH (use, uses) {
        if (was_accepted) {
            use->domain->accepted++;
            use->domain->broken |= ~use->facts;
        } else if (suspects(use->domain, use->facts)) {
            blamed = use;
            suspected++;
        }
    }
    if (suspected == 1)
        add_refusal(blamed->domain, blamed->facts);
}

/* Takes the fact that explains most of the refusals that are left, until none is. */
static Phrase needs_text(const Domain *domain) {
    Phrase text = {""};
    Facts chosen = 0;
    for (;;) {
        size_t most = 0;
        Facts best = 0;
        Phrase words = {""};
        Facts bit = 1;
        for (size_t row = 0; row < COUNT_OF(rows); row++) {
            for (size_t i = 0; i < rows[row].count; i++, bit <<= 1) {
                size_t explained = 0;
                for (size_t k = 0; k < domain->refusal_count; k++) {
                    Facts lacked = suspects(domain, domain->refusals[k]);
                    explained += lacked & bit && !(lacked & chosen);
                }
                if (explained <= most)
                    continue;
                most = explained;
                best = bit;
                words = phrase(rows[row].text, rows[row].bounds[i]);
            }
        }
        if (!best)
            return text;
        text = phrase("%s%s%s", text.text, chosen ? ", and " : "", words.text);
        chosen |= best;
    }
}

Strings preconditions_describe(const Preconditions *learnt, Arena *arena) {
    /* A few accepted nodes have much in common by chance. */
    const uint64_t enough_accepted = 30;
    Strings texts = {0};
    for (size_t i = 0; i < learnt->count; i++) {
        const Domain *own = &learnt->operators[i];
        Phrase needs = own->accepted >= enough_accepted ? needs_text(own) : phrase("%s", "");
        Phrase subject = own->op == OP_UNKNOWN
                             ? phrase("the kernel")
                             : phrase("%s in %s", op_schema(own->op)->name, dtype_name(own->dtype));
        if (*needs.text)
            LIST_PUSH(arena, texts,
                      arena_format(arena, "%s seems to need %s", subject.text, needs.text));
    }
    return texts;
}
