/* `opsieve list`. */
#include <string.h>

#include "fuzz/cli/commands.h"
#include "fuzz/targets/registry.h"
#include "graph/ops.h"
#include "kernels/faults.h"
#include "kernels/launchers.h"
#include "props/property.h"
#include "reports/text/rows.h"

static void print_item(const char *name, const char *description) {
    printf("%-26s%s\n", name, description);
}

/* Names whole families of types where it can. */
static Phrase dtypes_text(DTypeSet dtypes) {
    static const struct {
        const char *name;
        DTypeSet dtypes;
    } families[] = {
        {"all", DTYPES_ALL},
        {"ordinary", DTYPES_ORDINARY},
        {"floats", DTYPES_FLOAT},
        {"integers", DTYPES_INTEGER},
        {"signed", DTYPES_SIGNED},
        {"unsigned", DTYPES_UNSIGNED},
        {"float8", DTYPES_FLOAT8},
        {"float6", DTYPES_FLOAT6},
        {"4-bit integers", DTYPES_INT4},
        {"2-bit integers", DTYPES_INT2},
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

/* As text, this is the table of docs/operators.md. */
static void list_ops(const Options *options) {
    const char *const row = "| %s | %s | %s | %s |\n";
    if (!options->json) {
        printf(row, "operator", "opsets", "reference", "kernels");
        printf(row, "---", "---", "---", "---");
    }
    for (OpKind op = OP_FIRST; op < OP_COUNT; op++) {
        const OpSchema *schema = op_schema(op);
        DTypeSet dtypes = 0;
        int last = 0;
        for (int opset = schema->since; opset <= NEWEST_OPSET; opset++) {
            dtypes |= op_dtypes(op, opset);
            last = op_dtypes(op, opset) ? opset : last;
        }
        DTypeSet lacking = dtypes & ~kernel_dtypes(op);
        Phrase opsets = phrase("%d to %d", schema->since, last);
        Phrase kernels = lacking == dtypes ? phrase("none")
                         : lacking         ? phrase("all but %s", dtypes_text(lacking).text)
                                           : phrase("all");
        if (options->json)
            row_print_operator(
                stdout, op, phrase("opsets %s in %s", opsets.text, dtypes_text(dtypes).text).text,
                kernel_dtypes(op));
        else
            printf(row, schema->name, opsets.text, dtypes_text(dtypes).text, kernels.text);
    }
}

static void list_props(const Options *options) {
    for (size_t i = 0; i < property_count; i++)
        if (options->json)
            row_print_property(stdout, properties[i].name, properties[i].description);
        else
            print_item(properties[i].name, properties[i].description);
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
        const char *description = arena_format(&arena, "%s (%s)", (*kind)->description, state.text);
        if (options->json)
            row_print_target(stdout, (*kind)->name, description, available || needs_argument);
        else
            print_item((*kind)->name, description);
        arena_free(&arena);
        if (available)
            worker_close(&worker);
    }
}

static void list_faults(const Options *options) {
    for (const FaultInfo *fault = fault_infos; fault < fault_infos + FAULT_COUNT; fault++)
        if (options->json)
            row_print_fault(stdout, fault->name, fault->description, fault->kind, fault->report);
        else
            print_item(fault->name, fault->description);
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
