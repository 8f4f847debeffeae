#include "fuzz/targets/exec/command.h"

#include <errno.h>
#include <glib.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/json.h"
#include "fuzz/resources.h"
#include "fuzz/targets/refusal.h"
#include "fuzz/targets/settings.h"
#include "graph/formats/case_files.h"

static void copy_field(char *field, size_t size, const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    if (text)
        snprintf(field, size, "%s", text);
    text_clean(field);
}

static void declare_ops(TargetIdentity *identity, json_t *ops) {
    const char *name;
    const json_t *dtypes;
    json_object_foreach (ops, name, dtypes)
        for (size_t i = 0; i < json_array_size(dtypes); i++)
            if (json_is_string(json_array_get(dtypes, i)))
                target_declare_op(
                    identity, name,
                    DTYPE_BIT(dtype_named(json_string_value(json_array_get(dtypes, i)))));
}

static bool read_ready(Command *command, const char *text, Status *status) {
    TargetIdentity *identity = command->identity;
    json_t *object = json_parse((Bytes){(uint8_t *)text, strlen(text)}, status);
    if (!object) {
        status->code = STATUS_MISSING;
        return FAIL_IN(status, "the worker's `ready` line");
    }
    copy_field(identity->name, sizeof identity->name, object, "name");
    copy_field(identity->version, sizeof identity->version, object, "version");
    copy_field(identity->device, sizeof identity->device, object, "device");
    declare_ops(identity, json_object_get(object, "ops"));
    identity->traits.optimizes = json_is_true(json_object_get(object, "optimizes"));
    const char *precision = json_string_value(json_object_get(object, "precision"));
    bool read =
        !precision || precision_named(precision, &identity->traits.precision) ||
        FAIL(status, STATUS_MISSING,
             "the worker declares the precision %s, which is none of fp32, tf32, fp16 and bf16",
             precision);
    json_decref(object);
    return read;
}

/* What follows a line's first word, if that is `word`; else NULL. */
static const char *after_word(const char *line, const char *word) {
    size_t length = strlen(word);
    return strncmp(line, word, length) == 0 && (!line[length] || line[length] == ' ')
               ? line + length + strspn(line + length, " ")
               : NULL;
}

/* One that ends before it has read a case never started, and no case is to blame. */
static bool report_death(Command *command, bool was_sent_a_case, Status *status) {
    const double time_to_die = 0.2;
    Child *child = &command->child;
    bool never_started =
        !command->has_answered && (!was_sent_a_case || child_has_unread_input(child));
    child_end(child, time_to_die);
    Phrase cause = process_outcome_text(child->outcome);
    status_set(status, never_started ? STATUS_MISSING : STATUS_CRASH, "the worker %s%s%s%s",
               cause.text, never_started ? " before it read a case" : "",
               *child->tail ? "; its log ends: " : "", child->tail);
    snprintf(status->site, sizeof status->site, "%d", child->outcome);
    return false;
}

/* What a terminal would show last: a progress bar goes back to the line's start, and has colours.
 */
static char *visible_text(const char *line, Arena *arena) {
    char *text = g_strchomp(arena_format(arena, "%s", line));
    text = strrchr(text, '\r') ? strrchr(text, '\r') + 1 : text;
    char *kept = text;
    for (const char *next = text; *next;) {
        size_t length = g_str_has_prefix(next, "\033[") ? 2 + strspn(next + 2, "0123456789;?") : 0;
        if (length == 0)
            *kept++ = *next;
        next += length + (next[length] != '\0');
    }
    *kept = '\0';
    return g_strchomp(text);
}

/* Such as `OK`, or a progress bar with no newline before `ok`, once the last output is written. */
static bool may_mean_ok(const Command *command, const char *line, Arena *arena) {
    if (!command->subject || !name_matches(line, "*[oO][kK]?([.!])"))
        return false;
    Phrase last = phrase("test_data_set_%zu/output_%zu.pb", case_run_count(command->subject) - 1,
                         command->subject->model.graph.outputs.count - 1);
    return path_exists(path_join(arena, command->folder, last.text));
}

/* Returns false if the line is no answer. */
static bool take_answer(const char *line, bool is_start, Status *status) {
    const char *lack = after_word(line, "unsupported");
    const char *error = after_word(line, "error");
    status->code = STATUS_OK;
    /* At start-up, our own workers say so of a missing package and of a bad setting. */
    if (lack)
        status_set(status, is_start ? STATUS_MISSING : STATUS_UNSUPPORTED, "%s", lack);
    if (error)
        rejection_set(status, error);
    if (error && is_start)
        status->code = STATUS_INVALID;
    return lack || error || strcmp(line, "ok") == 0;
}

static bool read_lines(Command *command, bool until_ready, Arena *arena, Status *status) {
    bool awaits_object = false;
    double deadline = INFINITY;
    for (const char *whole; (whole = child_read_line(&command->child, deadline));) {
        arena_free(arena);
        const char *line = visible_text(whole, arena);
        const char *rest = awaits_object && *line == '{' ? line
                           : command->has_answered       ? NULL
                                                         : after_word(line, "ready");
        awaits_object = rest && !*rest;
        if (rest && *rest == '{') {
            if (!read_ready(command, rest, status) || until_ready)
                return status->code == STATUS_OK;
        } else if (take_answer(line, until_ready, status)) {
            command->has_answered = true;
            command->grace = isinf(deadline) ? command->grace : INFINITY;
            return status->code == STATUS_OK;
        } else if (may_mean_ok(command, line, arena)) {
            deadline = clock_seconds() + command->grace;
        } else if (!awaits_object) {
            child_log_line(&command->child, whole);
            if (name_matches(
                    line, "?(*[^a-zA-Z])@(ERROR|Error|error|UNSUPPORTED|Unsupported|unsupported)*"))
                g_strlcpy(command->activity,
                          "which it answered with no plain `error` or `unsupported`",
                          ACTIVITY_BYTES);
        }
    }
    if (isinf(deadline))
        return report_death(command, !until_ready, status);
    command->has_answered = true;
    command->grace = 0;
    return true;
}

/* Reads up to an answer, or only up to `ready`. */
static bool await_line(Command *command, bool until_ready, Status *status) {
    Arena arena = {0};
    status->code = STATUS_OK;
    bool has_passed = read_lines(command, until_ready, &arena, status);
    command->activity[0] = '\0';
    arena_free(&arena);
    return has_passed;
}

bool command_send(Command *command, const char *folder, const Case *subject,
                  const BuildOptions *options, Arena *arena, Status *status) {
    command->subject = subject;
    command->run = 0;
    command->child.tail[0] = '\0';
    command->folder = folder;
    if (!case_write(command->folder, subject, status) ||
        (options->unoptimized &&
         !file_write(path_join(arena, command->folder, "unoptimized"), (Bytes){0}, status)))
        return false;
    child_write_line(&command->child, command->folder);
    return await_line(command, false, status);
}

void command_release(void *state) {
    Status ignored;
    folder_remove(((Command *)state)->folder, &ignored);
}

void command_close(void *state) {
    const double time_to_stop = 0.5;
    Command *command = state;
    Status ignored;
    child_end(&command->child, time_to_stop);
    if (command->scratch)
        folder_remove(command->scratch, &ignored);
    Arena arena = command->arena;
    arena_free(&arena);
}

static void pass_settings(const TargetConfig *config, Arena *arena) {
    Pairs pairs = settings_under(config, "", arena);
    json_t *object = json_object();
    for (size_t i = 0; i < pairs.keys.count; i++)
        json_object_set_new(object, pairs.keys.items[i], json_string(pairs.values.items[i]));
    char *text = json_dumps(object, 0);
    setenv("OPSIEVE_SETTINGS", text, 1);
    free(text);
    json_decref(object);
}

static bool make_scratch(Command *command, Status *status) {
    const char *parent = getenv("TMPDIR");
    if (!parent || !*parent)
        parent = "/tmp";
    char *absolute = realpath(parent, NULL);
    if (absolute)
        command->scratch = mkdtemp(arena_format(&command->arena, "%s/opsieve-XXXXXX", absolute));
    free(absolute);
    return command->scratch ||
           FAIL(status, STATUS_IO, "%s: cannot make a scratch folder: %s", parent, strerror(errno));
}

Command *command_new(TargetIdentity *identity, Status *status) {
    Arena arena = {0};
    Command *command = ARENA_NEW(&arena, Command, 1);
    command->arena = arena;
    command->identity = identity;
    if (make_scratch(command, status))
        return command;
    command_close(command);
    return NULL;
}

Command *command_start(Command *command, const char *line, bool says_ready,
                       const TargetConfig *config, Status *status) {
    const double first_grace = 1;
    command->grace = first_grace;
    command->activity = config->activity;
    pass_settings(config, &command->arena);
    if (child_start(&command->child, line, config->log, config->lifeline, status) &&
        (!says_ready || await_line(command, true, status)))
        return command;
    command_close(command);
    return NULL;
}

/* The paths go through the environment, so that the shell reads nothing into them. */
Command *command_start_python(const char *python, const char *worker, const TargetConfig *config,
                              TargetIdentity *identity, Status *status) {
    Command *command = command_new(identity, status);
    if (!command)
        return NULL;
    Arena *arena = &command->arena;
    python = python && *python ? python : arena_format(arena, "%s", own_python());
    setenv("OPSIEVE_PYTHON",
           path_is_folder(python) ? path_join(arena, python, "bin/python") : python, 1);
    setenv("OPSIEVE_WORKER", resource_path(phrase("workers/%s_worker.py", worker).text, arena), 1);
    return command_start(command, "exec \"$OPSIEVE_PYTHON\" -B \"$OPSIEVE_WORKER\"", true, config,
                         status);
}
