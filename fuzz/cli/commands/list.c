/* `opsieve list`. */
#include <string.h>

#include "fuzz/cli/commands.h"
#include "graph/ops.h"
#include "kernels/faults.h"
#include "kernels/launchers.h"
#include "props/property.h"
#include "reports/text/result.h"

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

/* Names whole families of types where it can. */
static Phrase dtypes_text(DTypeSet dtypes) {
    static const struct {
        const char *name;
        DTypeSet dtypes;
    } families[] = {
        {"all", DTYPES_ALL},       {"floats", DTYPES_FLOAT},      {"integers", DTYPES_INTEGER},
        {"signed", DTYPES_SIGNED}, {"unsigned", DTYPES_UNSIGNED},
    };
    Phrase text = {0};
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        if ((dtypes & families[i].dtypes) != families[i].dtypes)
            continue;
        text = phrase("%s%s%s", text.text, *text.text ? ", " : "", families[i].name);
        dtypes &= ~families[i].dtypes;
    }
    for (DType dtype = 0; dtype < DTYPE_LIMIT; dtype++)
        if (dtype_in(dtype, dtypes))
            text = phrase("%s%s%s", text.text, *text.text ? ", " : "", dtype_name(dtype));
    return text;
}

static json_t *opsets_json(int since, int before) {
    return json_pack("[i, i]", since, before ? before - 1 : NEWEST_OPSET);
}

/* Each type and attribute has the first and the last opset that allow it. */
static json_t *op_json(OpKind op) {
    const OpSchema *schema = op_schema(op);
    json_t *dtypes = json_object();
    json_t *kernels = json_array();
    json_t *attributes = json_object();
    for (DType dtype = 0; dtype < DTYPE_LIMIT; dtype++) {
        int since = schema->since;
        while (since <= NEWEST_OPSET && !dtype_in(dtype, op_dtypes(op, since)))
            since++;
        int before = since;
        while (before <= NEWEST_OPSET && dtype_in(dtype, op_dtypes(op, before)))
            before++;
        if (since == before)
            continue;
        json_object_set_new(dtypes, dtype_name(dtype), opsets_json(since, before));
        if (dtype_in(dtype, kernel_dtypes(op)))
            json_array_append_new(kernels, json_string(dtype_name(dtype)));
    }
    for (const AttributeSpec *spec = schema->attributes; spec && spec->name; spec++)
        json_object_set_new(
            attributes, spec->name,
            opsets_json(spec->since > schema->since ? spec->since : schema->since, spec->before));
    return json_pack("{s:i, s:o, s:o, s:o}", "since", schema->since, "dtypes", dtypes, "kernels",
                     kernels, "attributes", attributes);
}

/* As text, this is the table of docs/operators.md. */
static void list_ops(const Options *options) {
    const char *const row = "| %-25s | %-8s | %-51s | %-23s |\n";
    if (!options->json) {
        printf(row, "operator", "opsets", "reference", "kernels");
        printf(row, "---", "---", "---", "---");
    }
    for (OpKind op = OP_FIRST; op < OP_COUNT; op++) {
        const OpSchema *schema = op_schema(op);
        DTypeSet dtypes = 0;
        for (int opset = schema->since; opset <= NEWEST_OPSET; opset++)
            dtypes |= op_dtypes(op, opset);
        DTypeSet lacking = dtypes & ~kernel_dtypes(op);
        Phrase opsets = phrase("%d to %d", schema->since, NEWEST_OPSET);
        Phrase kernels = lacking == dtypes ? phrase("none")
                         : lacking         ? phrase("all but %s", dtypes_text(lacking).text)
                                           : phrase("all");
        if (options->json)
            print_item(options, schema->name,
                       phrase("opsets %s in %s", opsets.text, dtypes_text(dtypes).text).text,
                       op_json(op));
        else
            printf(row, schema->name, opsets.text, dtypes_text(dtypes).text, kernels.text);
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
