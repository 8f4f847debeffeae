#include <inttypes.h>

#include "graph/formats/case_files.h"
#include "reports/html/html.h"
#include "reports/text/case_text.h"
#include "reports/text/result.h"

static void print_line(FILE *stream, const FindingEntry *entry, bool is_open) {
    markup(stream, "<details class=\"finding\" id=\"%s\"%s><summary><code class=\"%s\">%s</code> ",
           entry->id, is_open ? " open" : "", entry->is_known ? "known" : "new", entry->id);
    const char *separator = "";
    LIST_EACH (op, entry->ops) {
        markup(stream, "%s%s", separator, *op);
        separator = ", ";
    }
    uint64_t count = entry->count;
    markup(stream, " <span class=\"count\">· %s case%s</span><small>%s</small></summary>\n",
           count_text(count).text, count == 1 ? "" : "s",
           *entry->comment ? entry->comment : entry->message);
}

static void print_words(FILE *stream, const FindingEntry *entry) {
    markup(stream, "<p><b>%s:</b> %s</p>\n", *entry->property ? entry->property : entry->verdict,
           entry->message);
    if (*entry->diagnosis.explanation)
        markup(stream, "<p><b>explanation:</b> %s</p>\n", entry->diagnosis.explanation);
    if (*entry->comment)
        markup(stream, "<p><b>known:</b> %s</p>\n", entry->comment);
    Repeats repeats = entry->diagnosis.repeats;
    markup(stream, "<p class=\"dim\">On %s %s", entry->target.name, entry->target.version);
    LIST_EACH (target, entry->also_on)
        markup(stream, ", and %s %s", target->name, target->version);
    markup(stream, ". First at case %s, after %s. %s again in %d of %d tries.</p>\n",
           count_text(entry->first_case).text, duration_text(entry->found_after).text,
           repeats_are_sure(repeats) ? "Failed" : "Flaky: failed", repeats.reproduced,
           repeats.attempts);
}

/* Returns the case as text, or NULL if it cannot be read. */
static const char *print_panels(FILE *stream, const char *folder, const FindingEntry *entry,
                                Arena *arena) {
    Status status;
    Case subject;
    if (!case_read(folder, arena, &subject, &status)) {
        markup(stream, "<p class=\"dim\">Its case cannot be shown: %s</p>\n", status.message);
        return NULL;
    }
    Precision precision = PRECISION_FULL;
    precision_named(entry->target.precision, &precision);
    Capture text;
    size_t run = html_elements(capture_start(&text), folder, &subject, precision, arena);
    fputs("<div class=\"panels\"><div><h3>Graph</h3>", stream);
    html_graph(stream, &subject, run, arena);
    fprintf(stream, "</div>%s</div>\n", capture_end(&text, arena));
    case_print(capture_start(&text), &subject, arena);
    return capture_end(&text, arena);
}

void html_finding(FILE *stream, const char *folder, const FindingEntry *entry, bool is_open) {
    const size_t memory_limit = (size_t)1 << 30;
    Arena arena = {.limit = memory_limit};
    Phrase dir = finding_dir(entry->id);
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
