/* `ort`: ONNX Runtime, through its C API. */
#include "fuzz/targets/ort/ort.h"

#include <dlfcn.h>
#include <glib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/embed.h"
#include "fuzz/targets/foreign.h"
#include "fuzz/targets/library.h"
#include "fuzz/targets/refusal.h"
#include "fuzz/targets/trtexec.h"
#include "graph/formats/onnx.h"
#include "graph/ops.h"

static bool load_api(OrtTarget *target, Status *status) {
    static const LibraryName name = {"libonnxruntime.so", "onnxruntime", "capi",
                                     "install onnxruntime 1.19 or later with pip, or "
                                     "onnxruntime-cpp with conda, or name it as ort:LIBRARY"};
    const uint32_t oldest = 15;
    const uint32_t with_provider_libraries = 22;
    void *library = library_open(&name, target->config->argument, status);
    if (!library)
        return false;
    const OrtEntry *(*get_entry)(void) = (const OrtEntry *(*)(void))dlsym(library, "OrtGetApiBase");
    if (!get_entry)
        return FAIL(status, STATUS_MISSING, "%s", dlerror());
    target->file = library_file(library);
    const char *version = get_entry()->GetVersionString();
    snprintf(target->identity->version, sizeof target->identity->version, "%s", version);
    /* Asking for a version that it lacks makes it print a complaint. */
    unsigned long minor = target->minor =
        strncmp(version, "1.", 2) == 0 ? strtoul(version + 2, NULL, 10) : UINT32_MAX;
    bool is_recent = minor >= with_provider_libraries;
    void *const *table =
        minor < oldest ? NULL : get_entry()->GetApi(is_recent ? with_provider_libraries : oldest);
    if (!table)
        return FAIL(status, STATUS_MISSING, "ONNX Runtime %s is older than 1.%u", version, oldest);
#define LOAD(slot, Result, name, ...) target->api.name = (Result(*)(__VA_ARGS__))table[slot];
    ORT_FUNCTIONS_OF_15(LOAD)
    if (is_recent) {
        ORT_FUNCTIONS_OF_22(LOAD)
    }
    return true;
}

static bool configure(OrtTarget *target, const Case *subject, const BuildOptions *wanted,
                      OrtSessionOptions *options, Arena *arena, Status *status) {
    Pairs entries = settings_under(target->config, "config.", arena);
    bool has_own_allocator = target->config->gpu_log || !target->log.provider;
    if (has_own_allocator &&
        !setting_text(target->config, "config.session.use_env_allocators", NULL))
        pairs_set(&entries, "session.use_env_allocators", "1", arena);
    /* Idle threads would spin on the core that the judge needs. */
    if (wanted->threads > 1)
        pairs_set(&entries, "session.force_spinning_stop", "1", arena);
    if (*wanted->without)
        pairs_set(&entries, "optimization.disable_specified_optimizers", wanted->without, arena);
    for (size_t i = 0; i < entries.keys.count; i++)
        if (!ORT_CALL(target, status, AddSessionConfigEntry, options, entries.keys.items[i],
                      entries.values.items[i]))
            return false;
    const char *custom_ops = setting_text(target->config, "custom_ops", NULL);
    int severity = target->log.provider       ? ORT_LOG_ALL
                   : wanted->lists_optimizers ? ORT_LOG_INFO
                                              : ORT_LOG_FATAL;
    int threads = wanted->threads ? wanted->threads : target->threads;
    /* The library takes 0 for one a core. */
    target->identity->traits.threads = threads ? threads : (int)g_get_num_processors();
    return ORT_CALL(target, status, SetSessionLogSeverityLevel, options, severity) &&
           ORT_CALL(target, status, SetIntraOpNumThreads, options, threads) &&
           ORT_CALL(target, status, SetSessionGraphOptimizationLevel, options,
                    wanted->unoptimized ? ORT_OPTIMIZE_NONE : target->level) &&
           (!target->config->gpu_log || ORT_CALL(target, status, DisableMemPattern, options)) &&
           (!custom_ops || ORT_CALL(target, status, RegisterCustomOpsLibrary_V2, options,
                                    library_path(custom_ops, arena))) &&
           ort_add_provider(target, subject, options, arena, status);
}

static bool load_model(OrtTarget *target, const Model *model, const OrtSessionOptions *options,
                       Status *status) {
    /* Before 1.19, a model that comes as bytes cannot have external data. */
    Model inlined = *model;
    if (target->minor < 19 && handover_needs_folder(model)) {
        inlined.file = NULL;
        if (!onnx_can_write(&inlined, status))
            return false;
    }
    ModelHandover handover = handover_start(&inlined);
    bool loaded = handover.path ? ORT_CALL(target, status, CreateSession, target->env,
                                           handover.path, options, &target->session)
                                : ORT_CALL(target, status, CreateSessionFromArray, target->env,
                                           handover.bytes.data, handover.bytes.size, options,
                                           &target->session);
    handover_end(&handover);
    return loaded;
}

static bool start_session(OrtTarget *target, const Case *subject, const BuildOptions *wanted,
                          Arena *arena, Status *status) {
    OrtSessionOptions *options = NULL;
    target->model = &subject->model;
    ort_start_log(&target->log, wanted->lists_optimizers ? &target->identity->traits : NULL);
    bool started = ORT_CALL(target, status, CreateSessionOptions, &options) &&
                   configure(target, subject, wanted, options, arena, status) &&
                   load_model(target, &subject->model, options, status);
    if (!started)
        ort_suspect_rules(&target->log);
    target->api.ReleaseSessionOptions(options);
    return started;
}

static bool build(void *state, const Case *subject, const BuildOptions *options, Arena *arena,
                  Status *status) {
    OrtTarget *target = state;
    return start_session(target, subject, options, arena, status) &&
           ort_check_placement(&target->log, &subject->model, arena, status);
}

static void release(void *state) {
    OrtTarget *target = state;
    target->api.ReleaseSession(target->session);
    target->session = NULL;
    target->model = NULL;
}

/* The library stays loaded, with its environment: it has threads of its own. */
static void close_ort(void *state) {
    arena_free(&((OrtTarget *)state)->arena);
}

/* A provider whose driver is missing, or a wrong option, shows only when a session is made. A
 * library with no PTX shows only when it runs. */
static bool try_session(OrtTarget *target, Status *status) {
    Case plainest = foreign_plainest_case(&target->arena);
    bool started = start_session(target, &plainest, &(BuildOptions){0}, &target->arena, status);
    if (started && target->config->gpu_log) {
        TensorList outputs = {0};
        started = ort_run(target, case_run(&plainest, 0), &target->arena, &outputs, status);
    }
    release(target);
    return (!target->config->gpu_log || ort_check_simulation(target, status)) && started;
}

static void *open_ort(const TargetConfig *config, TargetIdentity *identity, Status *status) {
    static const GraphOptimizationLevel levels[] = {ORT_OPTIMIZE_ALL, ORT_OPTIMIZE_EXTENDED,
                                                    ORT_OPTIMIZE_BASIC, ORT_OPTIMIZE_NONE};
    /* The logger keeps a pointer to it for as long as the process lives. */
    static OrtTarget only;
    OrtTarget *target = &only;
    *target = (OrtTarget){.config = config, .identity = identity, .threads = 1};
    int level;
    if (!settings_check(
            config, "ort",
            "optimize provider provider.KEY provider_library config.KEY custom_ops threads",
            status) ||
        !setting_choice(config, "optimize", "all|extended|basic|none", &level, status) ||
        !setting_number(config, "threads", &target->threads, status))
        return NULL;
    target->level = levels[level];
    identity->traits.optimizes = target->level != ORT_OPTIMIZE_NONE;
    setenv("ORT_DISABLE_TELEMETRY", "1", 0);
    bool opened = load_api(target, status) &&
                  ORT_CALL(target, status, CreateEnvWithCustomLogger, ort_read_log, &target->log,
                           ORT_LOG_FATAL, "opsieve", &target->env) &&
                  ORT_CALL(target, status, DisableTelemetryEvents, target->env) &&
                  ORT_CALL(target, status, CreateCpuMemoryInfo, ORT_PLAIN_ALLOCATOR,
                           ORT_PLAIN_MEMORY, &target->memory) &&
                  (!config->gpu_log || ort_bypass_arena(target, status)) &&
                  ort_find_provider(target, status) &&
                  (target->log.provider || ort_mark_fresh_memory(target, status)) &&
                  try_session(target, status);
    identity->traits.takes_threads =
        !target->log.provider && !setting_text(config, "threads", NULL);
    /* A device's driver, or a library of the user's, may not survive a fork. */
    identity->may_be_copied =
        (!target->log.provider || config->gpu_log) && !setting_text(config, "custom_ops", NULL);
    return opened ? target : NULL;
}

static const VendorTools *provider_tools(const TargetConfig *config) {
    const char *provider = setting_text(config, "provider", "");
    return strncasecmp(provider, "tensorrt", strlen("tensorrt")) == 0 ? &tensorrt_tools : NULL;
}

EMBED_TEXT(repro_on_ort, "fuzz/targets/ort/on_ort.py");

const TargetKind ort_target = {"ort",
                               "LIBRARY",
                               "ONNX Runtime, 1.15 or later",
                               TARGET_READS_ONNX | TARGET_TAKES_ALL | TARGET_IS_TUNED_LIBRARY,
                               open_ort,
                               build,
                               ort_run,
                               release,
                               close_ort,
                               .large_cases = 16,
                               .repro = &(const ReproRecipe){repro_on_ort},
                               .vendor_tools = provider_tools};
