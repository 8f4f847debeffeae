#include <string.h>

#include "graph/check/case_check.h"
#include "graph/ops.h"
#include "reference/evaluate.h"
#include "tests/unit/support.h"

enum { TAPE_BYTES = 40 * TAPE_RECORD_BYTES };

static Case valid_case(const GeneratorOptions *options, Tape tape, Arena *arena) {
    Case subject;
    Status status;
    assert_succeeds(generate_case(options, &tape, arena, &subject, &status), status);
    assert_succeeds(case_check(&subject, arena, &status), status);
    assert_in_range(graph_all_nodes(&subject.model.graph, arena).count, 1, options->max_nodes);
    return subject;
}

static void zeros_give_the_simplest_case_of_each_operator(void **state) {
    (void)state;
    for (OpKind op = OP_FIRST; op < OP_COUNT; op++) {
        Arena arena = {0};
        GeneratorOptions options = {
            .aim = &no_aim, .dtypes = DTYPES_ALL, .max_nodes = DEFAULT_MAX_NODES};
        options.ops[op] = true;
        Status status;
        if (!generator_check(&options, &status))
            fail_msg("%s: %s", op_schema(op)->name, status.message);
        Case subject = valid_case(&options, tape_from_bytes(NULL, 0), &arena);
        NodeSites sites = graph_all_nodes(&subject.model.graph, &arena);
        int count = 0;
        LIST_EACH (site, sites)
            count += site->node->op == op;
        assert_true(count > 0);
        assert_in_range(subject.model.graph.nodes.count, 1, fewest_nodes_with(op));
        assert_int_equal(case_run_count(&subject), 1);
        assert_in_range(case_input_elements(&subject), 0, op <= OP_LOOP ? 4 : 32);
        arena_free(&arena);
    }
}

static void fill_tape(uint8_t bytes[TAPE_BYTES], uint64_t seed) {
    uint64_t random = seed << 32;
    for (size_t at = 0; at < TAPE_BYTES; at++)
        bytes[at] = (uint8_t)random_next(&random);
}

static void any_bytes_give_a_valid_case(void **state) {
    (void)state;
    uint8_t bytes[TAPE_BYTES];
    for (unsigned number = 0; number < 768; number++) {
        Arena arena = {0};
        GeneratorOptions options = generator_defaults();
        options.max_nodes = 1 + (int)number % 16;
        /* One byte repeated, random bytes, and random bytes cut short. */
        fill_tape(bytes, number);
        if (number < 256)
            memset(bytes, (int)number, sizeof bytes);
        valid_case(&options, tape_from_bytes(bytes, number < 512 ? sizeof bytes : number - 500),
                   &arena);
        arena_free(&arena);
    }
}

static void an_edit_late_in_the_tape_leaves_the_first_node_alone(void **state) {
    (void)state;
    const size_t kept_bytes = (size_t)8 * TAPE_RECORD_BYTES;
    GeneratorOptions options = generator_defaults();
    uint8_t bytes[TAPE_BYTES];
    int unchanged = 0;
    for (unsigned number = 0; number < 100; number++) {
        Arena arena = {0};
        fill_tape(bytes, number);
        Case before = valid_case(&options, tape_from_bytes(bytes, sizeof bytes), &arena);
        Case after = valid_case(&options, tape_from_bytes(bytes, kept_bytes), &arena);
        unchanged += before.model.graph.nodes.items[0].op == after.model.graph.nodes.items[0].op;
        arena_free(&arena);
    }
    assert_in_range(unchanged, 85, 100);
}

/* These tapes ask for Attention of 65,536 positions with themselves. */
static void no_node_asks_for_hours_of_work(void **state) {
    (void)state;
    static const uint64_t numbers[] = {23708, 26631};
    GeneratorOptions options = generator_defaults();
    options.large_cases = 60;
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        Arena arena = {0};
        Case subject = valid_case(&options, tape_from_seed(2, numbers[i]), &arena);
        Evaluation run;
        Status status;
        assert_succeeds(reference_evaluate(&subject.model, case_run(&subject, 0),
                                           (ReferenceOptions){.most_work = 0x1p27}, &arena, &run,
                                           &status),
                        status);
        arena_free(&arena);
    }
}

/* This tape gives a motif's first constant a second reader, while no value is yet visible. */
static void a_step_may_start_from_a_constant(void **state) {
    (void)state;
    GeneratorOptions options = generator_defaults();
    Arena arena = {0};
    Case subject = valid_case(&options, tape_from_seed(3461234614, 16454), &arena);
    assert_true(subject.model.graph.nodes.count > 0);
    arena_free(&arena);
}

static void options_that_allow_nothing_are_refused(void **state) {
    (void)state;
    Status status;
    GeneratorOptions options = {
        .aim = &no_aim, .ops[OP_SOFTMAX] = true, .dtypes = DTYPES_INTEGER, .max_nodes = 3};
    assert_false(generator_check(&options, &status));
    options.dtypes = DTYPE_BIT(DTYPE_FLOAT16);
    assert_succeeds(generator_check(&options, &status), status);
}

static void a_type_that_the_target_lacks_is_left_out(void **state) {
    (void)state;
    GeneratorOptions options = generator_defaults();
    for (OpKind op = OP_FIRST; op < OP_COUNT; op++)
        options.unsupported[op] = op == OP_TRANSPOSE ? DTYPES_ALL : DTYPE_BIT(DTYPE_FLOAT16);
    for (uint64_t number = 0; number < 300; number++) {
        Arena arena = {0};
        Case subject = valid_case(&options, tape_from_seed(1, number), &arena);
        NodeSites sites = graph_all_nodes(&subject.model.graph, &arena);
        LIST_EACH (site, sites) {
            assert_int_not_equal(site->node->op, OP_TRANSPOSE);
            assert_int_not_equal(node_input_dtype(&subject.model, site->node, 0), DTYPE_FLOAT16);
            assert_int_not_equal(model_value(&subject.model, node_output(site->node, 0))->dtype,
                                 DTYPE_FLOAT16);
        }
        arena_free(&arena);
    }
}

int test_generator(void) {
    const struct CMUnitTest generator[] = {
        cmocka_unit_test(zeros_give_the_simplest_case_of_each_operator),
        cmocka_unit_test(any_bytes_give_a_valid_case),
        cmocka_unit_test(an_edit_late_in_the_tape_leaves_the_first_node_alone),
        cmocka_unit_test(no_node_asks_for_hours_of_work),
        cmocka_unit_test(a_step_may_start_from_a_constant),
        cmocka_unit_test(options_that_allow_nothing_are_refused),
        cmocka_unit_test(a_type_that_the_target_lacks_is_left_out),
    };
    return cmocka_run_group_tests(generator, NULL, NULL);
}
