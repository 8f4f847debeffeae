/* What must hold of every operator: its cases shrink, and a broken one is refused cleanly. */
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "fuzz/shrink/passes/passes.h"
#include "fuzz/shrink/shrink.h"
#include "graph/check/case_check.h"
#include "graph/check/model_check.h"
#include "graph/edit/edit.h"
#include "graph/ops.h"
#include "graph/profile.h"
#include "props/judge/judge.h"
#include "tests/unit/support.h"

enum { MEMORY_LIMIT = 1 << 23 };

static bool holds_op(const Case *subject, OpKind op, Arena *arena) {
    NodeSites sites = graph_all_nodes(&subject->model.graph, arena);
    LIST_EACH (site, sites)
        if (site->node->op == op)
            return true;
    return false;
}

/* The first case from `*number` on that has the operator, among a few others. */
static Case next_case_of(OpKind op, int max_nodes, uint64_t *number, Arena *arena) {
    GeneratorOptions options = {.aim = &no_aim,
                                .ops = {[OP_ADD] = true, [OP_LOOP] = true, [OP_CAST] = true},
                                .dtypes = DTYPES_ALL,
                                .max_nodes = max_nodes};
    options.ops[op] = true;
    for (;;) {
        Tape tape = tape_from_seed(op, (*number)++);
        Case subject;
        Status status;
        assert_succeeds(generate_case(&options, &tape, arena, &subject, &status), status);
        if (holds_op(&subject, op, arena) && case_input_elements(&subject) <= 2048)
            return subject;
    }
}

/* A target that dies of one operator, and is right on all else. */
static bool run_but_for(void *context, const Case *subject, const BuildOptions *options,
                        Arena *arena, TensorList *outputs, Status *status) {
    (void)options;
    TensorList *right;
    if (holds_op(subject, *(OpKind *)context, arena))
        return FAIL(status, STATUS_CRASH, "died");
    if (!reference_outputs(subject, arena, &right, status))
        return false;
    for (size_t run = 0; run < case_run_count(subject); run++)
        outputs[run] = right[run];
    return true;
}

static void a_failure_of_any_operator_shrinks_to_that_operator(void **state) {
    (void)state;
    int tiny = 0;
    for (OpKind op = OP_FIRST; op < OP_COUNT; op++) {
        Arena arena = {0};
        uint64_t number = 0;
        Case subject = next_case_of(op, op_has(op, TRAIT_LITERAL) ? 1 : 6, &number, &arena);
        Runner runner = {run_but_for, &op, &(TargetTraits){0}};
        Judgement failure;
        judge_run(&subject, &runner, &arena, &failure);
        assert_int_equal(failure.verdict, VERDICT_CRASH);
        Shrunk shrunk;
        shrink_case(&subject, &failure, &runner, clock_seconds() + 60, MEMORY_LIMIT, &shrunk);
        size_t nodes = graph_node_count(&shrunk.subject.model.graph);
        if (nodes > (size_t)fewest_nodes_with(op))
            fail_msg("%s is left with %zu nodes", op_schema(op)->name, nodes);
        assert_true(holds_op(&shrunk.subject, op, &arena));
        tiny += case_input_elements(&shrunk.subject) <= 4;
        shrunk_free(&shrunk);
        arena_free(&arena);
    }
    assert_in_range(tiny, OP_COUNT - 8, OP_COUNT);
}

static int64_t extreme_integer(uint64_t *random) {
    static const int64_t values[] = {0,
                                     1,
                                     -1,
                                     2,
                                     -2,
                                     3,
                                     7,
                                     -9,
                                     255,
                                     65536,
                                     INT32_MAX,
                                     INT32_MIN,
                                     (int64_t)1 << 40,
                                     INT64_MAX,
                                     INT64_MIN};
    return values[random_next(random) % COUNT_OF(values)];
}

static double extreme_real(uint64_t *random) {
    static const double values[] = {0, -0.0, -1, 1e-40, 1e-9, 3e9, -1e30, INFINITY, -INFINITY, NAN};
    return values[random_next(random) % COUNT_OF(values)];
}

/* Changes an element, an extent or the rank. */
static void break_tensor(Tensor *tensor, bool keeps_rank, uint64_t *random, Arena *arena) {
    uint64_t how = random_next(random) % 4;
    int64_t count = tensor_count(tensor);
    *tensor = tensor_copy(arena, tensor);
    if (how < 2 && count > 0) {
        int64_t element = (int64_t)(random_next(random) % (uint64_t)count);
        if (dtype_is_float(tensor->dtype))
            tensor_set_real(tensor, element, extreme_real(random));
        else
            tensor_set_integer(tensor, element, extreme_integer(random));
        return;
    }
    Shape shape = tensor->shape;
    if (how == 3 && !keeps_rank)
        shape = (Shape){(int)(random_next(random) % (MAX_RANK + 1)), {1, 2, 1, 1, 2, 1, 1, 1}};
    else if (shape.rank > 0)
        shape.dims[random_next(random) % (uint64_t)shape.rank] = (int64_t)(random_next(random) % 5);
    *tensor = tensor_new(arena, tensor->dtype, &shape);
}

static void break_node(Node *node, uint64_t *random, Arena *arena) {
    uint64_t how = random_next(random) % 8;
    if (how == 0 && node->inputs.count > 0)
        node->inputs.items[random_next(random) % node->inputs.count] = NO_VALUE;
    if (how == 1 && node->inputs.count > 0)
        node->inputs.items[random_next(random) % node->inputs.count] = node->inputs.items[0];
    if (how < 2 || node->attributes.count == 0)
        return;
    size_t position = random_next(random) % node->attributes.count;
    Attribute *attribute = &node->attributes.items[position];
    attribute->integer = extreme_integer(random);
    attribute->real = (float)extreme_real(random);
    if (attribute->tensor)
        break_tensor(own_tensor(&attribute->tensor, arena), attribute->type != ATTRIBUTE_TENSOR,
                     random, arena);
    if (attribute->text && *attribute->text) {
        char *text = arena_format(arena, "%s", attribute->text);
        text[random_next(random) % strlen(text)] = "ijk.,-> "[random_next(random) % 8];
        attribute->text = text;
    }
    if (how == 2)
        LIST_REMOVE(node->attributes, position);
}

/* Returns whether the broken case was evaluated. */
static bool try_broken(const Case *whole, uint64_t *random) {
    Arena arena = {.limit = MEMORY_LIMIT};
    Case subject = case_fork(whole, &arena);
    subject.lanes.count = FIRST_RUN_LANE + 1;
    subject.states_profile = false;
    LIST_EACH (value, subject.model.values)
        value->declared = NULL;
    Sources sources = case_sources(&subject, &arena);
    NodeSites sites = graph_all_nodes(&subject.model.graph, &arena);
    for (uint64_t edits = 1 + random_next(random) % 2; edits > 0; edits--) {
        if (sources.count > 0 && random_next(random) % 2)
            break_tensor(source_tensor(&subject,
                                       &sources.items[random_next(random) % sources.count],
                                       FIRST_RUN_LANE),
                         false, random, &arena);
        else
            break_node(sites.items[random_next(random) % sites.count].node, random, &arena);
    }
    Status status = {0};
    Evaluation evaluation;
    bool evaluated = model_check(&subject.model, &status);
    if (evaluated) {
        profile_span_runs(&subject, &arena);
        evaluated = case_check(&subject, &arena, &status) &&
                    reference_evaluate(&subject.model, case_run(&subject, 0), (ReferenceOptions){0},
                                       &arena, &evaluation, &status);
    }
    assert_true(evaluated || (status.code >= STATUS_INVALID && status.code <= STATUS_UNDECIDED &&
                              *status.message));
    arena_free(&arena);
    return evaluated;
}

/* OPSIEVE_BROKEN_CASES asks for more of them than a quick test has time for. */
static void a_broken_case_is_evaluated_or_refused_with_a_reason(void **state) {
    (void)state;
    enum { EDITS_A_CASE = 12 };
    const char *asked = getenv("OPSIEVE_BROKEN_CASES");
    long cases = asked ? strtol(asked, NULL, 10) : 6;
    long evaluated = 0;
    for (OpKind op = OP_FIRST; op < OP_COUNT; op++) {
        uint64_t number = 0;
        for (long done = 0; done < cases; done++) {
            Arena arena = {0};
            Case whole = next_case_of(op, fewest_nodes_with(op) + op_has(op, TRAITS_CONTROL),
                                      &number, &arena);
            uint64_t random = (uint64_t)op << 48 | number << 16;
            for (int edit = 0; edit < EDITS_A_CASE; edit++)
                evaluated += try_broken(&whole, &random);
            arena_free(&arena);
        }
    }
    long tried = cases * EDITS_A_CASE * (OP_COUNT - OP_FIRST);
    assert_in_range(evaluated, tried / 4, tried * 9 / 10);
}

int test_operators(void) {
    const struct CMUnitTest operators[] = {
        cmocka_unit_test(a_failure_of_any_operator_shrinks_to_that_operator),
        cmocka_unit_test(a_broken_case_is_evaluated_or_refused_with_a_reason),
    };
    return cmocka_run_group_tests(operators, NULL, NULL);
}
