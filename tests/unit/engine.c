#include "kernels/engine.h"

#include <string.h>

#include "kernels/compiled/compiled.h"
#include "props/judge/judge.h"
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
    return spy->skips_launches || sim_run_grid(plain_kernels[launch->kernel], launch, status);
}

static Spy new_spy(void) {
    Spy spy = {*sim_open(plain_kernels)};
    spy.device.launch = spy_launch;
    return spy;
}

static bool run_on_spy(void *context, const Case *subject, const BuildOptions *options,
                       Arena *arena, TensorList *outputs, Status *status) {
    (void)options;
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
    judge_run(subject, &(Runner){run_on_spy, spy, &(TargetTraits){0}}, arena, &judgement);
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

static void elementwise_nodes_fuse_by_fours(void **state) {
    (void)state;
    Arena arena = {0};
    Tensor row = random_tensor(&arena, SHAPE(5), 1);
    Case subject = case_with_input(&arena, random_tensor(&arena, SHAPE(3, 5), 2));
    for (int i = 0; i < 6; i++)
        append_node(&subject, &arena, i % 2 == 0 ? OP_SUB : OP_TANH, i % 2 == 0 ? &row : NULL);
    finish_case(&subject, &arena);
    assert_int_equal(launches_of(&subject, &arena), 2);
    arena_free(&arena);
}

static void a_convolution_fuses_with_its_normalization_and_activation(void **state) {
    (void)state;
    Arena arena = {0};
    Tensor weights = random_tensor(&arena, SHAPE(2, 3, 2, 2), 1);
    Tensor statistic = {DTYPE_FLOAT32, SHAPE(2), (float[]){0.5F, 2}};
    Case subject = case_with_input(&arena, random_tensor(&arena, SHAPE(2, 3, 4, 5), 2));
    append_node(&subject, &arena, OP_CONV, &weights);
    Node *norm = append_node(&subject, &arena, OP_BATCH_NORM, &statistic);
    while (norm->inputs.count < 5)
        LIST_PUSH(&arena, norm->inputs, node_input(norm, 1));
    append_node(&subject, &arena, OP_RELU, NULL);
    finish_case(&subject, &arena);
    assert_int_equal(launches_of(&subject, &arena), 1);
    arena_free(&arena);
}

static void an_index_out_of_range_is_rejected_before_any_launch(void **state) {
    (void)state;
    static const int64_t indices[] = {3, -4, INT64_MIN};
    for (size_t i = 0; i < COUNT_OF(indices); i++) {
        Arena arena = {0};
        Tensor index = tensor_of_integers(&arena, &indices[i], 1);
        Case subject = case_with_input(&arena, random_tensor(&arena, SHAPE(3, 2), 1));
        append_node(&subject, &arena, OP_GATHER, &index);
        finish_case(&subject, &arena);
        Spy spy = new_spy();
        TensorList outputs;
        Status status;
        assert_false(run_on_spy(&spy, &subject, NULL, &arena, &outputs, &status));
        assert_int_equal(status.code, STATUS_REJECTED);
        assert_int_equal(spy.total_launches, 0);
        arena_free(&arena);
    }
}

static void a_long_chain_reuses_two_buffers_over_all_runs(void **state) {
    (void)state;
    Arena arena = {0};
    Case subject = case_with_input(&arena, random_tensor(&arena, SHAPE(100), 1));
    for (int i = 0; i < 8; i++)
        append_node(&subject, &arena, OP_SOFTMAX, NULL);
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
    for (OpKind op = OP_FIRST; op < OP_COUNT; op++)
        options.unsupported[op] = ~kernel_dtypes(op);
    Spy spy = new_spy();
    for (uint64_t number = 0; number < 3000; number++) {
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
            fail_msg("%s was never launched", kernel_names[kernel]);
}

int test_engine(void) {
    const struct CMUnitTest engine[] = {
        cmocka_unit_test(a_dense_layer_fuses_unless_something_prevents_it),
        cmocka_unit_test(elementwise_nodes_fuse_by_fours),
        cmocka_unit_test(a_convolution_fuses_with_its_normalization_and_activation),
        cmocka_unit_test(an_index_out_of_range_is_rejected_before_any_launch),
        cmocka_unit_test(a_long_chain_reuses_two_buffers_over_all_runs),
        cmocka_unit_test(a_kernel_that_writes_nothing_is_seen),
        cmocka_unit_test(a_run_outside_the_profile_is_rejected),
        cmocka_unit_test(generated_cases_pass_and_reach_every_kernel),
    };
    return cmocka_run_group_tests(engine, NULL, NULL);
}
