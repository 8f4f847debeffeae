/* Campaigns on a target that misbehaves. */
#include "fuzz/targets/worker.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fuzz/campaign/campaign.h"
#include "tests/unit/support.h"

static bool (*misbehave)(Status *status);

/* `sim`, until a model has a Sigmoid. */
static bool build_badly(void *target, const Case *subject, const BuildOptions *options,
                        Arena *arena, Status *status) {
    bool built = sim_target.build(target, subject, options, arena, status);
    NodeSites sites = graph_all_nodes(&subject->model.graph, arena);
    LIST_EACH (site, sites)
        if (site->node->op == OP_SIGMOID)
            return misbehave(status);
    return built;
}

static bool die(Status *status) {
    (void)status;
    signal(SIGSEGV, SIG_DFL);
    return raise(SIGSEGV) == 0;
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

static Campaign run_campaign(bool (*behaviour)(Status *status), uint64_t cases, double timeout) {
    char folder[] = "/tmp/opsieve-test-XXXXXX";
    assert_non_null(mkdtemp(folder));
    misbehave = behaviour;
    TargetKind kind = sim_target;
    kind.build = build_badly;
    Status status;
    Worker worker;
    assert_succeeds(worker_open(&worker, &kind,
                                &(TargetConfig){.run_timeout = 60, .build_timeout = 60}, &status),
                    status);
    worker.config.build_timeout = timeout;
    Campaign campaign = {
        .folder = folder,
        .generator = {.ops = {[OP_SIGMOID] = true, [OP_TANH] = true, [OP_RELU] = true},
                      .dtypes = DTYPE_BIT(DTYPE_FLOAT32),
                      .max_nodes = timeout < 60 ? 1 : 4},
        .limits = {.cases = cases},
        .runner = worker_runner(&worker),
        .summary = {&worker.record, 1},
    };
    assert_succeeds(campaign_run(&campaign, &status), status);
    worker_close(&worker);
    assert_int_equal(waitpid(-1, NULL, WNOHANG), -1);
    assert_succeeds(folder_remove(folder, &status), status);
    assert_int_equal(campaign.summary.tally.cases, cases);
    assert_true(campaign.summary.tally.verdicts[VERDICT_PASS] > 0);
    campaign.folder = NULL;
    campaign.runner = (Runner){0};
    campaign.summary.target = NULL;
    return campaign;
}

static void assert_one_finding(Campaign campaign, Verdict verdict, const char *words) {
    assert_int_equal(campaign.summary.findings.count, 1);
    const Finding *finding = &campaign.summary.findings.items[0];
    assert_int_equal(finding->verdict, verdict);
    assert_int_equal(finding->count, campaign.summary.tally.verdicts[verdict]);
    assert_int_equal(finding->nodes, 1);
    assert_int_equal(finding->ops[0], OP_SIGMOID);
    assert_int_equal(finding->input_elements, 1);
    assert_non_null(strstr(finding->message, words));
    arena_free(&campaign.arena);
}

static void a_crash_is_a_finding_and_the_campaign_goes_on(void **state) {
    (void)state;
    assert_one_finding(run_campaign(die, 8, 60), VERDICT_CRASH, "signal 11");
}

static void a_hang_is_a_finding_and_the_campaign_goes_on(void **state) {
    (void)state;
    assert_one_finding(run_campaign(hang, 3, 0.4), VERDICT_TIMEOUT, "no answer");
}

static void refusing_a_valid_case_is_a_finding(void **state) {
    (void)state;
    assert_one_finding(run_campaign(refuse, 8, 60), VERDICT_REJECTED, "no");
}

static void a_missing_kernel_is_no_finding(void **state) {
    (void)state;
    Campaign campaign = run_campaign(lack, 8, 60);
    assert_int_equal(campaign.summary.findings.count, 0);
    assert_true(campaign.summary.tally.verdicts[VERDICT_UNSUPPORTED] > 0);
}

int test_worker(void) {
    const struct CMUnitTest worker[] = {
        cmocka_unit_test(a_crash_is_a_finding_and_the_campaign_goes_on),
        cmocka_unit_test(a_hang_is_a_finding_and_the_campaign_goes_on),
        cmocka_unit_test(refusing_a_valid_case_is_a_finding),
        cmocka_unit_test(a_missing_kernel_is_no_finding),
    };
    return cmocka_run_group_tests(worker, NULL, NULL);
}
