/* `opsieve fuzz`, with its live status line. */
#include <inttypes.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "fuzz/cli/commands.h"
#include "fuzz/clock.h"
#include "fuzz/engines/guided.h"
#include "reports/result.h"

typedef struct {
    FILE *stream;
    bool on_terminal;
    double last_drawn;
} Display;

static void clear_status_line(const Display *display) {
    if (display->on_terminal)
        fputs("\r\033[K", stderr);
}

static void draw_status_line(const Summary *summary) {
    struct winsize window = {0};
    int width =
        ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 1 ? window.ws_col : 80;
    Phrase line =
        phrase("%.0f s  %" PRIu64 " cases  %.0f/s  %.1f%% tight  %zu finding%s", summary->seconds,
               summary->tally.cases, (double)summary->tally.cases / summary->seconds,
               100 * tight_share(summary->tally.tight, summary->tally.elements),
               summary->findings.count, summary->findings.count == 1 ? "" : "s");
    /* A line that wrapped could not be drawn over. */
    fprintf(stderr, "\r%.*s\033[K", width - 1, line.text);
}

static void show_progress(void *context, const Campaign *campaign, const Finding *new_finding) {
    const double redraw_interval = 0.2;
    Display *display = context;
    const Summary *summary = &campaign->summary;
    if (new_finding) {
        clear_status_line(display);
        fprintf(display->stream, "found %s at case %" PRIu64 ", after %.1f s\n", new_finding->id,
                new_finding->first_case, summary->seconds);
        fflush(display->stream);
    }
    if (display->on_terminal &&
        (new_finding || summary->seconds - display->last_drawn >= redraw_interval)) {
        draw_status_line(summary);
        display->last_drawn = summary->seconds;
    }
}

static void print_lacks(const Lacks *lacks) {
    json_t *all = lacks_json(lacks);
    size_t operators = json_array_size(json_object_get(all, "operators"));
    size_t opsets = json_array_size(json_object_get(all, "opsets"));
    size_t ir_versions = json_array_size(json_object_get(all, "ir_versions"));
    if (operators + opsets + ir_versions > 0)
        printf("the target lacks %zu pairs of operator and type, %zu opsets and %zu IR versions; "
               "%" PRIu64 " cases with them were skipped\n",
               operators, opsets, ir_versions, lacks->skipped);
    json_decref(all);
}

static void print_summary(Campaign *campaign) {
    const Summary *summary = &campaign->summary;
    LIST_EACH (finding, summary->findings) {
        putchar('\n');
        finding_print(
            stdout, finding,
            path_join(&campaign->arena, campaign->folder, summary_finding_dir(finding).text),
            summary->target);
    }
    printf("%s%" PRIu64 " cases in %.1f s: %s\n", summary->findings.count > 0 ? "\n" : "",
           summary->tally.cases, summary->seconds, tally_text(&summary->tally).text);
    print_lacks(&campaign->lacks);
    json_t *missing = coverage_json(&campaign->coverage, &campaign->generator);
    printf("never reached: %zu types, sizes or attributes of an operator, %zu pairs of operators, "
           "%zu fusions\n",
           json_array_size(json_object_get(missing, "operators")),
           json_array_size(json_object_get(missing, "pairs")),
           json_array_size(json_object_get(missing, "fusions")));
    json_decref(missing);
    print_clean(stdout, "%zu finding%s; see %s", summary->findings.count,
                summary->findings.count == 1 ? "" : "s",
                path_join(&campaign->arena, campaign->folder, "summary.json"));
    putchar('\n');
}

static ExitCode run_campaign(const Options *options, Worker *worker) {
    Display display = {text_stream(options), isatty(STDERR_FILENO)};
    Campaign campaign = {
        .folder = options->out,
        .generator = options->generator,
        .limits = options->limits,
        .memory_limit = options->memory,
        .runner = worker_runner(worker),
        .summary = {&worker->record, options->seed, options->engine ? options->engine->name : NULL},
        .on_case = show_progress,
        .context = &display,
    };
    Status status;
    stop_on_signals();
    bool finished = options->engine ? guided_campaign_run(&campaign, options->engine, worker,
                                                          options->corpus, &status)
                                    : campaign_run(&campaign, &status);
    clear_status_line(&display);
    if (options->json)
        print_json_line(stdout, campaign_json(&campaign));
    else if (finished)
        print_summary(&campaign);
    ExitCode code = campaign.summary.findings.count > 0
                        ? EXIT_FINDING
                        : exit_code_for(&campaign.summary.tally, options);
    if (!finished)
        code = exit_code_of_both(code, report_failure(&status));
    arena_free(&campaign.arena);
    return code;
}

static bool check_engine(const Options *options, Status *status) {
    if (!options->engine)
        return !options->corpus || FAIL(status, STATUS_INVALID,
                                        "--corpus needs --engine libfuzzer or afl; the random "
                                        "engine takes its cases from the seed alone");
    Arena arena = {0};
    const char *harness;
    bool found = engine_find_harness(options->engine, &arena, &harness, status);
    arena_free(&arena);
    return found;
}

/* A target that says what it has is given nothing else. */
static bool fit_generator(const TargetIdentity *identity, GeneratorOptions *generator,
                          Status *status) {
    if (!identity->declares_ops)
        return true;
    for (OpKind op = OP_FIRST; op < OP_COUNT; op++)
        generator->lacking[op] = ~identity->dtypes[op];
    if (generator_check(generator, status))
        return true;
    return FAIL(status, STATUS_MISSING, "the target %s has none of these operators in these types",
                identity->name);
}

ExitCode command_fuzz(const Options *given) {
    Status status;
    Worker worker;
    Arena arena = {0};
    Options options = *given;
    options.target_config.log = path_join(&arena, options.out, "worker.log");
    bool started = check_engine(&options, &status) &&
                   generator_check(&options.generator, &status) &&
                   folder_make_for_results(options.out, &status) &&
                   start_target(&options, options.targets.items,
                                phrase(", seed %" PRIu64, options.seed).text, &worker, &status);
    ExitCode code = started && fit_generator(&worker.record.identity, &options.generator, &status)
                        ? run_campaign(&options, &worker)
                        : report_failure(&status);
    if (started)
        worker_close(&worker);
    arena_free(&arena);
    return code;
}
