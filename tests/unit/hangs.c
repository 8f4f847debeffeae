/* Shrinking a hang, on a target that says at once that it did not answer. */
#include "base/clock.h"
#include "fuzz/shrink/shrink.h"
#include "props/judge/judge.h"
#include "tests/unit/support.h"

typedef struct {
    int tanh_takes; /* in usual cases */
    int full_waits;
} Slowness;

/* Sigmoid hangs, and Tanh is only slow. */
static bool run_slowly(void *context, const Case *subject, const BuildOptions *options,
                       Arena *arena, TensorList *outputs, Status *status) {
    Slowness *slowness = context;
    LIST_EACH (node, subject->model.graph.nodes) {
        bool is_late = options->patience && options->patience < slowness->tanh_takes;
        if (node->op != OP_SIGMOID && !(node->op == OP_TANH && is_late))
            continue;
        slowness->full_waits += options->patience == 0;
        return FAIL(status, STATUS_TIMEOUT, "no answer");
    }
    TensorList *right;
    if (!reference_outputs(subject, arena, &right, status))
        return false;
    outputs[0] = right[0];
    return true;
}

/* How many nodes are left of Tanh and Sigmoid. The Sigmoid must be among them. */
static size_t nodes_left(int tanh_takes) {
    Arena arena = {0};
    Case subject = case_with_input(&arena, random_tensor(&arena, SHAPE(4), 1));
    append_node(&subject, &arena, OP_TANH, NULL);
    append_node(&subject, &arena, OP_SIGMOID, NULL);
    finish_case(&subject, &arena);
    Slowness slowness = {tanh_takes};
    Runner runner = {run_slowly, &slowness, &(TargetTraits){0}};
    Judgement failure;
    judge_run(&subject, &runner, &arena, &failure);
    assert_int_equal(failure.verdict, VERDICT_TIMEOUT);
    slowness.full_waits = 0;
    Shrunk shrunk;
    shrink_case(&subject, &failure, &runner, clock_seconds() + 60, 0, &shrunk);
    const Graph *graph = &shrunk.subject.model.graph;
    size_t count = graph->nodes.count;
    assert_int_equal(graph->nodes.items[count - 1].op, OP_SIGMOID);
    assert_int_equal(shrunk.repeats.reproduced, 1);
    assert_int_equal(slowness.full_waits, 1);
    shrunk_free(&shrunk);
    arena_free(&arena);
    return count;
}

static void a_hang_is_shrunk_for_one_full_wait(void **state) {
    (void)state;
    assert_int_equal(nodes_left(1), 1);
}

static void a_slow_node_is_not_taken_for_the_hang(void **state) {
    (void)state;
    assert_int_equal(nodes_left(20), 1);
}

static void a_hang_that_no_wait_tells_from_slowness_is_kept_whole(void **state) {
    (void)state;
    assert_int_equal(nodes_left(1000), 2);
}

enum { LONGEST_THAT_ENDS = 40000 };

static bool hang_if_long(void *context, const Case *subject, const BuildOptions *options,
                         Arena *arena, TensorList *outputs, Status *status) {
    if (case_input_elements(subject) <= LONGEST_THAT_ENDS)
        return run_slowly(&(Slowness){0}, subject, options, arena, outputs, status);
    ++*(int *)context;
    return FAIL(status, STATUS_TIMEOUT, "no answer");
}

static void a_size_that_a_hang_needs_is_bisected(void **state) {
    (void)state;
    Arena arena = {0};
    Case subject = case_with_input(&arena, random_tensor(&arena, SHAPE(65000), 1));
    append_node(&subject, &arena, OP_NEG, NULL);
    finish_case(&subject, &arena);
    int waits = 0;
    Runner runner = {hang_if_long, &waits, &(TargetTraits){0}};
    Judgement failure;
    judge_run(&subject, &runner, &arena, &failure);
    Shrunk shrunk;
    shrink_case(&subject, &failure, &runner, clock_seconds() + 60, 0, &shrunk);
    assert_int_equal(case_input_elements(&shrunk.subject), LONGEST_THAT_ENDS + 1);
    assert_in_range(waits, 1, 60);
    shrunk_free(&shrunk);
    arena_free(&arena);
}

static void a_target_that_builds_for_seconds_gets_hundreds_of_candidates(void **state) {
    (void)state;
    const double build = 4;
    assert_true(shrink_budget(build, build) >= 300 * build);
    assert_true(shrink_budget(10, 0.001) == 300 && shrink_budget(0.001, 0.001) == 20);
}

int test_hangs(void) {
    const struct CMUnitTest hangs[] = {
        cmocka_unit_test(a_target_that_builds_for_seconds_gets_hundreds_of_candidates),
        cmocka_unit_test(a_hang_is_shrunk_for_one_full_wait),
        cmocka_unit_test(a_slow_node_is_not_taken_for_the_hang),
        cmocka_unit_test(a_size_that_a_hang_needs_is_bisected),
        cmocka_unit_test(a_hang_that_no_wait_tells_from_slowness_is_kept_whole),
    };
    return cmocka_run_group_tests(hangs, NULL, NULL);
}
