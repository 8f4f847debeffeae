/* Campaigns on a target that misbehaves. */
#include "fuzz/targets/worker/worker.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fuzz/campaign/campaign.h"
#include "fuzz/targets/registry.h"
#include "tests/unit/support.h"

static bool (*misbehave)(Status *status);

static bool has_sigmoid;
static bool is_spoiled;
static bool dies_at_release;

static TargetIdentity *own_identity;

static void *open_noting_identity(const TargetConfig *config, TargetIdentity *identity,
                                  Status *status) {
    own_identity = identity;
    return target_named("sim")->open(config, identity, status);
}

/* `sim`, until a model has a Sigmoid. */
static bool build_noting_sigmoid(void *target, const Case *subject, const BuildOptions *options,
                                 Arena *arena, Status *status) {
    NodeSites sites = graph_all_nodes(&subject->model.graph, arena);
    has_sigmoid = false;
    LIST_EACH (site, sites)
        has_sigmoid |= site->node->op == OP_SIGMOID;
    bool built = target_named("sim")->build(target, subject, options, arena, status);
    /* As a runtime, which nothing keeps from spoiling its own memory. */
    own_identity->stops_illegal_access = false;
    return built;
}

static bool die(Status *status) {
    (void)status;
    signal(SIGSEGV, SIG_DFL);
    return raise(SIGSEGV) == 0;
}

static bool run_badly(void *target, const TensorList *inputs, Arena *arena, TensorList *outputs,
                      Status *status) {
    if (is_spoiled && !has_sigmoid)
        die(status);
    return (!has_sigmoid || misbehave(status)) &&
           target_named("sim")->run(target, inputs, arena, outputs, status);
}

static void release_badly(void *target) {
    if (dies_at_release)
        die(NULL);
    target_named("sim")->release(target);
}

static bool die_at_release(Status *status) {
    (void)status;
    dies_at_release = true;
    return true;
}

static bool refuse_and_spoil(Status *status) {
    is_spoiled = true;
    return FAIL(status, STATUS_INVALID, "no");
}

/* No generated case has runs enough to die of this itself. */
static bool spoil_and_pass(Status *status) {
    static int runs;
    is_spoiled = true;
    return ++runs < 6 || die(status);
}

static bool hang(Status *status) {
    (void)status;
    return sleep(1000) == 0;
}

static bool refuse(Status *status) {
    return FAIL(status, STATUS_INVALID, "no");
}

static bool lack(Status *status) {
    return FAIL(status, STATUS_UNSUPPORTED, "no kernel");
}

/* Holds the summaries. */
static Arena arena_of_results;

static int free_results(void **state) {
    (void)state;
    arena_free(&arena_of_results);
    return 0;
}

static Summary run_campaign(bool (*behaviour)(Status *status), uint64_t cases, double timeout) {
    char folder[] = "/tmp/opsieve-test-XXXXXX";
    assert_non_null(mkdtemp(folder));
    misbehave = behaviour;
    TargetKind kind = *target_named("sim");
    kind.open = open_noting_identity;
    kind.build = build_noting_sigmoid;
    kind.run = run_badly;
    kind.release = release_badly;
    kind.flags &= ~(unsigned)TARGET_IS_BUILT_IN;
    Status status;
    Campaign campaign = {
        .folder = folder,
        .source = random_source,
        .generator = {.aim = &no_aim,
                      .ops = {[OP_SIGMOID] = true, [OP_TANH] = true, [OP_RELU] = true},
                      .dtypes = DTYPE_BIT(DTYPE_FLOAT32),
                      .max_nodes = timeout < 60 ? 1 : 4},
        .seed = 1,
        .shard = {0, 1},
        .limits = {.cases = cases},
        .jobs = 1,
        .kind = &kind,
        .config = {.run_timeout = timeout, .build_timeout = 60},
    };
    assert_succeeds(campaign_open(&campaign, false, &status) &&
                        campaign_start_target(&campaign, &status) &&
                        campaign_run(&campaign, &status),
                    status);
    campaign_close(&campaign);
    Summary summary;
    assert_succeeds(summary_read(folder, &arena_of_results, &summary, &status), status);
    assert_int_equal(waitpid(-1, NULL, WNOHANG), -1);
    assert_succeeds(folder_remove(folder, &status), status);
    assert_int_equal(summary.tally.cases, cases);
    assert_true(summary.tally.verdicts[VERDICT_PASS] > 0);
    return summary;
}

static void assert_one_finding(Summary summary, Verdict verdict, const char *words) {
    assert_int_equal(summary.findings.count, 1);
    const FindingEntry *finding = summary.findings.items;
    assert_string_equal(finding->verdict, verdict_name(verdict));
    assert_int_equal(finding->count, summary.tally.verdicts[verdict]);
    assert_int_equal(finding->nodes, 1);
    assert_int_equal(finding->ops.count, 1);
    assert_string_equal(finding->ops.items[0], "Sigmoid");
    assert_int_equal(finding->input_elements, 1);
    assert_non_null(strstr(finding->message, words));
}

static void a_crash_is_a_finding_and_the_campaign_goes_on(void **state) {
    (void)state;
    assert_one_finding(run_campaign(die, 8, 60), VERDICT_CRASH, "signal 11");
}

static void a_hang_is_a_finding_and_the_campaign_goes_on(void **state) {
    (void)state;
    assert_one_finding(run_campaign(hang, 8, 0.3), VERDICT_TIMEOUT, "no answer");
}

static void refusing_a_valid_case_is_a_finding(void **state) {
    (void)state;
    assert_one_finding(run_campaign(refuse, 8, 60), VERDICT_REJECTED, "no");
}

static void a_crash_at_the_release_is_of_the_released_case(void **state) {
    (void)state;
    assert_one_finding(run_campaign(die_at_release, 8, 60), VERDICT_CRASH, "in the release");
}

static void no_case_is_blamed_for_what_a_failure_left_behind(void **state) {
    (void)state;
    assert_one_finding(run_campaign(refuse_and_spoil, 20, 60), VERDICT_REJECTED, "no");
}

static void a_case_that_passes_is_blamed_for_the_crash_that_it_causes(void **state) {
    (void)state;
    Summary summary = run_campaign(spoil_and_pass, 20, 30);
    assert_int_equal(summary.findings.count, 1);
    const FindingEntry *finding = summary.findings.items;
    assert_int_equal(finding->ops.count, 1);
    assert_string_equal(finding->ops.items[0], "Sigmoid");
    assert_true(finding->diagnosis.repeats.reproduced > 0);
}

static void a_missing_kernel_is_no_finding(void **state) {
    (void)state;
    Summary summary = run_campaign(lack, 8, 60);
    assert_int_equal(summary.findings.count, 0);
    assert_true(summary.tally.verdicts[VERDICT_UNSUPPORTED] > 0);
}

static Case case_of(OpKind op, Arena *arena) {
    Case subject = case_with_input(arena, random_tensor(arena, SHAPE(2, 3), 1));
    append_node(&subject, arena, op, NULL);
    finish_case(&subject, arena);
    return subject;
}

static void a_case_that_was_sent_early_runs_once_and_answers_for_no_other(void **state) {
    (void)state;
    Arena arena = {0};
    Status status;
    Worker worker;
    TargetConfig config = {.run_timeout = 60, .build_timeout = 60};
    assert_succeeds(worker_open(&worker, target_named("sim"), &config, &status), status);
    Runner runner = worker_runner(&worker);
    Case early = case_of(OP_TANH, &arena);
    Case other = case_of(OP_RELU, &arena);
    Judgement judgement;

    worker_send_early(&worker, &early, &runner.options);
    judge_run(&early, &runner, &arena, &judgement);
    assert_int_equal(judgement.verdict, VERDICT_PASS);
    assert_int_equal(worker.cases_answered, 1);

    worker_send_early(&worker, &early, &runner.options);
    judge_run(&other, &runner, &arena, &judgement);
    assert_int_equal(judgement.verdict, VERDICT_PASS);
    assert_int_equal(worker.cases_answered, 3);
    worker_close(&worker);
    arena_free(&arena);
}

int test_worker(void) {
    const struct CMUnitTest worker[] = {
        cmocka_unit_test(a_crash_is_a_finding_and_the_campaign_goes_on),
        cmocka_unit_test(a_hang_is_a_finding_and_the_campaign_goes_on),
        cmocka_unit_test(refusing_a_valid_case_is_a_finding),
        cmocka_unit_test(a_crash_at_the_release_is_of_the_released_case),
        cmocka_unit_test(no_case_is_blamed_for_what_a_failure_left_behind),
        cmocka_unit_test(a_case_that_passes_is_blamed_for_the_crash_that_it_causes),
        cmocka_unit_test(a_missing_kernel_is_no_finding),
        cmocka_unit_test(a_case_that_was_sent_early_runs_once_and_answers_for_no_other),
    };
    return cmocka_run_group_tests(worker, NULL, free_results);
}
