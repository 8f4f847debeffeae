/* `opsieve fuzz`, with its live status line. */
#include <inttypes.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/clock.h"
#include "fuzz/campaign/resume.h"
#include "fuzz/cli/conclusion.h"
#include "fuzz/engines/guided.h"
#include "reports/text/result.h"

typedef struct {
    FILE *stream;
    bool on_terminal;
    double last_shown;
} Display;

static void clear_status_line(const Display *display) {
    if (display->on_terminal)
        fputs("\r\033[K", stderr);
}

static void draw_status_line(const Display *display, const CampaignProgress *progress) {
    struct winsize window = {0};
    int width =
        ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 1 ? window.ws_col : 80;
    const Tally *tally = &progress->tally;
    Phrase line = phrase("%.0f s  %" PRIu64 " cases  %.0f/s  %.1f%% tight  %zu finding%s",
                         progress->seconds, tally->cases, (double)tally->cases / progress->seconds,
                         tight_percent(tally), progress->findings, plural(progress->findings));
    /* A line that wrapped could not be drawn over. */
    fprintf(stderr, display->on_terminal ? "\r%.*s\033[K" : "%.*s\n", width - 1, line.text);
}

/* A terminal has one line redrawn. A log gets a new one now and then. */
static void show_progress(void *context, const CampaignProgress *progress,
                          const FindingEntry *new_finding) {
    const double terminal_interval = 0.2;
    const double log_interval = 300;
    Display *display = context;
    if (new_finding) {
        clear_status_line(display);
        print_clean_line(display->stream, "found %s at case %" PRIu64 ", after %.1f s%s%s",
                         new_finding->id, new_finding->first_case, new_finding->found_after,
                         new_finding->is_known ? " (known)" : ": ",
                         new_finding->is_known ? "" : new_finding->title);
        fflush(display->stream);
    } else if (progress->seconds - display->last_shown >=
               (display->on_terminal ? terminal_interval : log_interval)) {
        draw_status_line(display, progress);
        display->last_shown = progress->seconds;
    }
}

/* Flags that are left out of a --resume are as they were. A target never is, since it may be a
 * command. */
static void inherit_flags(const CampaignSetup *previous, Options *options) {
    Options before = {0};
    resume_read_flags(previous, &before.seed, &before.shard, &before.generator);
    GeneratorOptions *generator = &options->generator;
    if (!options_have(options, "--seed"))
        options->seed = before.seed;
    if (!options_have(options, "--shard"))
        options->shard = before.shard;
    if (!options_have(options, "--engine"))
        options->engine = engine_named(previous->engine);
    if (!options_have(options, "--ops"))
        memcpy(generator->ops, before.generator.ops, sizeof generator->ops);
    if (!options_have(options, "--dtypes"))
        generator->dtypes = before.generator.dtypes;
    if (!options_have(options, "--opset"))
        generator->opset = before.generator.opset;
    if (!options_have(options, "--max-nodes"))
        generator->max_nodes = before.generator.max_nodes;
    if (!options_have(options, "--large-cases"))
        generator->large_cases = before.generator.large_cases;
    if (!options_have(options, "--like"))
        options->aim.like = previous->generator.like;
    if (!options_have(options, "--require"))
        options->aim.requirements = previous->generator.requirements;
    if (!options_have(options, "--val-range"))
        options->aim.ranges = previous->generator.ranges;
}

static bool check_flags(const Options *options, Campaign *campaign, Status *status) {
    if (!options->engine && options->corpus && !options->known)
        return FAIL(status, STATUS_INVALID,
                    "--corpus needs --engine libfuzzer or afl; the random engine takes its cases "
                    "from the seed alone");
    Arena arena = {0};
    const char *harness;
    bool found = !options->engine || engine_find_harness(options->engine, &arena, &harness, status);
    arena_free(&arena);
    return found && aim_generator(options, &campaign->arena, &campaign->generator, status);
}

/* A target that says what it has is given nothing else. */
static bool fit_generator(Campaign *campaign, Status *status) {
    const TargetIdentity *identity = &campaign->target.identity;
    if (identity->traits.is_fused && !campaign->config.required->model)
        return FAIL(status, STATUS_INVALID, "%s is a fused kernel; name its model with --like",
                    identity->name);
    generator_fit_target(&campaign->generator, campaign->kind, identity);
    if (generator_check(&campaign->generator, status))
        return true;
    return FAIL(status, STATUS_MISSING, "the target %s has none of these operators in these types",
                identity->name);
}

static Phrase plan_text(const Campaign *campaign) {
    Phrase text = phrase(", seed %" PRIu64, campaign->seed);
    if (campaign->shard.count > 1)
        text = phrase("%s, shard %" PRIu64 "/%" PRIu64, text.text, campaign->shard.index,
                      campaign->shard.count);
    if (campaign->jobs > 1)
        text = phrase("%s, %d jobs", text.text, campaign->jobs);
    if (campaign->devices > 1)
        text = phrase("%s on %d GPUs", text.text, campaign->devices);
    return !campaign->previous ? text
                               : phrase("%s, resuming after %" PRIu64 " cases", text.text,
                                        campaign->previous->tally.cases);
}

static bool start_campaign(Options *options, Campaign *campaign, Status *status) {
    if (!options->resume && !check_flags(options, campaign, status))
        return false;
    if (!read_known_file(options, &campaign->arena, &campaign->known, status) ||
        !campaign_open(campaign, options->resume, status))
        return false;
    if (campaign->previous)
        inherit_flags(&campaign->previous->setup, options);
    if (options->resume && !check_flags(options, campaign, status))
        return false;
    campaign->source = options->engine ? guided_source(options->engine) : random_source;
    campaign->config.required = &campaign->generator.aim->required;
    campaign->seed = options->seed;
    campaign->shard = options->shard;
    campaign->config.log = path_join(&campaign->arena, options->out, "worker.log");
    if (options->targets.count > 0) {
        campaign->kind = options->targets.items->kind;
        campaign->config.argument = options->targets.items->argument;
        if (campaign->kind->large_cases && !campaign->previous &&
            !options_have(options, "--large-cases"))
            campaign->generator.large_cases = campaign->kind->large_cases;
    }
    stop_on_signals();
    if (!campaign_start_target(campaign, status))
        return false;
    print_target_line(options, &campaign->target, plan_text(campaign).text);
    return fit_generator(campaign, status);
}

ExitCode command_fuzz(const Options *given) {
    Options options = *given;
    Display display = {text_stream(given), isatty(STDERR_FILENO)};
    Campaign campaign = {.folder = options.out,
                         .corpus = options.corpus,
                         .limits = options.limits,
                         .jobs = options.jobs,
                         .pack_size = options.pack_size,
                         .memory_limit = options.memory,
                         .config = options.target_config,
                         .on_progress = show_progress,
                         .context = &display};
    Status status;
    bool finished =
        start_campaign(&options, &campaign, &status) && campaign_run(&campaign, &status);
    if (display.last_shown > 0)
        clear_status_line(&display);
    ExitCode code =
        campaign.summary && (finished || options.json || campaign.summary->tally.cases > 0)
            ? conclude_campaign(&options, campaign.summary)
            : EXIT_CLEAN;
    if (!finished)
        code = exit_code_of_both(code, report_failure(&status));
    campaign_close(&campaign);
    return code;
}
