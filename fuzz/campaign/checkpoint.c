#include "fuzz/campaign/checkpoint.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <time.h>

#include "base/clock.h"
#include "graph/ops.h"
#include "reports/stored/fields.h"
#include "reports/stored/merge.h"

/* What was done since the jobs started. The lock must be held. */
static Tally tally_of_jobs(const Board *board) {
    Tally tally = {0};
    for (int job = 0; job < board->job_count; job++)
        tally_merge(&tally, &board->jobs[job].tally);
    return tally;
}

static double seconds_so_far(const Board *board) {
    return board->seconds_before + (board->started > 0 ? board_seconds(board) : 0);
}

CampaignProgress checkpoint_progress(const Campaign *campaign) {
    Board *board = campaign->board;
    board_lock(board);
    CampaignProgress progress = {seconds_so_far(board), tally_of_jobs(board), board->defect_count};
    board_unlock(board);
    Tally before = summary_tally(campaign->previous);
    tally_merge(&progress.tally, &before);
    return progress;
}

/* Operators and types are left out where they are the default, which grows with each version. */
static json_t *generator_json(const GeneratorOptions *options) {
    GeneratorOptions defaults = generator_defaults();
    json_t *ops =
        memcmp(options->ops, defaults.ops, sizeof defaults.ops) == 0 ? NULL : json_array();
    for (OpKind op = OP_FIRST; ops && op < OP_COUNT; op++)
        if (options->ops[op])
            json_array_append_new(ops, json_string(op_schema(op)->name));
    json_t *dtypes = options->dtypes == defaults.dtypes ? NULL : json_array();
    for (DType dtype = 0; dtypes && dtype < DTYPE_LIMIT; dtype++)
        if (dtype_in(dtype, options->dtypes))
            json_array_append_new(dtypes, json_string(dtype_name(dtype)));
    return json_pack("{s:o?, s:o?, s:o?, s:i, s:i}", "ops", ops, "dtypes", dtypes, "opset",
                     options->opset ? json_integer(options->opset) : NULL, "max_nodes",
                     options->max_nodes, "large_cases", options->large_cases);
}

void checkpoint_read_flags(const json_t *summary, uint64_t *seed, Shard *shard,
                           GeneratorOptions *generator) {
    const json_t *stored_shard = json_object_get(summary, "shard");
    const json_t *stored = json_object_get(summary, "generator");
    *seed = field_count(summary, "seed");
    uint64_t count = field_count(stored_shard, "count");
    *shard = count > 0 ? (Shard){field_count(stored_shard, "index") % count, count} : (Shard){0, 1};
    *generator = generator_defaults();
    if (field_size(stored, "ops") > 0)
        memset(generator->ops, 0, sizeof generator->ops);
    FIELD_EACH (name, stored, "ops")
        generator->ops[op_named(text_of(name))] = op_named(text_of(name)) != OP_UNKNOWN;
    if (field_size(stored, "dtypes") > 0)
        generator->dtypes = 0;
    FIELD_EACH (name, stored, "dtypes")
        generator->dtypes |= DTYPE_BIT(dtype_named(text_of(name)));
    uint64_t opset = field_count(stored, "opset");
    uint64_t max_nodes = field_count(stored, "max_nodes");
    generator->opset = opset <= NEWEST_GENERATED_OPSET ? (int)opset : 0;
    if (max_nodes >= 1 && max_nodes <= MOST_GENERATED_NODES)
        generator->max_nodes = (int)max_nodes;
    generator->large_cases = (int)(field_count(stored, "large_cases") % 1001);
}

/* Says which campaign this is. Its name and its start are set once, and kept from then on. */
static json_t *describe(const Campaign *campaign) {
    const json_t *earlier = campaign->summary ? campaign->summary : campaign->previous;
    json_t *root = summary_new();
    json_add_target(root, &campaign->target);
    json_object_set_new(root, "engine", json_string(campaign->source.name));
    field_set_count(root, "seed", campaign->seed);
    json_object_set_new(root, "shard",
                        json_pack("{s:I, s:I}", "index", (json_int_t)campaign->shard.index, "count",
                                  (json_int_t)campaign->shard.count));
    json_object_set_new(root, "generator", generator_json(&campaign->generator));
    field_set_count(root, "jobs", (uint64_t)campaign->jobs);
    time_t now = time(NULL);
    Phrase started;
    strftime(started.text, sizeof started.text, "%Y-%m-%dT%H:%M:%SZ",
             gmtime_r(&now, &(struct tm){0}));
    uint64_t name;
    if (getrandom(&name, sizeof name, 0) != sizeof name)
        name = (uint64_t)(clock_seconds() * 1e9);
    json_object_set_new(root, "campaign",
                        earlier ? json_string(field_text(earlier, "campaign"))
                                : json_sprintf("%016" PRIx64, name));
    json_object_set_new(root, "started",
                        json_string(earlier ? field_text(earlier, "started") : started.text));
    return root;
}

/* Where to go on from. The lock must be held. */
static json_t *position_json(const Campaign *campaign) {
    const Board *board = campaign->board;
    json_t *pending = json_array();
    for (size_t i = 0; i < board->pending_count; i++)
        json_array_append_new(pending, json_integer((json_int_t)board->pending[i]));
    for (const JobSlot *slot = board->jobs; slot < board->jobs + board->job_count; slot++)
        if (slot->is_busy)
            json_array_append_new(pending, json_integer((json_int_t)slot->number));
    const CampaignLimits *limits = &campaign->limits;
    return json_pack("{s:I, s:o, s:I, s:I, s:f, s:f}", "next_case", (json_int_t)board->next_case,
                     "pending", pending, "most_cases", (json_int_t)limits->cases, "most_findings",
                     (json_int_t)limits->findings, "time", limits->seconds, "stop_at",
                     campaign->stop_at);
}

/* Reads again the findings whose folders have changed. The lock must be held. */
static bool refresh_entries(Campaign *campaign, Status *status) {
    Board *board = campaign->board;
    for (size_t i = 0; i < board->defect_count; i++) {
        Defect *defect = &board->defects[i];
        if (defect->is_changed) {
            Arena arena = {0};
            json_t *stored =
                finding_read(store_finding_path(campaign->folder, defect->id, &arena), status);
            arena_free(&arena);
            if (!stored)
                return false;
            json_object_del(stored, "format");
            if (i < json_array_size(campaign->entries))
                json_array_set_new(campaign->entries, i, stored);
            else
                json_array_append_new(campaign->entries, stored);
            defect->is_changed = false;
        }
        json_t *entry = json_array_get(campaign->entries, i);
        field_set_count(entry, "count", defect->count);
        field_set_count(entry, "first_case", defect->first_case);
        field_set_seconds(entry, "found_after", defect->found_after);
    }
    return true;
}

/* All that must be of one moment. */
static bool add_counts(Campaign *campaign, json_t *root, Status *status) {
    Board *board = campaign->board;
    board_lock(board);
    Tally tally = tally_of_jobs(board);
    field_set_seconds(root, "seconds", seconds_so_far(board));
    summary_set_tally(root, &tally);
    field_set_count(root, "cases_steered_from", board->steered);
    json_t *errors = json_array();
    for (const CaseError *error = board->errors; error < board->errors + board->error_count;
         error++)
        json_array_append_new(errors, json_pack("{s:I, s:o}", "case", (json_int_t)error->number,
                                                "message", json_text(error->message)));
    if (board->failure.code != STATUS_OK)
        json_object_set_new(root, "failure", json_text(board->failure.message));
    json_object_set_new(root, "errors", errors);
    json_object_set_new(root, "resume", position_json(campaign));
    bool added = refresh_entries(campaign, status);
    board_unlock(board);
    return added;
}

static void add_coverage(const Campaign *campaign, json_t *root) {
    const Board *board = campaign->board;
    Arena arena = {0};
    Lacks *lacks = ARENA_NEW(&arena, Lacks, 1);
    json_t *operators = json_object();
    for (const JobSlot *slot = board->jobs; slot < board->jobs + board->job_count; slot++) {
        lacks_merge(lacks, &slot->lacks);
        operator_counts_put(&slot->operators, operators);
    }
    json_object_set_new(root, "operators", operators);
    json_object_set_new(root, "lacks", lacks_json(lacks));
    json_object_set_new(root, "never_reached",
                        coverage_json(&board->coverage, &campaign->generator));
    for (OpKind op = OP_FIRST; op < OP_COUNT; op++)
        if (campaign->generator.ops[op] && !json_object_get(operators, op_schema(op)->name))
            json_object_set_new(operators, op_schema(op)->name, json_object());
    arena_free(&arena);
}

/* Case K of a seed may differ from one version to the next. */
static void note_versions(const json_t *previous, json_t *root) {
    json_t *notes = json_array();
    json_array_extend(notes, json_object_get(previous, "notes"));
    if (strcmp(field_text(previous, "opsieve"), OPSIEVE_VERSION) != 0)
        json_array_append_new(
            notes, json_sprintf("the first %" PRIu64 " cases came from opsieve %s; later ones come "
                                "from the generator of " OPSIEVE_VERSION,
                                field_count(previous, "cases"), field_text(previous, "opsieve")));
    json_object_set_new(root, "notes", notes);
}

bool checkpoint_write(Campaign *campaign, const char *state, Status *status) {
    Board *board = campaign->board;
    board_lock(board);
    campaign->target.identity = board->identity;
    board_unlock(board);
    json_t *root = describe(campaign);
    json_object_set_new(root, "state", json_string(state));
    if (!add_counts(campaign, root, status)) {
        json_decref(root);
        return false;
    }
    json_object_set_new(root, "findings", json_copy(campaign->entries));
    known_apply(&campaign->known, root);
    add_coverage(campaign, root);
    if (campaign->previous) {
        summary_add_counts(root, campaign->previous);
        note_versions(campaign->previous, root);
    }
    progress_add(campaign->progress, field_number(root, "seconds"), field_count(root, "cases"));
    json_object_set(root, "progress", campaign->progress);
    json_decref(campaign->summary);
    campaign->summary = root;
    return summary_write(campaign->folder, root, status);
}

/* The device may differ: a requeued task often lands on another machine. */
static bool check_sameness(const Campaign *campaign, Status *status) {
    static const char *const keys[] = {"target", "version", "settings", "inject",
                                       "engine", "seed",    "shard",    "generator"};
    if (!json_object_get(campaign->previous, "resume"))
        return FAIL(status, STATUS_INVALID, "%s: holds a merged report, not a campaign to resume",
                    campaign->folder);
    json_t *own = describe(campaign);
    /* A worker may tell its name only with its first answer; the flags that choose it must do then.
     */
    bool is_told_later = campaign->kind->flags & TARGET_IS_COMMAND &&
                         strcmp(field_text(own, "target_flags"),
                                field_text(campaign->previous, "target_flags")) == 0;
    bool is_same = true;
    for (size_t i = 0; is_same && i < COUNT_OF(keys); i++) {
        const json_t *before = json_object_get(campaign->previous, keys[i]);
        const json_t *now = json_object_get(own, keys[i]);
        if (json_equal(before, now) ||
            (campaign->kind->flags & TARGET_IS_DEFAULT && strcmp(keys[i], "version") == 0) ||
            (is_told_later && (strcmp(keys[i], "target") == 0 || strcmp(keys[i], "version") == 0)))
            continue;
        is_same = FAIL(status, STATUS_INVALID,
                       "%s: cannot be resumed: its \"%s\" was %s and is now %s; use the same "
                       "flags, or name another folder",
                       campaign->folder, keys[i], value_text(before).text, value_text(now).text);
    }
    json_decref(own);
    return is_same;
}

static bool restore_findings(Campaign *campaign, Status *status) {
    json_t *entries = store_read_findings(campaign->folder, campaign->previous, status);
    bool restored =
        entries != NULL && (json_array_size(entries) <= MOST_DEFECTS ||
                            FAIL(status, STATUS_INVALID, "%s: holds more than %d findings",
                                 campaign->folder, MOST_DEFECTS));
    for (size_t i = 0; restored && i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        const char *id = field_text(entry, "id");
        Rank rank;
        restored = rank_read(store_finding_path(campaign->folder, id, &campaign->arena), entry,
                             &rank, status);
        board_put(campaign->board, entry, &rank, known_find(&campaign->known, id, entry) != NULL)
            ->count = field_count(entry, "count");
    }
    json_decref(entries);
    return restored;
}

static void restore_position(Campaign *campaign) {
    Board *board = campaign->board;
    const json_t *position = json_object_get(campaign->previous, "resume");
    board->seconds_before = field_number(campaign->previous, "seconds");
    board->next_case = field_count(position, "next_case");
    FIELD_EACH (number, position, "pending")
        if (board->pending_count < COUNT_OF(board->pending))
            board->pending[board->pending_count++] = (uint64_t)json_integer_value(number);
    json_array_extend(campaign->progress, json_object_get(campaign->previous, "progress"));
    CampaignLimits *limits = &campaign->limits;
    CampaignLimits before = {field_count(position, "most_cases"), field_number(position, "time"),
                             field_count(position, "most_findings")};
    bool names_none = limits->cases == 0 && limits->seconds == 0 && limits->findings == 0;
    if (names_none)
        *limits = before;
    /* The command that was cut off, given again, finishes the time that it had. */
    bool was_cut_off = strcmp(field_text(campaign->previous, "state"), "finished") != 0;
    if (names_none || (was_cut_off && limits->seconds == before.seconds))
        campaign->stop_at = field_number(position, "stop_at");
}

bool checkpoint_restore(Campaign *campaign, bool *has_work, Status *status) {
    Board *board = campaign->board;
    const Shard *shard = &campaign->shard;
    const CampaignLimits *limits = &campaign->limits;
    campaign->entries = json_array();
    campaign->progress = json_array();
    board->generator = campaign->generator;
    board->stride = shard->count;
    board->next_case = shard->index;
    if (campaign->previous) {
        if (!check_sameness(campaign, status) || !store_recover(campaign->folder, status) ||
            !restore_findings(campaign, status))
            return false;
        restore_position(campaign);
    }
    if (campaign->stop_at == 0 && limits->seconds > 0)
        campaign->stop_at = board->seconds_before + limits->seconds;
    uint64_t done = field_count(campaign->previous, "cases");
    uint64_t share = limits->cases / shard->count + (shard->index < limits->cases % shard->count);
    *has_work = (limits->cases == 0 || done < share) &&
                (campaign->stop_at == 0 || board->seconds_before < campaign->stop_at);
    board->limits = (CampaignLimits){
        limits->cases > 0 ? share - done : 0,
        campaign->stop_at > 0 ? campaign->stop_at - board->seconds_before : 0, limits->findings};
    return true;
}
