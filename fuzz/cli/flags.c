#include "fuzz/cli/flags.h"

#include <glib.h>
#include <string.h>
#include <strings.h>

#include "fuzz/cli/quantities.h"
#include "fuzz/targets/registry.h"
#include "graph/ops.h"
#include "kernels/faults.h"

/* Hands each item of "A,B" or "A, B" to `read`. */
static bool read_list(Options *options, const char *list, FlagReader read, Status *status) {
    const char *separators = ", \t";
    list += strspn(list, separators);
    if (!*list)
        return FAIL(status, STATUS_INVALID, "the list is empty");
    while (*list) {
        size_t length = strcspn(list, separators);
        if (!read(options, arena_format(&options->arena, "%.*s", (int)length, list), status))
            return false;
        list += length + strspn(list + length, separators);
    }
    return true;
}

/* The domain may be left out. ONNX's own operators come first in the table, so they win a tie. */
static bool read_op(Options *options, const char *name, Status *status) {
    for (OpKind op = OP_FIRST; op < OP_COUNT; op++) {
        const char *full = op_schema(op)->name;
        if (strcasecmp(full, name) == 0 || strcasecmp(op_name_type(full), name) == 0) {
            options->generator.ops[op] = true;
            return true;
        }
    }
    return FAIL(status, STATUS_INVALID, "there is no operator %s; see `opsieve list ops`", name);
}

static bool read_ops(Options *options, const char *value, Status *status) {
    if (!options_have(options, "--ops"))
        memset(options->generator.ops, 0, sizeof options->generator.ops);

    return read_list(options, value, read_op, status);
}

static bool read_dtype(Options *options, const char *name, Status *status) {
    static const char *const nicknames[][2] = {{"@(fp16|f16|half)", "float16"},
                                               {"bf16", "bfloat16"},
                                               {"@(fp32|f32|float|single)", "float32"},
                                               {"@(fp64|f64|double)", "float64"},
                                               {"boolean", "bool"}};
    char *lower = g_ascii_strdown(name, -1);
    for (size_t i = 0; i < COUNT_OF(nicknames); i++)
        name = name_matches(lower, nicknames[i][0]) ? nicknames[i][1] : name;
    if (name_matches(lower, "[iu]@(8|16|32|64)"))
        name = arena_format(&options->arena, "%s%s", *lower == 'u' ? "uint" : "int", lower + 1);
    g_free(lower);
    options->generator.dtypes |= DTYPE_BIT(dtype_named(name));
    return dtype_named(name) != DTYPE_NONE ||
           FAIL(status, STATUS_INVALID,
                "%s is not one of float16, bfloat16, float32, float64, int8 to int64, uint8 to "
                "uint64 and bool",
                name);
}

static bool read_dtypes(Options *options, const char *value, Status *status) {
    if (!options_have(options, "--dtypes"))
        options->generator.dtypes = 0;

    return read_list(options, value, read_dtype, status);
}

static bool read_fault(Options *options, const char *name, Status *status) {
    if (fault_named(name) == FAULT_COUNT)
        return FAIL(status, STATUS_INVALID, "there is no fault %s; see `opsieve list faults`",
                    name);
    LIST_PUSH(&options->arena, options->target_config.faults, fault_infos[fault_named(name)].name);
    return true;
}

static bool read_inject(Options *options, const char *value, Status *status) {
    return read_list(options, value, read_fault, status);
}

static bool read_target(Options *options, const char *value, Status *status) {
    TargetChoice choice;
    if (!target_parse(value, &choice.kind, &choice.argument, status))
        return false;
    LIST_PUSH(&options->arena, options->targets, choice);
    return true;
}

static bool read_precision(Options *options, const char *value, Status *status) {
    options->target_config.overrides_precision = true;
    return precision_named(value, &options->target_config.precision) ||
           FAIL(status, STATUS_INVALID,
                "expected fp32, tf32, fp16, bf16 or fp16-sums, and then any allowances, as in "
                "tf32+winograd");
}

static bool read_set(Options *options, const char *value, Status *status) {
    LIST_PUSH(&options->arena, options->target_config.settings, value);
    return (strchr(value, '=') && *value != '=') ||
           FAIL(status, STATUS_INVALID, "expected KEY=VALUE");
}

static bool read_gpu(Options *options, const char *value, Status *status) {
    options->target_config.gpu.is_simulated = true;
    return strcasecmp(value, GPU_CHOICE_SIMULATED) == 0 ||
           FAIL(status, STATUS_INVALID, "expected sim; --set device=N chooses a real GPU");
}

static bool read_path(const char *value, const char *kind, const char **path, Status *status) {
    *path = value;
    return *value || FAIL(status, STATUS_INVALID, "expected a %s", kind);
}

static bool read_out(Options *options, const char *value, Status *status) {
    return read_path(value, "folder", &options->out, status);
}

static bool read_engine(Options *options, const char *value, Status *status) {
    options->engine = engine_named(value);
    return options->engine || strcasecmp(value, "random") == 0 ||
           FAIL(status, STATUS_INVALID, "expected random, libfuzzer or afl");
}

static bool read_corpus(Options *options, const char *value, Status *status) {
    return read_path(value, "folder", &options->corpus, status);
}

static bool read_seed(Options *options, const char *value, Status *status) {
    bool parsed = parse_count(value, 0, INT64_MAX, &options->seed, status);
    options->feed.seed = options->seed;
    return parsed;
}

static bool read_inputs(Options *options, const char *value, Status *status) {
    LIST_PUSH(&options->arena, options->feed.files, value);
    return *value || FAIL(status, STATUS_INVALID, "expected a file");
}

static bool read_outputs(Options *options, const char *value, Status *status) {
    LIST_PUSH(&options->arena, options->outputs, value);
    return *value || FAIL(status, STATUS_INVALID, "expected a file");
}

static bool read_shapes(Options *options, const char *value, Status *status) {
    return number_lists_parse(value, &options->arena, &options->feed.shapes, status);
}

static bool read_min_shapes(Options *options, const char *value, Status *status) {
    return number_lists_parse(value, &options->arena, &options->feed.profile[LANE_MIN], status);
}

static bool read_opt_shapes(Options *options, const char *value, Status *status) {
    return number_lists_parse(value, &options->arena, &options->feed.profile[LANE_OPT], status);
}

static bool read_max_shapes(Options *options, const char *value, Status *status) {
    return number_lists_parse(value, &options->arena, &options->feed.profile[LANE_MAX], status);
}

/* "0,1" is a range too, and not two lists. */
static bool read_val_range(Options *options, const char *value, Status *status) {
    bool is_bare = !strpbrk(value, ":[(");
    const char *range = is_bare ? arena_format(&options->arena, "[%s]", value) : value;
    LIST_PUSH(&options->arena, options->aim.ranges, range);
    return number_lists_parse(range, &options->arena, &options->feed.ranges, status);
}

static bool read_like(Options *options, const char *value, Status *status) {
    return read_path(value, "model", &options->aim.like, status);
}

static bool read_require(Options *options, const char *value, Status *status) {
    LIST_PUSH(&options->arena, options->aim.requirements, value);
    return *value || FAIL(status, STATUS_INVALID, "expected a condition, finite or nonempty");
}

static bool read_cases(Options *options, const char *value, Status *status) {
    return parse_count(value, 1, INT64_MAX, &options->limits.cases, status);
}

static bool read_max_findings(Options *options, const char *value, Status *status) {
    return parse_count(value, 1, INT32_MAX, &options->limits.findings, status);
}

static bool read_small_count(const char *value, int least, int most, int *result, Status *status) {
    uint64_t count;
    bool parsed = parse_count(value, (uint64_t)least, (uint64_t)most, &count, status);
    *result = parsed ? (int)count : 0;
    return parsed;
}

static bool read_opset(Options *options, const char *value, Status *status) {
    return read_small_count(value, OLDEST_GENERATED_OPSET, NEWEST_GENERATED_OPSET,
                            &options->generator.opset, status);
}

static bool read_large_cases(Options *options, const char *value, Status *status) {
    return read_small_count(value, 0, 1000, &options->generator.large_cases, status);
}

static bool read_max_nodes(Options *options, const char *value, Status *status) {
    return read_small_count(value, 1, MOST_GENERATED_NODES, &options->generator.max_nodes, status);
}

static bool read_jobs(Options *options, const char *value, Status *status) {
    return read_small_count(value, 1, MOST_JOBS, &options->jobs, status);
}

static bool read_pack(Options *options, const char *value, Status *status) {
    return read_small_count(value, 1, LARGEST_PACK, &options->pack_size, status);
}

/* Counting from 0 and from 1 both work, since N/N is 0/N. */
static bool read_shard(Options *options, const char *value, Status *status) {
    char *count = arena_format(&options->arena, "%s", value);
    const char *index = strsep(&count, "/");
    Shard *shard = &options->shard;
    if (!count || !parse_count(count, 1, INT32_MAX, &shard->count, status) ||
        !parse_count(index, 0, shard->count, &shard->index, status))
        return FAIL(status, STATUS_INVALID,
                    "expected I/N, such as 2/8, with I from 1 to N or from 0 to N - 1");
    shard->index %= shard->count;
    return true;
}

static bool read_known(Options *options, const char *value, Status *status) {
    return read_path(value, "file", &options->known, status);
}

static bool read_accept(Options *options, const char *value, Status *status) {
    return read_path(value, "file", &options->accept, status);
}

static bool read_junit(Options *options, const char *value, Status *status) {
    return read_path(value, "file", &options->junit, status);
}

static bool read_report(Options *options, const char *value, Status *status) {
    return read_path(value, "file", &options->report, status);
}

static bool read_kernels(Options *options, const char *value, Status *status) {
    LIST_PUSH(&options->arena, options->kernels, value);
    return *value || FAIL(status, STATUS_INVALID, "expected a name, or a pattern such as 'soft*'");
}

static bool read_launches(Options *options, const char *value, Status *status) {
    return parse_count(value, 1, INT64_MAX, &options->first_launches, status);
}

static bool read_cores(Options *options, const char *value, Status *status) {
    return read_small_count(value, 1, MOST_JOBS, &options->cores, status);
}

static bool read_time(Options *options, const char *value, Status *status) {
    return parse_duration(value, &options->limits.seconds, status);
}

static bool read_timeout(Options *options, const char *value, Status *status) {
    return parse_duration(value, &options->target_config.run_timeout, status);
}

static bool read_build_timeout(Options *options, const char *value, Status *status) {
    return parse_duration(value, &options->target_config.build_timeout, status);
}

static bool read_memory(Options *options, const char *value, Status *status) {
    return parse_bytes(value, &options->memory, status);
}

static bool read_min_tight(Options *options, const char *value, Status *status) {
    return parse_share(value, &options->min_tight, status);
}

enum {
    FOR_RUNNING = FOR_FUZZ | FOR_REPLAY | FOR_SHRINK,
    FOR_GENERATING = FOR_FUZZ | FOR_GEN,
    FOR_JUDGING = FOR_REPLAY | FOR_CHECK,
    FOR_MODELS = FOR_REPLAY | FOR_CHECK | FOR_SHRINK | FOR_SHOW | FOR_COMPARE,
    FOR_ALL = 0xffff,
};

#define SWITCH(field) .switch_offset = offsetof(Options, field)

/* clang-format off */
static const Flag flags[] = {
    {"--out", "DIR", FOR_GENERATING | FOR_SHRINK | FOR_REPORT | FOR_COMPARE, "a folder that holds no results yet", read_out},
    {"--target", "NAME", FOR_RUNNING, "see `opsieve list targets` (default: cuda if a GPU answers, else sim)", read_target},
    {"--gpu", GPU_CHOICE_SIMULATED, FOR_RUNNING, "send the target's CUDA calls to the simulated GPU", read_gpu},
    {"--precision", "TYPE", FOR_RUNNING | FOR_CHECK | FOR_COMPARE, "tf32, fp16, bf16 or int8-activations: what the target computes a float32 model in", read_precision},
    {"--set", "KEY=VALUE", FOR_RUNNING, "a setting of the target; repeats", read_set},
    {"--inject", "FAULT", FOR_RUNNING, "switch on a fault in our kernels; repeats", read_inject},
    {"--time", "TIME", FOR_FUZZ | FOR_SHRINK, "stop after this long: 30s, 10m, 8h", read_time},
    {"--cases", "N", FOR_GENERATING, "stop after this many cases", read_cases},
    {"--max-findings", "N", FOR_FUZZ, "stop after this many findings", read_max_findings},
    {"--jobs", "N", FOR_FUZZ | FOR_JUDGING, "how many processes work, spread over the GPUs (default: 1)", read_jobs},
    {"--pack", "N", FOR_FUZZ, "the most cases that are built as one model (default: by target)", read_pack},
    {"--shard", "I/N", FOR_FUZZ, "run one of N parts of the seed's cases", read_shard},
    {"--resume", NULL, FOR_FUZZ, "go on with the campaign in --out, if there is one", SWITCH(resume)},
    {"--known", "FILE", FOR_FUZZ | FOR_REPLAY | FOR_REPORT | FOR_SANITIZE, "accepted bugs and findings, a line each: NAME [TARGET] [# comment]", read_known},
    {"--accept", "FILE", FOR_REPORT, "add the new bugs to this known file, and mark those that are fixed", read_accept},
    {"--junit", "FILE", FOR_JUDGING, "write the results as JUnit XML too", read_junit},
    {"--engine", "NAME", FOR_FUZZ, "random, libfuzzer or afl (default: random)", read_engine},
    {"--corpus", "DIR", FOR_FUZZ, "tapes that libfuzzer or afl starts from and adds to", read_corpus},
    {"--seed", "N", FOR_GENERATING | FOR_MODELS, "decides the cases (default: a new one), or a model's inputs (default: 0)", read_seed},
    {"--inputs", "FILE", FOR_MODELS, "a model's inputs: .npy, .npz, .pb or Polygraphy's JSON; repeats", read_inputs, .more = MORE_FILES},
    {"--outputs", "FILE", FOR_CHECK, "the outputs to judge, in the same formats; repeats", read_outputs, .more = MORE_FILES},
    {"--shapes", "X:1x3", FOR_MODELS, "the shapes of a model's inputs; again for another run", read_shapes, .more = MORE_LISTS},
    {"--min-shapes", "X:1x3", FOR_MODELS, "the least shapes of the profile", read_min_shapes, .more = MORE_LISTS},
    {"--opt-shapes", "X:1x3", FOR_MODELS, "those that it is tuned for", read_opt_shapes, .more = MORE_LISTS},
    {"--max-shapes", "X:1x3", FOR_MODELS, "the greatest", read_max_shapes, .more = MORE_LISTS},
    {"--val-range", "X:[0,1]", FOR_MODELS | FOR_GENERATING, "the range of made-up values, for one input or for all", read_val_range, .more = MORE_LISTS},
    {"--like", "MODEL", FOR_GENERATING, "keep this model's graph, and vary its symbolic extents and its values", read_like},
    {"--require", "CONDITION", FOR_GENERATING | FOR_SHRINK, "such as 'C % 32 == 0' on those extents, or finite, or nonempty; repeats", read_require},
    {"--ops", "A,B", FOR_GENERATING, "the operators that compute (default: all)", read_ops},
    {"--dtypes", "A,B", FOR_GENERATING, "the types of the data (default: all)", read_dtypes},
    {"--opset", "N", FOR_GENERATING, "one opset from 7 to 29 (default: all)", read_opset},
    {"--max-nodes", "N", FOR_GENERATING, "the most nodes in a case (default: 32)", read_max_nodes},
    {"--large-cases", "N", FOR_GENERATING,
     "how many of 1000 may have large tensors (default: by target)", read_large_cases},
    {"--timeout", "TIME", FOR_RUNNING, "the longest that a run may take (default: 30s)",
     read_timeout},
    {"--build-timeout", "TIME", FOR_RUNNING, "the same for start-up and builds (default: 4 times that, from 10s)",
     read_build_timeout},
    {"--memory", "SIZE", FOR_RUNNING | FOR_CHECK | FOR_SHOW | FOR_COMPARE,
     "the most that a case and its reference may take (default: half of the machine's)", read_memory},
    {"--strict", NULL, FOR_JUDGING, "exit 3 if any case is unsupported or undecided",
     SWITCH(strict)},
    {"--bisect", NULL, FOR_REPLAY, "exit 1 for the finding's own failure, 0 for a pass, else 125", SWITCH(bisect)},
    {"--min-tight", "SHARE", FOR_JUDGING | FOR_COMPARE, "exit 3 if a smaller share of elements is tight",
     read_min_tight},
    {"--report", "FILE", FOR_SANITIZE, "write the reports as JSON too, one object a line", read_report},
    {"--kernels", "PATTERN", FOR_SANITIZE, "check only kernels of this name, such as 'soft*'; repeats", read_kernels},
    {"--launches", "N", FOR_SANITIZE, "check only the first N launches of each kernel", read_launches},
    {"--set", "checks=off", FOR_SANITIZE, "report only what would fault on a GPU", read_set},
    {"--timeout", "TIME", FOR_SANITIZE, "end a launch in which no block ends for this long (default: 60s)", read_timeout},
    {"--cores", "N", FOR_SANITIZE, "the most that a launch runs on (default: all)", read_cores},
    {"--html", NULL, FOR_SHOW, "print a page with the case's picture", SWITCH(html)},
    {"--json", NULL, FOR_ALL, "print only JSON, one object a line", SWITCH(json)},
    {"--help", NULL, FOR_ALL, "print this", SWITCH(help)},
    {"--version", NULL, FOR_ALL, "print the version", SWITCH(version)},
};
/* clang-format on */

/* Without its dashes and its case, so that trtexec's --minShapes is --min-shapes. */
static Phrase flag_letters(const char *word) {
    Phrase letters = {""};
    for (size_t used = 0; *word && *word != '=' && used + 1 < sizeof letters.text; word++)
        if (!strchr("-_", *word))
            letters.text[used++] = g_ascii_tolower(*word);
    return letters;
}

const Flag *flag_find(const char *word, CommandBit command) {
    static const char *const of_polygraphy[][2] = {{"trtminshapes", "minshapes"},
                                                   {"trtoptshapes", "optshapes"},
                                                   {"trtmaxshapes", "maxshapes"},
                                                   {"inputshapes", "shapes"}};
    Phrase letters = flag_letters(word);
    for (size_t i = 0; i < COUNT_OF(of_polygraphy); i++)
        if (strcmp(letters.text, of_polygraphy[i][0]) == 0)
            letters = flag_letters(of_polygraphy[i][1]);
    for (const Flag *flag = flags; flag < flags + COUNT_OF(flags); flag++)
        if (flag->commands & command && g_str_has_prefix(word, "--") &&
            strcmp(flag_letters(flag->name).text, letters.text) == 0)
            return flag;
    return NULL;
}

void flags_print_help(FILE *stream, CommandBit command) {
    for (const Flag *flag = flags; flag < flags + COUNT_OF(flags); flag++)
        if (flag->commands & command)
            fprintf(stream, "  %-22s%s\n",
                    phrase("%s %s", flag->name, flag->value_name ? flag->value_name : "").text,
                    flag->help);
}
