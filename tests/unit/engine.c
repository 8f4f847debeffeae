#include "kernels/engine.h"

#include <string.h>

#include "kernels/sim/sim.h"
#include "props/judge.h"
#include "tests/unit/support.h"

/* The simulator, watched. */
typedef struct {
    Device device;
    int launches[KERNEL_COUNT];
    int total_launches;
    size_t buffers;
    bool skips_launches;
} Spy;

static bool spy_launch(Device *device, const Launch *launch, Status *status) {
    Spy *spy = (Spy *)device;
    spy->launches[launch->kernel]++;
    spy->total_launches++;
    return spy->skips_launches || sim_open()->launch(device, launch, status);
}

static Spy new_spy(void) {
    Spy spy = {*sim_open()};
    spy.device.launch = spy_launch;
    return spy;
}

static bool run_on_spy(void *context, const Case *subject, bool thorough, Arena *arena,
                       TensorList *outputs, Status *status) {
    (void)thorough;
    Spy *spy = context;
    Engine engine;
    bool done = engine_build(&engine, &spy->device, subject, 0, true, arena, status);
    for (size_t run = 0; done && run < case_run_count(subject); run++)
        done = engine_run(&engine, case_run(subject, run), arena, &outputs[run], status);
    spy->buffers = engine.pool.buffers.count;
    engine_release(&engine);
    return done;
}

static Judgement judge_on(Spy *spy, const Case *subject, Arena *arena) {
    Judgement judgement;
    judge_run(subject, &(Runner){run_on_spy, spy}, arena, &judgement);
    return judgement;
}

static Case dense_layer(Arena *arena, Shape bias_shape) {
    Tensor weights = random_tensor(arena, SHAPE(5, 3), 1);
    Tensor bias = random_tensor(arena, bias_shape, 2);
    Case subject = case_with_input(arena, random_tensor(arena, SHAPE(2, 5), 3));
    append_node(&subject, arena, OP_MATMUL, &weights);
    append_node(&subject, arena, OP_ADD, &bias);
    append_node(&subject, arena, OP_TANH, NULL);
    finish_case(&subject, arena);
    return subject;
}

static int launches_of(const Case *subject, Arena *arena) {
    Spy spy = new_spy();
    assert_int_equal(judge_on(&spy, subject, arena).verdict, VERDICT_PASS);
    return spy.total_launches;
}

static void a_dense_layer_fuses_unless_something_prevents_it(void **state) {
    (void)state;
    Arena arena = {0};
    Case subject = dense_layer(&arena, SHAPE(3));
    assert_int_equal(launches_of(&subject, &arena), 1);
    LIST_PUSH(&arena, subject.model.graph.outputs,
              subject.model.graph.nodes.items[1].outputs.items[0]);
    assert_int_equal(launches_of(&subject, &arena), 2);
    subject = dense_layer(&arena, SHAPE(4, 1, 3));
    assert_int_equal(launches_of(&subject, &arena), 3);
    arena_free(&arena);
}

static void a_long_chain_reuses_two_buffers_over_all_runs(void **state) {
    (void)state;
    Arena arena = {0};
    Case subject = case_with_input(&arena, random_tensor(&arena, SHAPE(100), 1));
    for (int i = 0; i < 8; i++)
        append_node(&subject, &arena, OP_TANH, NULL);
    TensorList smaller = {0};
    LIST_PUSH(&arena, smaller, random_tensor(&arena, SHAPE(7), 2));
    LIST_PUSH(&arena, subject.lanes, smaller);
    finish_case(&subject, &arena);
    Spy spy = new_spy();
    assert_int_equal(judge_on(&spy, &subject, &arena).verdict, VERDICT_PASS);
    assert_int_equal(spy.buffers, 2);
    arena_free(&arena);
}

static void a_kernel_that_writes_nothing_is_seen(void **state) {
    (void)state;
    Arena arena = {0};
    Case subject = dense_layer(&arena, SHAPE(3));
    Spy spy = new_spy();
    spy.skips_launches = true;
    assert_string_equal(judge_on(&spy, &subject, &arena).property, "all-written");
    arena_free(&arena);
}

static void a_run_outside_the_profile_is_rejected(void **state) {
    (void)state;
    Arena arena = {0};
    Case subject = dense_layer(&arena, SHAPE(3));
    *case_input(&subject, FIRST_RUN_LANE, 0) = random_tensor(&arena, SHAPE(3, 5), 4);
    Spy spy = new_spy();
    assert_int_equal(judge_on(&spy, &subject, &arena).verdict, VERDICT_REJECTED);
    arena_free(&arena);
}

static void generated_cases_pass_and_reach_every_kernel(void **state) {
    (void)state;
    GeneratorOptions options = generator_defaults();
    Spy spy = new_spy();
    for (uint64_t number = 0; number < 1000; number++) {
        Arena arena = {0};
        Tape tape = tape_from_seed(5, number);
        Case subject;
        Status status;
        assert_succeeds(generate_case(&options, &tape, &arena, &subject, &status), status);
        Judgement judgement = judge_on(&spy, &subject, &arena);
        assert_succeeds(judgement.verdict == VERDICT_PASS, judgement);
        arena_free(&arena);
    }
    for (KernelId kernel = 0; kernel < KERNEL_COUNT; kernel++)
        if (spy.launches[kernel] == 0)
            fail_msg("%s was never launched", kernel_name(kernel));
}

int test_engine(void) {
    const struct CMUnitTest engine[] = {
        cmocka_unit_test(a_dense_layer_fuses_unless_something_prevents_it),
        cmocka_unit_test(a_long_chain_reuses_two_buffers_over_all_runs),
        cmocka_unit_test(a_kernel_that_writes_nothing_is_seen),
        cmocka_unit_test(a_run_outside_the_profile_is_rejected),
        cmocka_unit_test(generated_cases_pass_and_reach_every_kernel),
    };
    return cmocka_run_group_tests(engine, NULL, NULL);
}
