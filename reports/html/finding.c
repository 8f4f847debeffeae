#include <inttypes.h>

#include "graph/formats/case_files.h"
#include "reports/html/html.h"
#include "reports/text/case_text.h"
#include "reports/text/result.h"

static void print_line(FILE *stream, const BugEntry *bug, bool is_open) {
    markup(stream,
           "<details class=\"finding\" id=\"%s\"%s><summary><b>%s</b><small><code "
           "class=\"%s\">%s</code>"
           " %s case%s",
           bug->name, is_open ? " open" : "", bug->title, bug->is_known ? "known" : "new",
           bug->name, count_text(bug->count).text, plural(bug->count));
    if (bug->findings.count > 1)
        markup(stream, " · %zu findings", bug->findings.count);
    fputs("</small></summary>\n", stream);
}

static void print_words(FILE *stream, const FindingEntry *entry) {
    markup(stream, "<p><b>%s:</b> %s</p>\n", *entry->property ? entry->property : entry->verdict,
           entry->message);
    if (*entry->diagnosis.explanation)
        markup(stream, "<p><b>explanation:</b> %s</p>\n", entry->diagnosis.explanation);
    if (*entry->comment)
        markup(stream, "<p><b>known:</b> %s</p>\n", entry->comment);
    if (entry->history.count > 0)
        fputs("<p>It fails only after an earlier model in the same process, which is stored with "
              "it.</p>\n",
              stream);
    LIST_EACH (frame, entry->stack)
        markup(stream, frame == entry->stack.items ? "<h3>Stack</h3><pre>%s\n" : "%s\n", *frame);
    fputs(entry->stack.count > 0 ? "</pre>\n" : "", stream);
    Repeats repeats = entry->diagnosis.repeats;
    markup(stream, "<p class=\"dim\">On %s %s", entry->target.name, entry->target.version);
    LIST_EACH (target, entry->also_on)
        markup(stream, ", and %s %s", target->name, target->version);
    markup(stream, ". First at case %s, after %s. %s again in %d of %d tries.</p>\n",
           count_text(entry->first_case).text, duration_text(entry->found_after).text,
           repeats_are_sure(repeats) ? "Failed" : "Flaky: failed", repeats.reproduced,
           repeats.attempts);
}

void html_panels(FILE *stream, const char *folder, const Case *subject, const FindingEntry *finding,
                 Arena *arena) {
    Precision precision = PRECISION_FULL;
    Capture elements;
    FILE *beside = capture_start(&elements);
    if (finding)
        precision_named(finding->target.precision, &precision);
    size_t run = finding ? html_elements(beside, folder, subject, precision, arena) : 0;
    fputs("<div class=\"panels\"><div><h3>Graph</h3>", stream);
    html_graph(stream, subject, run, arena);
    fprintf(stream, "</div>%s</div>\n", capture_end(&elements, arena));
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
    html_panels(stream, folder, &subject, entry, arena);
    Capture text;
    case_print(capture_start(&text), &subject, arena);
    return capture_end(&text, arena);
}

static void print_command(FILE *stream, const FindingEntry *entry, Arena *arena) {
    Capture command;
    finding_print_command(capture_start(&command), entry, finding_dir(entry->id).text);
    markup(stream, "<pre class=\"command\" id=\"%s\">%s</pre>\n", entry->id,
           capture_end(&command, arena));
}

static void print_others(FILE *stream, const BugEntry *bug, Arena *arena) {
    fputs(bug->findings.count > 1 ? "<h3>The same bug in other cases</h3>\n" : "", stream);
    for (size_t i = 1; i < bug->findings.count; i++) {
        const FindingEntry *entry = bug->members[i];
        fputs("<p>", stream);
        LIST_EACH (op, entry->ops)
            markup(stream, "%s%s", op == entry->ops.items ? "" : ", ", *op);
        markup(stream, ": <span class=\"dim\">%s</span></p>\n", entry->message);
        print_command(stream, entry, arena);
    }
}

void html_bug(FILE *stream, const char *folder, const BugEntry *bug, bool is_open) {
    const size_t memory_limit = (size_t)1 << 30;
    const FindingEntry *entry = bug->lead;
    Arena arena = {.limit = memory_limit};
    Phrase dir = finding_dir(entry->id);
    print_line(stream, bug, is_open);
    fputs("<div>", stream);
    print_words(stream, entry);
    const char *text = print_panels(stream, path_join(&arena, folder, dir.text), entry, &arena);
    fputs("<h3>Replay, from this page's folder</h3>", stream);
    print_command(stream, entry, &arena);
    if (text)
        markup(stream,
               "<details><summary class=\"dim\">The case as text</summary><pre>%s</pre></details>",
               text);
    print_others(stream, bug, &arena);
    fputs("</div></details>\n", stream);
    arena_free(&arena);
}
