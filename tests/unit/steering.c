/* What a campaign skips and shrinks, on a board whose clock and costs are set by hand. */
#include "fuzz/campaign/steering.h"

#include "base/clock.h"
#include "fuzz/shrink/without.h"
#include "graph/ops.h"
#include "reports/stored/fields.h"
#include "tests/unit/support.h"

static const Judgement wrong = {VERDICT_WRONG, .disagrees = true};

/* A campaign that has run for 1000 s, and found that Tanh is wrong. */
static int make_board(void **state) {
    Status status;
    Board *board = *state = board_new(1, &status);
    board->started = clock_seconds() - 1000;
    json_t *entry =
        json_pack("{s:s, s:s, s:[s]}", "id", "wrong-tanh-1", "verdict", "wrong", "ops", "Tanh");
    board_put(board, entry, &(Rank){0}, false);
    json_decref(entry);
    return 0;
}

static int free_board(void **state) {
    board_free(*state);
    return 0;
}

static Case chain(Arena *arena, Shape shape, OpKind middle) {
    Case subject = case_with_input(arena, random_tensor(arena, shape, 1));
    append_node(&subject, arena, OP_RELU, NULL);
    append_node(&subject, arena, middle, NULL);
    append_node(&subject, arena, OP_NEG, NULL);
    finish_case(&subject, arena);
    return subject;
}

static void a_lookalike_has_the_verdict_and_the_operators(void **state) {
    Board *board = *state;
    Arena arena = {0};
    Case alike = chain(&arena, SHAPE(2), OP_TANH);
    Case other = chain(&arena, SHAPE(2), OP_SIGMOID);
    assert_ptr_equal(steering_lookalike(board, &alike, &wrong), board->defects);
    assert_null(steering_lookalike(board, &alike, &(Judgement){VERDICT_CRASH}));
    assert_null(steering_lookalike(board, &other, &wrong));
    arena_free(&arena);
}

static void repeats_stop_being_shrunk_before_unfamiliar_failures_do(void **state) {
    Board *board = *state;
    Arena arena = {0};
    Case familiar = chain(&arena, SHAPE(2), OP_TANH);
    Case of_another_rank = chain(&arena, SHAPE(2, 2), OP_TANH);
    for (int i = 0; i < 5; i++)
        assert_true(steering_shrinks(board, board->defects, &familiar, &wrong));
    board->seconds_shrinking = 100;
    assert_false(steering_shrinks(board, board->defects, &familiar, &wrong));
    assert_true(steering_shrinks(board, board->defects, &of_another_rank, &wrong));
    board->seconds_shrinking = 900;
    assert_false(steering_shrinks(board, board->defects, &of_another_rank, &wrong));
    arena_free(&arena);
}

static void a_new_mode_has_the_largest_budget_unless_its_finding_is_common(void **state) {
    Board *board = *state;
    Arena arena = {0};
    Case subject = chain(&arena, SHAPE(2), OP_TANH);
    board->seconds_shrinking = 400;
    assert_false(steering_shrinks(board, board->defects, &subject, &wrong));
    board->seconds_shrinking = 250;
    board->defects->count = 100;
    assert_false(steering_shrinks(board, board->defects, &subject, &wrong));
    board->defects->count = 1;
    for (int i = 0; i < 4; i++)
        assert_int_equal(steering_shrinks(board, board->defects, &subject, &wrong), i < 2);
    arena_free(&arena);
}

static void only_a_costly_finding_is_steered_from(void **state) {
    Board *board = *state;
    Arena arena = {0};
    Case alike = chain(&arena, SHAPE(2), OP_TANH);
    Case other = chain(&arena, SHAPE(2), OP_SIGMOID);
    assert_false(steering_skips(board, &alike, &arena));
    board->seconds_failing = board->defects[0].seconds_failing = 500;
    assert_true(steering_skips(board, &alike, &arena));
    assert_false(steering_skips(board, &other, &arena));
    assert_int_equal(board->steered, 1);
    arena_free(&arena);
}

static void cutting_an_operator_keeps_what_lies_on_both_sides(void **state) {
    (void)state;
    Arena arena = {0};
    Case subject = chain(&arena, SHAPE(2), OP_TANH);
    Case rest;
    assert_false(case_without_op(&subject, OP_SIGMOID, &arena, &rest));
    assert_true(case_without_op(&subject, OP_TANH, &arena, &rest));
    assert_int_equal(rest.model.graph.nodes.count, 2);
    assert_int_equal(rest.model.graph.nodes.items[0].op, OP_RELU);
    assert_int_equal(rest.model.graph.nodes.items[1].op, OP_NEG);
    arena_free(&arena);
}

static void progress_stays_short_and_evenly_spread(void **state) {
    (void)state;
    json_t *progress = json_array();
    for (uint64_t second = 1; second <= 5000; second++)
        progress_add(progress, (double)second, second);
    assert_in_range(json_array_size(progress), 90, 201);
    assert_in_range(field_count(json_array_get(progress, json_array_size(progress) / 2), "cases"),
                    1500, 3500);
    json_decref(progress);
}

#define ON_A_BOARD(test) cmocka_unit_test_setup_teardown(test, make_board, free_board)

int test_steering(void) {
    const struct CMUnitTest steering[] = {
        ON_A_BOARD(a_lookalike_has_the_verdict_and_the_operators),
        ON_A_BOARD(repeats_stop_being_shrunk_before_unfamiliar_failures_do),
        ON_A_BOARD(a_new_mode_has_the_largest_budget_unless_its_finding_is_common),
        ON_A_BOARD(only_a_costly_finding_is_steered_from),
        cmocka_unit_test(cutting_an_operator_keeps_what_lies_on_both_sides),
        cmocka_unit_test(progress_stays_short_and_evenly_spread),
    };
    return cmocka_run_group_tests(steering, NULL, NULL);
}
