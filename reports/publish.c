#include "reports/publish.h"

#include <inttypes.h>
#include <stdlib.h>

#include "reports/html/html.h"
#include "reports/junit.h"
#include "reports/out_folder.h"
#include "reports/stored/fields.h"
#include "reports/text/result.h"

static void add_finding(Junit *junit, const char *folder, const json_t *entry) {
    Arena arena = {0};
    Capture details;
    finding_print_entry(capture_start(&details), entry,
                        path_join(&arena, folder, finding_dir(field_text(entry, "id")).text));
    bool is_known = field_flag(entry, "known");
    junit_add(junit,
              &(JunitTest){"findings", field_text(entry, "id"),
                           is_known ? JUNIT_SKIPPED : JUNIT_FAILURE, field_text(entry, "verdict"),
                           is_known ? arena_format(&arena, "known: %s",
                                                   field_text(entry, *field_text(entry, "comment")
                                                                         ? "comment"
                                                                         : "message"))
                                    : field_text(entry, "message"),
                           capture_end(&details, &arena)});
    arena_free(&arena);
}

/* The campaign is a test of its own, so that a night with no findings is not an empty suite. */
static bool write_junit(const char *path, const char *folder, const json_t *summary,
                        Status *status) {
    Junit junit;
    junit_start(&junit);
    Tally tally = summary_tally(summary);
    Phrase totals = phrase("%" PRIu64 " cases: %s", tally.cases, tally_text(&tally).text);
    const char *trouble = summary_trouble(summary);
    junit_add(&junit,
              &(JunitTest){"campaign", "cases", trouble ? JUNIT_ERROR : JUNIT_PASSED, "campaign",
                           trouble, totals.text, field_number(summary, "seconds")});
    FIELD_EACH (entry, summary, "findings")
        add_finding(&junit, folder, entry);
    FIELD_EACH (id, summary, "fixed")
        junit_add(&junit, &(JunitTest){"findings", text_of(id), JUNIT_PASSED,
                                       .details = "fixed: its stored case passes"});
    return junit_write(&junit, phrase("opsieve fuzz %s", field_text(summary, "target")).text, path,
                       status);
}

bool publish_check_pages(const char *folder, Status *status) {
    return out_folder_check_signed(folder, "index.html", ": opsieve</title>", status) &&
           out_folder_check_signed(folder, "junit.xml", "<testsuites name=\"opsieve fuzz", status);
}

bool publish_pages(const char *folder, const json_t *summary, Status *status) {
    Arena arena = {0};
    Capture page;
    html_page(capture_start(&page), folder, summary);
    bool written = capture_write(&page, path_join(&arena, folder, "index.html"), status) &&
                   write_junit(path_join(&arena, folder, "junit.xml"), folder, summary, status);
    arena_free(&arena);
    return written;
}

bool publish_findings(const char *folder, const json_t *summary, Status *status) {
    bool written = true;
    FIELD_EACH (entry, summary, "findings") {
        Arena arena = {0};
        json_t *root = json_pack("{s:i}", "format", REPORT_FORMAT);
        json_object_update(root, entry);
        const char *path = path_join(&arena, folder, finding_dir(field_text(entry, "id")).text);
        written = written && json_write_file(path_join(&arena, path, "finding.json"), root, status);
        json_decref(root);
        arena_free(&arena);
    }
    return written;
}
