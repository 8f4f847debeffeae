#include "reports/junit.h"

#include <inttypes.h>
#include <string.h>

void junit_start(Junit *junit) {
    *junit = (Junit){0};
    capture_start(&junit->tests);
}

static const char *or_empty(const char *text) {
    return text ? text : "";
}

void junit_add(Junit *junit, const JunitTest *test) {
    FILE *stream = junit->tests.stream;
    junit->counts[test->outcome]++;
    junit->seconds += test->seconds;
    markup(stream, "<testcase classname=\"%s\" name=\"%s\" time=\"%.3f\">", test->group, test->name,
           test->seconds);
    const char *tag = test->outcome == JUNIT_FAILURE ? "failure" : "error";
    if (test->outcome == JUNIT_SKIPPED)
        markup(stream, "<skipped message=\"%s\"/>", or_empty(test->message));
    if (test->outcome == JUNIT_FAILURE || test->outcome == JUNIT_ERROR)
        markup(stream, "<%s type=\"%s\" message=\"%s\">%s</%s>", tag, or_empty(test->type),
               or_empty(test->message), or_empty(test->details), tag);
    else
        markup(stream, "<system-out>%s</system-out>", or_empty(test->details));
    fputs("</testcase>\n", stream);
}

static bool write_suite(const Junit *junit, const char *name, const char *tests, const char *path,
                        Status *status) {
    const uint64_t *counts = junit->counts;
    uint64_t total = 0;
    for (JunitOutcome outcome = 0; outcome < JUNIT_OUTCOMES; outcome++)
        total += counts[outcome];
    Capture file;
    FILE *stream = capture_start(&file);
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n", stream);
    for (int depth = 0; depth < 2; depth++)
        markup(stream,
               "<testsuite%s name=\"%s\" tests=\"%" PRIu64 "\" failures=\"%" PRIu64
               "\" errors=\"%" PRIu64 "\" skipped=\"%" PRIu64 "\" time=\"%.3f\">\n",
               depth == 0 ? "s" : "", name, total, counts[JUNIT_FAILURE], counts[JUNIT_ERROR],
               counts[JUNIT_SKIPPED], junit->seconds);
    fprintf(stream, "%s</testsuite>\n</testsuites>\n", tests);
    return capture_write(&file, path, status);
}

bool junit_write(Junit *junit, const char *name, const char *path, Status *status) {
    Arena arena = {0};
    const char *tests = capture_end(&junit->tests, &arena);
    bool written = !path || (folder_make(path_folder(path, &arena), status) &&
                             write_suite(junit, name, tests, path, status));
    arena_free(&arena);
    return written;
}
