/* From failures to findings. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "fuzz/campaign/campaign.h"
#include "fuzz/clock.h"
#include "fuzz/shrink/outcome.h"
#include "props/property.h"

/* The longest that one failure is shrunk for, in seconds. */
static const double shrinking_time = 20;

/* A known finding that this failure could be: the same verdict, and all of its operators. */
static Finding *find_lookalike(const Campaign *campaign, const Case *subject,
                               const Judgement *failure) {
    Finding own = finding_describe(subject, failure);
    bool has[OP_COUNT] = {[OP_IDENTITY] = true};
    for (size_t i = 0; i < own.op_count; i++)
        has[own.ops[i]] = true;
    Finding *likeliest = NULL;
    LIST_EACH (known, campaign->summary.findings) {
        bool alike = known->verdict == failure->verdict;
        for (size_t i = 0; i < known->op_count; i++)
            alike &= has[known->ops[i]];
        if (alike && (!likeliest || known->count > likeliest->count))
            likeliest = known;
    }
    return likeliest;
}

/* The folder is filled under a hidden name and then swapped in, so it is never seen half written.
 */
static bool store(const Campaign *campaign, Finding *finding, const Shrunk *shrunk,
                  Status *status) {
    Arena arena = {0};
    Phrase dir = summary_finding_dir(finding);
    const char *folder = path_join(&arena, campaign->folder, dir.text);
    const char *draft = path_join(&arena, campaign->folder, "findings/.draft");
    const char *former = path_join(&arena, campaign->folder, "findings/.former");
    bool replaces = path_exists(folder);
    bool stored = shrunk_write(shrunk, finding, &campaign->runner, campaign->summary.target, draft,
                               dir.text, status);
    if (stored && ((replaces && rename(folder, former) != 0) || rename(draft, folder) != 0))
        stored = FAIL(status, STATUS_IO, "%s: %s", folder, strerror(errno));
    stored = stored && (!replaces || folder_remove(former, status));
    arena_free(&arena);
    return stored;
}

/* Of two cases of one finding: the surer, then the one that says more, then the smaller. */
static bool is_better(const Finding *finding, const CaseSize *size, const Finding *known,
                      const CaseSize *known_size) {
    if (repeats_are_sure(finding->repeats) != repeats_are_sure(known->repeats))
        return repeats_are_sure(finding->repeats);
    if (finding->nodes == known->nodes && finding->property != known->property)
        return known->property == reference_property;
    return size_is_less(size, known_size);
}

static bool join(Campaign *campaign, Shrunk *shrunk, uint64_t number, const Finding **new_finding,
                 Status *status) {
    Finding finding = shrunk_describe(shrunk);
    finding.first_case = number;
    CaseSize size = case_size(&shrunk->subject, &shrunk->arena);
    Summary *summary = &campaign->summary;
    for (size_t i = 0; i < summary->findings.count; i++) {
        Finding *known = &summary->findings.items[i];
        if (strcmp(known->id, finding.id) != 0)
            continue;
        finding.count = ++known->count;
        finding.first_case = known->first_case;
        if (!is_better(&finding, &size, known, &campaign->sizes.items[i]))
            return true;
        *known = finding;
        campaign->sizes.items[i] = size;
        return store(campaign, known, shrunk, status);
    }
    if (!store(campaign, &finding, shrunk, status))
        return false;
    LIST_PUSH(&campaign->arena, summary->findings, finding);
    LIST_PUSH(&campaign->arena, campaign->sizes, size);
    *new_finding = &summary->findings.items[summary->findings.count - 1];
    return true;
}

bool campaign_add_failure(Campaign *campaign, const Case *subject, const Judgement *failure,
                          uint64_t number, const Finding **new_finding, Status *status) {
    *new_finding = NULL;
    double start = clock_seconds();
    /* Only shrinking tells whether a failure is new. Once it has had half the time, a common bug's
     * lookalikes are counted without it, until generation has caught up. */
    const double head_start = 2;
    bool shrinks_too_much =
        campaign->seconds_shrinking > head_start + (start - campaign->started) / 2;
    Finding *lookalike = shrinks_too_much ? find_lookalike(campaign, subject, failure) : NULL;
    if (lookalike) {
        lookalike->count++;
        return true;
    }
    Shrunk shrunk;
    shrink_case(subject, failure, &campaign->runner, start + shrinking_time, campaign->memory_limit,
                &shrunk);
    campaign->seconds_shrinking += clock_seconds() - start;
    /* A case whose shrinking was interrupted would be a second name for a known finding. */
    lookalike = stop_requested() ? find_lookalike(campaign, subject, failure) : NULL;
    if (lookalike)
        lookalike->count++;
    bool joined = lookalike || join(campaign, &shrunk, number, new_finding, status);
    arena_free(&shrunk.arena);
    return joined;
}
