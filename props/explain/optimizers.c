/* Which of a target's optimizers a failure needs. */
#include <glib.h>
#include <string.h>

#include "props/explain/explain.h"

bool failure_lasts(const Case *subject, const Judgement *failure, const Runner *runner,
                   size_t memory_limit) {
    Arena arena = {.limit = memory_limit};
    Judgement now;
    judge_plainly(subject, runner, &arena, &now);
    arena_free(&arena);
    return (now.property && failure->property) ||
           (now.verdict == failure->verdict && strcmp(now.site, failure->site) == 0);
}

typedef struct {
    const Case *subject;
    const Judgement *failure;
    Runner runner;
    Arena arena;
} Search;

/* `ran` gets the optimizers that changed the model, if it is not NULL. */
static bool lasts_without(Search *search, const char *names, Strings *ran) {
    BuildOptions *options = &search->runner.options;
    options->lists_optimizers = ran != NULL;
    g_strlcpy(options->without, names, sizeof options->without);
    bool lasts =
        failure_lasts(search->subject, search->failure, &search->runner, search->arena.limit);
    char *rest = ran ? arena_format(&search->arena, "%s", search->runner.traits->optimizers) : NULL;
    for (char *name; (name = strsep(&rest, " ")) && *name;)
        LIST_PUSH(&search->arena, *ran, name);
    return lasts;
}

/* Two may have the same mistake, and the second runs only once the first is off. */
static Phrase find_pair(Search *search, const Strings *usual) {
    for (size_t i = usual->count; i-- > 0;) {
        Strings ran = {0};
        lasts_without(search, usual->items[i], &ran);
        LIST_EACH (heir, ran) {
            Phrase both = phrase("%s,%s", usual->items[i], *heir);
            if (!strings_contain(usual, *heir) && !lasts_without(search, both.text, NULL))
                return both;
        }
    }
    return (Phrase){""};
}

Phrase find_optimizer(const Case *subject, const Judgement *failure, const Runner *runner,
                      size_t memory_limit) {
    Search search = {subject, failure, *runner, {.limit = memory_limit}};
    Strings usual = {0};
    lasts_without(&search, "", &usual);
    size_t left = usual.count;
    while (left > 0 && lasts_without(&search, usual.items[left - 1], NULL))
        left--;
    Phrase found = left > 0 ? phrase("%s", usual.items[left - 1]) : find_pair(&search, &usual);
    arena_free(&search.arena);
    return found;
}
