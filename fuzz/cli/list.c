/* `opsieve list`. */
#include <string.h>

#include "fuzz/cli/commands.h"
#include "graph/ops.h"
#include "kernels/faults.h"
#include "props/property.h"
#include "reports/result.h"

/* Takes over `more`, which may be NULL. */
static void print_item(const Options *options, const char *name, const char *description,
                       json_t *more) {
    json_t *item = json_pack("{s:s, s:o}", "name", name, "description", json_text(description));
    json_object_update_new(item, more);
    if (options->json) {
        print_json_line(stdout, item);
        return;
    }
    printf("%-26s%s\n", name, description);
    json_decref(item);
}

static void list_ops(const Options *options) {
    for (OpKind op = OP_FIRST; op < OP_COUNT; op++) {
        const OpSchema *schema = op_schema(op);
        Phrase description = phrase("opsets %2d to %d ", schema->since, NEWEST_OPSET);
        json_t *dtypes = json_array();
        for (DType dtype = 0; dtype < DTYPE_LIMIT; dtype++) {
            if (!dtype_in(dtype, op_dtypes(op, NEWEST_OPSET)))
                continue;
            description = phrase("%s %s", description.text, dtype_name(dtype));
            json_array_append_new(dtypes, json_string(dtype_name(dtype)));
        }
        print_item(options, schema->name, description.text,
                   json_pack("{s:i, s:o}", "since", schema->since, "dtypes", dtypes));
    }
}

static void list_props(const Options *options) {
    for (size_t i = 0; i < property_count; i++)
        print_item(options, properties[i].name, properties[i].description, NULL);
}

static void list_targets(const Options *options) {
    for (const TargetKind *const *kind = target_kinds; *kind; kind++) {
        Worker worker;
        Status status;
        bool needs_argument = (*kind)->flags & TARGET_NEEDS_ARGUMENT;
        bool available =
            !needs_argument && worker_open(&worker, *kind, &options->target_config, &status);
        Phrase state = needs_argument ? phrase("%s:%s", (*kind)->name, (*kind)->argument)
                       : available    ? phrase("%s on %s", target_title(&worker.record).text,
                                               worker.record.identity.device)
                                      : phrase("%s", status.message);
        Arena arena = {0};
        print_item(options, (*kind)->name,
                   arena_format(&arena, "%s (%s)", (*kind)->description, state.text),
                   json_pack("{s:b}", "available", available || needs_argument));
        arena_free(&arena);
        if (available)
            worker_close(&worker);
    }
}

static void list_faults(const Options *options) {
    for (const FaultInfo *fault = fault_infos; fault < fault_infos + FAULT_COUNT; fault++)
        print_item(options, fault->name, fault->description,
                   json_pack("{s:s, s:s?}", "class", fault->kind, "report", fault->report));
}

ExitCode command_list(const Options *options) {
    static const struct {
        const char *name;
        void (*list)(const Options *options);
    } topics[] = {{"ops", list_ops},
                  {"props", list_props},
                  {"targets", list_targets},
                  {"faults", list_faults}};
    for (size_t i = 0; i < COUNT_OF(topics); i++) {
        if (strcmp(topics[i].name, options->arguments.items[0]) == 0) {
            topics[i].list(options);
            return EXIT_CLEAN;
        }
    }
    Status status;
    status_set(&status, STATUS_INVALID, "cannot list %s; name ops, props, targets or faults",
               options->arguments.items[0]);
    return report_failure(&status);
}
