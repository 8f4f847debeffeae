#include <inttypes.h>

#include "graph/formats/case_files.h"
#include "reports/html/html.h"
#include "reports/stored/fields.h"
#include "reports/text/case_text.h"
#include "reports/text/result.h"

static void print_line(FILE *stream, const json_t *entry, bool is_open) {
    markup(stream, "<details class=\"finding\" id=\"%s\"%s><summary><code class=\"%s\">%s</code> ",
           field_text(entry, "id"), is_open ? " open" : "",
           field_flag(entry, "known") ? "known" : "new", field_text(entry, "id"));
    const char *separator = "";
    FIELD_EACH (op, entry, "ops") {
        markup(stream, "%s%s", separator, text_of(op));
        separator = ", ";
    }
    uint64_t count = field_count(entry, "count");
    markup(stream, " <span class=\"count\">· %s case%s</span><small>%s</small></summary>\n",
           count_text(count).text, count == 1 ? "" : "s",
           field_text(entry, *field_text(entry, "comment") ? "comment" : "message"));
}

static void print_words(FILE *stream, const json_t *entry) {
    markup(stream, "<p><b>%s:</b> %s</p>\n",
           field_text(entry, *field_text(entry, "property") ? "property" : "verdict"),
           field_text(entry, "message"));
    if (*field_text(entry, "explanation"))
        markup(stream, "<p><b>explanation:</b> %s</p>\n", field_text(entry, "explanation"));
    if (*field_text(entry, "comment"))
        markup(stream, "<p><b>known:</b> %s</p>\n", field_text(entry, "comment"));
    Repeats repeats = finding_repeats(entry);
    markup(stream, "<p class=\"dim\">On %s %s", field_text(entry, "target"),
           field_text(entry, "version"));
    FIELD_EACH (target, entry, "also_on")
        markup(stream, ", and %s %s", field_text(target, "target"), field_text(target, "version"));
    markup(stream, ". First at case %s, after %s. %s again in %d of %d tries.</p>\n",
           count_text(field_count(entry, "first_case")).text,
           duration_text(field_number(entry, "found_after")).text,
           repeats_are_sure(repeats) ? "Failed" : "Flaky: failed", repeats.reproduced,
           repeats.attempts);
}

/* Returns the case as text, or NULL if it cannot be read. */
static const char *print_panels(FILE *stream, const char *folder, const json_t *entry,
                                Arena *arena) {
    Status status;
    Case subject;
    if (!case_read(folder, arena, &subject, &status)) {
        markup(stream, "<p class=\"dim\">Its case cannot be shown: %s</p>\n", status.message);
        return NULL;
    }
    Precision precision = PRECISION_FULL;
    precision_named(field_text(entry, "precision"), &precision);
    Capture text;
    size_t run = html_elements(capture_start(&text), folder, &subject, precision, arena);
    fputs("<div class=\"panels\"><div><h3>Graph</h3>", stream);
    html_graph(stream, &subject, run, arena);
    fprintf(stream, "</div>%s</div>\n", capture_end(&text, arena));
    case_print(capture_start(&text), &subject, arena);
    return capture_end(&text, arena);
}

void html_finding(FILE *stream, const char *folder, const json_t *entry, bool is_open) {
    const size_t memory_limit = (size_t)1 << 30;
    Arena arena = {.limit = memory_limit};
    Phrase dir = finding_dir(field_text(entry, "id"));
    print_line(stream, entry, is_open);
    fputs("<div>", stream);
    print_words(stream, entry);
    const char *text = print_panels(stream, path_join(&arena, folder, dir.text), entry, &arena);
    Capture command;
    finding_print_command(capture_start(&command), entry, dir.text);
    markup(stream, "<h3>Replay, from this page's folder</h3><pre class=\"command\">%s</pre>\n",
           capture_end(&command, &arena));
    if (text)
        markup(stream,
               "<details><summary class=\"dim\">The case as text</summary><pre>%s</pre></details>",
               text);
    fputs("</div></details>\n", stream);
    arena_free(&arena);
}
