#include "fuzz/campaign/resume.h"

#include <glib.h>
#include <inttypes.h>
#include <string.h>

#include "fuzz/campaign/checkpoint.h"
#include "graph/ops.h"

void resume_read_flags(const CampaignSetup *setup, uint64_t *seed, Shard *shard,
                       GeneratorOptions *generator) {
    const GeneratorFlags *flags = &setup->generator;
    uint64_t shards = setup->shard.count;
    *seed = setup->seed;
    *shard = shards > 0 ? (Shard){setup->shard.index % shards, shards} : (Shard){0, 1};
    *generator = generator_defaults();
    if (flags->ops.count > 0)
        memset(generator->ops, 0, sizeof generator->ops);
    LIST_EACH (name, flags->ops)
        generator->ops[op_named(*name)] = op_named(*name) != OP_UNKNOWN;
    if (flags->dtypes.count > 0)
        generator->dtypes = 0;
    LIST_EACH (name, flags->dtypes)
        generator->dtypes |= DTYPE_BIT(dtype_named(*name));
    generator->opset = flags->opset <= NEWEST_GENERATED_OPSET ? flags->opset : 0;
    if (flags->max_nodes >= 1 && flags->max_nodes <= MOST_GENERATED_NODES)
        generator->max_nodes = flags->max_nodes;
    generator->large_cases = flags->large_cases % 1001;
}

static bool check_sameness(Campaign *campaign, Status *status) {
    const CampaignSetup *before = &campaign->previous->setup;
    if (!campaign->previous->resume)
        return FAIL(status, STATUS_INVALID, "%s: holds a merged report, not a campaign to resume",
                    campaign->folder);
    CampaignSetup now = checkpoint_setup(campaign, &campaign->arena);
    /* A worker may tell its name only with its first answer; then the flags that choose it do. */
    bool is_told_later = campaign->kind->flags & TARGET_IS_COMMAND &&
                         strcmp(now.target.flags, before->target.flags) == 0;
    if (is_told_later)
        now.target.name = before->target.name;
    if (is_told_later || campaign->target.is_built_in)
        now.target.version = before->target.version;
    if (setup_check_same(before, &now, status))
        return true;
    status_prefix(status, "%s: cannot be resumed", campaign->folder);
    return false;
}

static bool restore_findings(Campaign *campaign, Status *status) {
    Arena *arena = &campaign->arena;
    FindingEntries found;
    if (!store_read_findings(campaign->folder, campaign->previous, arena, &found, status))
        return false;
    if (found.count > MOST_FINDINGS)
        return FAIL(status, STATUS_INVALID, "%s: holds more than %d findings", campaign->folder,
                    MOST_FINDINGS);
    summary_take_findings(campaign->previous, &found, arena);
    LIST_EACH (entry, found) {
        Rank rank;
        if (!rank_read(store_finding_path(campaign->folder, entry->id, arena), entry, &rank,
                       status))
            return false;
        bool is_known = known_find(&campaign->known, entry->id, entry->bug, &entry->target) != NULL;
        state_put(campaign->state, entry, &rank, is_known)->count = entry->count;
    }
    return true;
}

static void restore_position(Campaign *campaign) {
    CampaignState *state = campaign->state;
    const Summary *previous = campaign->previous;
    const ResumePosition *position = previous->resume;
    state->seconds_before = previous->seconds;
    state->next_case = position->next_case;
    LIST_EACH (number, position->pending)
        if (state->pending_count < COUNT_OF(state->pending))
            state->pending[state->pending_count++] = *number;
    campaign->progress = previous->progress;
    LIST_DETACH(&campaign->arena, campaign->progress);
    CampaignLimits *limits = &campaign->limits;
    bool names_none = limits->cases == 0 && limits->seconds == 0 && limits->findings == 0;
    if (names_none)
        *limits = position->limits;
    /* The command that was cut off, given again, finishes the time that it had. */
    bool was_cut_off = strcmp(previous->state, "finished") != 0;
    if (names_none || (was_cut_off && limits->seconds == position->limits.seconds))
        campaign->stop_at = position->stop_at;
}

/* Case K of a seed may differ from one version to the next. */
static void note_versions(Summary *previous, Arena *arena) {
    if (strcmp(previous->opsieve, OPSIEVE_VERSION) != 0)
        LIST_PUSH(arena, previous->notes,
                  arena_format(arena,
                               "the first %" PRIu64 " cases came from opsieve %s; later ones come "
                               "from the generator of " OPSIEVE_VERSION,
                               previous->tally.cases, previous->opsieve));
}

/* Its name and its start are set once, and kept from then on. */
static void name_campaign(Campaign *campaign) {
    const Summary *previous = campaign->previous;
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *started = g_date_time_format(now, "%Y-%m-%dT%H:%M:%SZ");
    campaign->started =
        previous ? previous->started : arena_format(&campaign->arena, "%s", started);
    campaign->name =
        previous ? previous->name
                 : arena_format(&campaign->arena, "%08x%08x", g_random_int(), g_random_int());
}

bool resume_restore(Campaign *campaign, bool *has_work, Status *status) {
    CampaignState *state = campaign->state;
    const Shard *shard = &campaign->shard;
    const CampaignLimits *limits = &campaign->limits;
    state->generator = campaign->generator;
    const TargetIdentity *identity = &campaign->target.identity;
    bool can_pack =
        !campaign->generator.aim->required.model && !(campaign->kind->flags & TARGET_REWRITES);
    state->pack_size = !can_pack             ? 1
                       : campaign->pack_size ? campaign->pack_size
                                             : identity->pack_size;
    state->stride = shard->count;
    state->next_case = shard->index;
    name_campaign(campaign);
    if (campaign->previous) {
        if (!check_sameness(campaign, status) || !store_recover(campaign->folder, status) ||
            !restore_findings(campaign, status))
            return false;
        restore_position(campaign);
        note_versions(campaign->previous, &campaign->arena);
    }
    if (campaign->stop_at == 0 && limits->seconds > 0)
        campaign->stop_at = state->seconds_before + limits->seconds;
    uint64_t done = campaign->previous ? campaign->previous->tally.cases : 0;
    uint64_t share = limits->cases / shard->count + (shard->index < limits->cases % shard->count);
    *has_work = (limits->cases == 0 || done < share) &&
                (campaign->stop_at == 0 || state->seconds_before < campaign->stop_at);
    state->limits = (CampaignLimits){
        limits->cases > 0 ? share - done : 0,
        campaign->stop_at > 0 ? campaign->stop_at - state->seconds_before : 0, limits->findings};
    return true;
}
