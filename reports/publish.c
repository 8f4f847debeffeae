#include "reports/publish.h"

#include <inttypes.h>
#include <stdlib.h>

#include "reports/html/html.h"
#include "reports/junit.h"
#include "reports/out_folder.h"
#include "reports/text/result.h"

static void add_bug(Junit *junit, const char *folder, const BugEntry *bug) {
    Arena arena = {0};
    Capture details;
    bug_print(capture_start(&details), bug, folder);
    const FindingEntry *lead = bug->lead;
    junit_add(junit, &(JunitTest){
                         "findings", bug->name, bug->is_known ? JUNIT_SKIPPED : JUNIT_FAILURE,
                         lead->verdict,
                         bug->is_known  ? arena_format(&arena, "known: %s",
                                                      *lead->comment ? lead->comment : bug->title)
                         : *lead->title ? arena_format(&arena, "%s; %s", bug->title, lead->message)
                                        : bug->title,
                         capture_end(&details, &arena)});
    arena_free(&arena);
}

/* The campaign is a test of its own, so that a night with no findings is not an empty suite. */
static bool write_junit(const char *path, const char *folder, const Summary *summary,
                        Status *status) {
    Junit junit;
    junit_start(&junit);
    Tally tally = summary->tally;
    Phrase totals = phrase("%" PRIu64 " cases: %s", tally.cases, tally_text(&tally).text);
    const char *trouble = summary_trouble(summary);
    junit_add(&junit, &(JunitTest){"campaign", "cases", trouble ? JUNIT_ERROR : JUNIT_PASSED,
                                   "campaign", trouble, totals.text, summary->seconds});
    LIST_EACH (bug, summary->bugs)
        add_bug(&junit, folder, bug);
    LIST_EACH (id, summary->fixed)
        junit_add(&junit, &(JunitTest){"findings", *id, JUNIT_PASSED,
                                       .details = "fixed: its stored case passes"});
    return junit_write(&junit, phrase("opsieve fuzz %s", summary->setup.target.name).text, path,
                       status);
}

bool publish_check_pages(const char *folder, Status *status) {
    return out_folder_check_signed(folder, "index.html", ": opsieve</title>", status) &&
           out_folder_check_signed(folder, "junit.xml", "<testsuites name=\"opsieve fuzz", status);
}

bool publish_pages(const char *folder, const Summary *summary, Status *status) {
    Arena arena = {0};
    Capture page;
    html_page(capture_start(&page), folder, summary);
    bool written = capture_write(&page, path_join(&arena, folder, "index.html"), status) &&
                   write_junit(path_join(&arena, folder, "junit.xml"), folder, summary, status);
    arena_free(&arena);
    return written;
}

bool publish_findings(const char *folder, const Summary *summary, Status *status) {
    bool written = true;
    LIST_EACH (entry, summary->findings) {
        Arena arena = {0};
        written = written && entry_write(path_join(&arena, folder, finding_dir(entry->id).text),
                                         entry, status);
        arena_free(&arena);
    }
    return written;
}
