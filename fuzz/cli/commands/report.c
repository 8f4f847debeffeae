/* `opsieve report`. */

#include "fuzz/campaign/folder/accept.h"
#include "fuzz/campaign/folder/merge.h"
#include "fuzz/cli/conclusion.h"
#include "reports/stored/bugs.h"

/* The report is made again, so that it shows the new bugs as known. */
static bool accept_new_bugs(const Options *options, const KnownList *known, Arena *arena,
                            Summary *summary, Status *status) {
    Accepted accepted;
    KnownList updated = {0};
    if (!accept_bugs(options->accept, known, options->out, summary, arena, &accepted, status) ||
        !read_known_file(options, arena, &updated, status))
        return false;
    print_clean_line(text_stream(options), "%s: added %zu bug%s%s%s; marked %zu as fixed",
                     options->accept, accepted.added, plural(accepted.added),
                     accepted.added > 0 ? ", with cases in " : "",
                     accepted.added > 0 ? accepted.cases : "", accepted.marked);
    const char *out = options->out;
    return campaigns_merge(&(Strings){&out, 1}, out, &updated, arena, summary, status);
}

ExitCode command_report(const Options *options) {
    Arena arena = {0};
    Status status;
    KnownList known = {0};
    Strings folders = {0};
    bool done = read_known_file(options, &arena, &known, &status);
    LIST_EACH (path, options->arguments)
        done = done && campaigns_find(*path, &arena, &folders, &status);
    Summary summary;
    done = done && campaigns_merge(&folders, options->out, &known, &arena, &summary, &status) &&
           (!options->accept || accept_new_bugs(options, &known, &arena, &summary, &status));
    ExitCode code = done ? conclude_campaign(options, &summary) : report_failure(&status);
    arena_free(&arena);
    return code;
}
