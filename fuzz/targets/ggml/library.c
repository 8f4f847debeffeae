#include "fuzz/targets/ggml/library.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "fuzz/resources.h"
#include "fuzz/targets/library.h"
#include "fuzz/targets/settings.h"
#include "fuzz/targets/vulkan.h"

#define FITTING_VERSIONS "opsieve fits ggml 0.9.4 (llama.cpp 6700) to 0.21"

/* ggml's callback takes no context. */
static char *activity;

/* A failed assertion is then told from another by its place. */
static void note_abort(const char *message) {
    const char *folder_end = memrchr(message, '/', strcspn(message, ":"));
    snprintf(activity, ACTIVITY_BYTES, "%s", folder_end ? folder_end + 1 : message);
    fprintf(stderr, "%s\n", message);
}

static void print_errors(unsigned level, const char *text, void *context) {
    (void)context;
    if (level == LOG_ERROR)
        fputs(text, stderr);
}

/* ggml has no stable ABI, so a tensor is made, and its fields are looked for where we expect them.
 */
static bool has_known_layout(const GgmlFunctions *ggml) {
    struct ggml_context *context =
        ggml->init((ContextOptions){4 * ggml->tensor_overhead(), NULL, true});
    Operand *whole = ggml->new_tensor_4d(context, TYPE_F16, 2, 3, 5, 7);
    const Operand *view =
        ggml->set_name(ggml->view_4d(context, whole, 1, 3, 5, 7, 4, 12, 60, 2), "view");
    bool fits = view->type == TYPE_F16 && view->ne[3] == 7 && view->nb[3] == 60 &&
                view->src[0] == whole && view->view_src == whole && view->view_offs == 2 &&
                strncmp(view->name, "view", sizeof view->name) == 0 &&
                ggml->get_type_traits(TYPE_Q6_K)->blck_size == 256 &&
                ggml->get_type_traits(TYPE_BF16)->type_size == 2;
    ggml->free(context);
    return fits;
}

static bool load_functions(GgmlFunctions *ggml, Status *status) {
    const char *missing = NULL;
#define LOAD(Result, name, ...)                                                                    \
    if (!(ggml->name = (Result(*)(__VA_ARGS__))dlsym(ggml->library, "ggml_" #name)) && !missing)   \
        missing = "ggml_" #name;
    GGML_FUNCTIONS(LOAD)
    const char *file = library_file(ggml->library);
    if (missing)
        return FAIL(status, STATUS_MISSING,
                    "%s: its version does not fit, since it has no %s; " FITTING_VERSIONS, file,
                    missing);
    if (strverscmp(ggml->version(), "0.9.4") < 0)
        return FAIL(status, STATUS_MISSING, "%s: version %s does not fit; " FITTING_VERSIONS, file,
                    ggml->version());
    return has_known_layout(ggml) || FAIL(status, STATUS_MISSING,
                                          "%s: version %s does not fit, since its tensors have "
                                          "other fields; " FITTING_VERSIONS,
                                          file, ggml->version());
}

bool ggml_load(const TargetConfig *config, GgmlFunctions *ggml, Status *status) {
    static const LibraryName name = {
        "libggml.so", "llama_cpp", "lib",
        "install llama.cpp with conda, or name its prefix as ggml:PREFIX"};
    /* Else each failed assertion starts a debugger. */
    setenv("GGML_NO_BACKTRACE", "1", 0);
    if (getenv(GPU_LOG_VARIABLE))
        setenv("GGML_CUDA_DISABLE_GRAPHS", "1", 1);
    Arena arena = {0};
    const char *built_with = resource_path("ggml", &arena);
    bool is_named = config->argument && *config->argument;
    ggml->library = library_open(
        &name, is_named || !path_exists(built_with) ? config->argument : built_with, status);
    arena_free(&arena);
    if (!ggml->library || !load_functions(ggml, status))
        return false;
    activity = config->activity;
    ggml->set_abort_callback(note_abort);
    ggml->log_set(print_errors, NULL);
    return true;
}

/* Back ends may be modules, which lie beside the library or in the prefix's bin. */
static void load_back_ends(const GgmlFunctions *ggml, Arena *arena) {
    const char *const places[] = {".", "../bin", "ggml"};
    const char *folder = path_folder(library_file(ggml->library), arena);
    for (size_t i = 0; i < COUNT_OF(places) && ggml->backend_dev_count() == 0; i++)
        ggml->backend_load_all_from_path(path_join(arena, folder, places[i]));
}

ggml_backend_dev_t ggml_find_device(const TargetConfig *config, const GgmlFunctions *ggml,
                                    TargetIdentity *identity, Status *status) {
    const char *name = setting_text(config, "device", "CPU");
    VulkanDevices vulkan = {0};
    if (strncasecmp(name, "Vulkan", strlen("Vulkan")) == 0)
        vulkan = vulkan_start(library_file(ggml->library));
    /* ggml passes over a software device unless it is told its number. With lavapipe's cooperative
     * matrices, every product of more than eight rows is wrong. */
    if (!vulkan.has_gpu && *vulkan.software.text) {
        setenv("GGML_VK_VISIBLE_DEVICES", "0", 0);
        setenv("GGML_VK_DISABLE_COOPMAT", "1", 0);
    }
    Arena arena = {0};
    load_back_ends(ggml, &arena);
    const char *all = "";
    for (size_t i = 0; i < ggml->backend_dev_count(); i++)
        all = arena_format(&arena, "%s%s%s", all, i > 0 ? ", " : "",
                           ggml->backend_dev_name(ggml->backend_dev_get(i)));
    ggml_backend_dev_t device = ggml->backend_dev_by_name(name);
    if (!device)
        status_set(status, STATUS_MISSING, "ggml has no device %s, only %s", name, all);
    arena_free(&arena);
    if (!device)
        return NULL;
    bool is_software = strcmp(ggml->backend_dev_description(device), vulkan.software.text) == 0;
    snprintf(
        identity->device, sizeof identity->device, "%.40s%.80s", ggml->backend_dev_name(device),
        is_software ? phrase(", on %s, " SOFTWARE_DEVICE_NOTE, vulkan.software.text).text : "");
    return device;
}
