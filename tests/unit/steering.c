/* What a campaign skips and shrinks, on a state whose clock and costs are set by hand. */
#include "fuzz/campaign/steering.h"

#include "base/clock.h"
#include "fuzz/shrink/without.h"
#include "graph/ops.h"
#include "tests/unit/support.h"

static const Judgement wrong = {VERDICT_WRONG, .disagrees = true};

/* A campaign that has run for 1000 s, and found that Tanh is wrong. */
static int make_state(void **fixture) {
    Status status;
    CampaignState *state = *fixture = state_new(1, &status);
    state->started = clock_seconds() - 1000;
    FindingEntry entry = {.id = "wrong-tanh-1",
                          .bug = "",
                          .verdict = "wrong",
                          .site = "",
                          .ops = {(const char *[]){"Tanh"}, 1}};
    state_put(state, &entry, &(Rank){0}, false);
    return 0;
}

static int free_state(void **fixture) {
    state_free(*fixture);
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

static void a_lookalike_has_the_verdict_and_the_operators(void **fixture) {
    CampaignState *state = *fixture;
    Arena arena = {0};
    Case alike = chain(&arena, SHAPE(2), OP_TANH);
    Case other = chain(&arena, SHAPE(2), OP_SIGMOID);
    assert_ptr_equal(steering_lookalike(state, &alike, &wrong), state->findings);
    assert_null(steering_lookalike(state, &alike, &(Judgement){VERDICT_CRASH}));
    assert_null(steering_lookalike(state, &other, &wrong));
    arena_free(&arena);
}

static void repeats_stop_being_shrunk_before_unfamiliar_failures_do(void **fixture) {
    CampaignState *state = *fixture;
    Arena arena = {0};
    Case familiar = chain(&arena, SHAPE(2), OP_TANH);
    Case of_another_rank = chain(&arena, SHAPE(2, 2), OP_TANH);
    for (int i = 0; i < 5; i++)
        assert_true(steering_shrinks(state, state->findings, &familiar, &wrong));
    state->seconds_shrinking = 100;
    assert_false(steering_shrinks(state, state->findings, &familiar, &wrong));
    assert_true(steering_shrinks(state, state->findings, &of_another_rank, &wrong));
    state->seconds_shrinking = 900;
    assert_false(steering_shrinks(state, state->findings, &of_another_rank, &wrong));
    arena_free(&arena);
}

static void a_new_mode_has_the_largest_budget_unless_its_finding_is_common(void **fixture) {
    CampaignState *state = *fixture;
    Arena arena = {0};
    Case subject = chain(&arena, SHAPE(2), OP_TANH);
    state->seconds_shrinking = 400;
    assert_false(steering_shrinks(state, state->findings, &subject, &wrong));
    state->seconds_shrinking = 250;
    state->findings->count = 100;
    assert_false(steering_shrinks(state, state->findings, &subject, &wrong));
    state->findings->count = 1;
    for (int i = 0; i < 4; i++)
        assert_int_equal(steering_shrinks(state, state->findings, &subject, &wrong), i < 2);
    arena_free(&arena);
}

static void only_a_costly_finding_is_steered_from(void **fixture) {
    CampaignState *state = *fixture;
    Arena arena = {0};
    Case alike = chain(&arena, SHAPE(2), OP_TANH);
    Case other = chain(&arena, SHAPE(2), OP_SIGMOID);
    assert_false(steering_skips(state, &alike, &arena));
    state->seconds_failing = state->findings[0].seconds_failing = 500;
    assert_true(steering_skips(state, &alike, &arena));
    assert_false(steering_skips(state, &other, &arena));
    assert_int_equal(state->steered, 1);
    arena_free(&arena);
}

static void cutting_an_operator_keeps_what_lies_on_both_sides(void **fixture) {
    (void)fixture;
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

static void progress_stays_short_and_evenly_spread(void **fixture) {
    (void)fixture;
    Arena arena = {0};
    ProgressPoints progress = {0};
    for (uint64_t second = 1; second <= 5000; second++)
        progress_add(&progress, (ProgressPoint){(double)second, second}, &arena);
    assert_in_range(progress.count, 90, 201);
    assert_in_range(progress.items[progress.count / 2].cases, 1500, 3500);
    arena_free(&arena);
}

#define IN_A_CAMPAIGN(test) cmocka_unit_test_setup_teardown(test, make_state, free_state)

static void a_death_ahead_of_its_turn_is_not_laid_on_the_running_case(void **fixture) {
    CampaignState *state = *fixture;
    JobSlot *slot = state->jobs;
    state->stride = 1;
    state->next_case = 5;
    assert_true(state_claim(state, slot));
    slot->number_ahead = 9;
    state_settle_death(state, slot, "died");
    assert_int_equal(state->error_count + slot->tally.cases, 0);

    slot->number_ahead = 0;
    assert_true(state_claim(state, slot));
    state_settle_death(state, slot, "died");
    assert_int_equal(state->error_count, 1);
    assert_int_equal(state->errors[0].number, 5);
}

int test_steering(void) {
    const struct CMUnitTest steering[] = {
        IN_A_CAMPAIGN(a_lookalike_has_the_verdict_and_the_operators),
        IN_A_CAMPAIGN(repeats_stop_being_shrunk_before_unfamiliar_failures_do),
        IN_A_CAMPAIGN(a_new_mode_has_the_largest_budget_unless_its_finding_is_common),
        IN_A_CAMPAIGN(only_a_costly_finding_is_steered_from),
        IN_A_CAMPAIGN(a_death_ahead_of_its_turn_is_not_laid_on_the_running_case),
        cmocka_unit_test(cutting_an_operator_keeps_what_lies_on_both_sides),
        cmocka_unit_test(progress_stays_short_and_evenly_spread),
    };
    return cmocka_run_group_tests(steering, NULL, NULL);
}
