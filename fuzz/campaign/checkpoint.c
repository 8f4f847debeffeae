#include "fuzz/campaign/checkpoint.h"

#include <string.h>

#include "graph/ops.h"
#include "reports/stored/merge.h"

/* What was done since the jobs started. The lock must be held. */
static Tally tally_of_jobs(const CampaignState *state) {
    Tally tally = {0};
    for (int job = 0; job < state->job_count; job++)
        tally_merge(&tally, &state->jobs[job].tally);
    return tally;
}

static double seconds_so_far(const CampaignState *state) {
    return state->seconds_before + (state->started > 0 ? state_seconds(state) : 0);
}

CampaignProgress checkpoint_progress(const Campaign *campaign) {
    CampaignState *state = campaign->state;
    state_lock(state);
    CampaignProgress progress = {seconds_so_far(state), tally_of_jobs(state), state->finding_count};
    state_unlock(state);
    if (campaign->previous)
        tally_merge(&progress.tally, &campaign->previous->tally);
    return progress;
}

static GeneratorFlags generator_flags(const GeneratorOptions *options, Arena *arena) {
    GeneratorOptions defaults = generator_defaults();
    const AimFlags *aim = &options->aim->flags;
    GeneratorFlags flags = {.opset = options->opset,
                            .max_nodes = options->max_nodes,
                            .large_cases = options->large_cases,
                            .like = aim->like ? aim->like : "",
                            .requirements = aim->requirements,
                            .ranges = aim->ranges};
    bool names_ops = memcmp(options->ops, defaults.ops, sizeof defaults.ops) != 0;
    for (OpKind op = OP_FIRST; names_ops && op < OP_COUNT; op++)
        if (options->ops[op])
            LIST_PUSH(arena, flags.ops, op_schema(op)->name);
    for (DType dtype = 0; options->dtypes != defaults.dtypes && dtype < DTYPE_LIMIT; dtype++)
        if (dtype_in(dtype, options->dtypes))
            LIST_PUSH(arena, flags.dtypes, dtype_name(dtype));
    return flags;
}

CampaignSetup checkpoint_setup(const Campaign *campaign, Arena *arena) {
    return (CampaignSetup){target_label(&campaign->target, arena), campaign->source.name,
                           campaign->seed, campaign->shard,
                           generator_flags(&campaign->generator, arena)};
}

/* Where to go on from. The lock must be held. */
static const ResumePosition *position_of(const Campaign *campaign, Arena *arena) {
    const CampaignState *state = campaign->state;
    ResumePosition position = {state->next_case, .limits = campaign->limits,
                               .stop_at = campaign->stop_at};
    for (size_t i = 0; i < state->pending_count; i++)
        LIST_PUSH(arena, position.pending, state->pending[i]);
    for (const JobSlot *slot = state->jobs; slot < state->jobs + state->job_count; slot++) {
        if (slot->is_busy)
            LIST_PUSH(arena, position.pending, slot->number);
        for (size_t i = 0; i < slot->reserved; i++)
            LIST_PUSH(arena, position.pending, slot->next_reserved + i * state->stride);
    }
    return arena_copy(arena, &position, sizeof position);
}

/* Reads again the findings whose folders have changed. The lock must be held. */
static bool refresh_entries(Campaign *campaign, Status *status) {
    CampaignState *state = campaign->state;
    Arena *arena = &campaign->arena;
    for (size_t i = 0; i < state->finding_count; i++) {
        FindingSlot *finding = &state->findings[i];
        if (finding->is_changed) {
            FindingEntry stored;
            if (!entry_read(store_finding_path(campaign->folder, finding->id, arena), arena,
                            &stored, status))
                return false;
            if (i < campaign->entries.count)
                campaign->entries.items[i] = stored;
            else
                LIST_PUSH(arena, campaign->entries, stored);
            finding->is_changed = false;
        }
        FindingEntry *entry = &campaign->entries.items[i];
        entry->count = finding->count;
        entry->first_case = finding->first_case;
        entry->found_after = finding->found_after;
    }
    return true;
}

/* All that must be of one moment. */
static bool add_counts(Campaign *campaign, Summary *summary, Arena *arena, Status *status) {
    CampaignState *state = campaign->state;
    state_lock(state);
    campaign->target.identity = state->identity;
    summary->seconds = seconds_so_far(state);
    summary->tally = tally_of_jobs(state);
    summary->cases_steered_from = state->steered;
    for (const CaseError *error = state->errors; error < state->errors + state->error_count;
         error++)
        LIST_PUSH(arena, summary->errors, ((ReportedError){&error->number, error->message}));
    if (state->failure.code != STATUS_OK)
        summary->failure = state->failure.message;
    summary->resume = position_of(campaign, arena);
    bool added = refresh_entries(campaign, status);
    state_unlock(state);
    return added;
}

/* An operator that was asked for and never ran has an empty row. */
static void add_operators(const Campaign *campaign, Summary *summary, Arena *arena) {
    const CampaignState *state = campaign->state;
    for (OpKind op = OP_FIRST; op < OP_COUNT; op++) {
        OperatorRow row = {op_schema(op)->name};
        for (DType dtype = 0; dtype < DTYPE_LIMIT; dtype++) {
            uint64_t count = 0;
            for (int job = 0; job < state->job_count; job++)
                count += state->jobs[job].operators.nodes[op][dtype];
            if (count > 0)
                operator_row_add(&row, (NodeCount){dtype_name(dtype), count}, arena);
        }
        if (row.dtypes.count > 0 || campaign->generator.ops[op])
            LIST_PUSH(arena, summary->operators, row);
    }
}

static void add_kernels(const KernelCoverage *coverage, Summary *summary, Arena *arena) {
    NeverReached *missing = &summary->never_reached;
    CoverageItem item;
    for (size_t index = 0; kernel_coverage_read(coverage, index, &item); index++) {
        if (item.line == STAND_IN_LINE)
            LIST_PUSH(arena, summary->stand_ins, arena_format(arena, "%s", item.name));
        if (item.line > 0 && item.count > 0)
            continue;
        char *name = item.line > 0 ? arena_format(arena, "%s:%u", item.name, item.line)
                                   : arena_format(arena, "%s", item.name);
        text_clean(name);
        if (item.count > 0)
            LIST_PUSH(arena, summary->kernels, ((KernelRow){name, item.count}));
        else
            LIST_PUSH(arena, *(item.line > 0 ? &missing->lines : &missing->kernels), name);
    }
    LIST_SORT(summary->kernels, compare_names);
    LIST_SORT(summary->stand_ins, compare_names);
    LIST_SORT(missing->kernels, compare_names);
    LIST_SORT(missing->lines, compare_names);
}

static void add_coverage(const Campaign *campaign, Summary *summary, Arena *arena) {
    const CampaignState *state = campaign->state;
    Unsupported *unsupported = ARENA_NEW(arena, Unsupported, 1);
    for (int job = 0; job < state->job_count; job++) {
        unsupported_merge(unsupported, &state->jobs[job].unsupported);
        time_spent_add(&summary->spent, &state->jobs[job].spent);
    }
    summary->unsupported = unsupported_report(unsupported, arena);
    summary->never_reached = coverage_gaps(state->coverage, &campaign->generator, arena);
    add_operators(campaign, summary, arena);
    if (campaign->kernel_coverage)
        add_kernels(campaign->kernel_coverage, summary, arena);
}

bool checkpoint_write(Campaign *campaign, const char *outcome, Status *status) {
    Arena arena = {0};
    Summary summary = summary_new(&arena);
    if (!add_counts(campaign, &summary, &arena, status)) {
        arena_free(&arena);
        return false;
    }
    summary.setup = checkpoint_setup(campaign, &arena);
    summary.jobs = campaign->jobs;
    summary.name = campaign->name;
    summary.started = campaign->started;
    summary.state = outcome;
    summary.findings = campaign->entries;
    LIST_DETACH(&arena, summary.findings);
    known_apply(&campaign->known, &summary, &arena);
    add_coverage(campaign, &summary, &arena);
    if (campaign->previous) {
        summary_add_counts(&summary, campaign->previous, &arena);
        summary.notes = campaign->previous->notes;
    }
    progress_add(&campaign->progress, (ProgressPoint){summary.seconds, summary.tally.cases},
                 &campaign->arena);
    summary.progress = campaign->progress;
    LIST_DETACH(&arena, summary.progress);
    campaign->summary = arena_copy(&arena, &summary, sizeof summary);
    arena_free(&campaign->summary_arena);
    campaign->summary_arena = arena;
    return summary_write(campaign->folder, &summary, status);
}
