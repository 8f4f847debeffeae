#include "gpu/libs/programs.h"

#include <glib.h>

#include "gpu/libs/monitor.h"

enum { LEAST_ARCHITECTURE = 80 };

struct Program {
    Image image;
    unsigned least_architecture;
    Module *module;
    GHashTable *members; /* by symbol */
    bool has_managed_variables;
};

static struct {
    GHashTable *programs;
    GHashTable *members; /* by handle, and by host address */
} all;

Program *program_add(Image image) {
    if (!all.programs) {
        all.programs = g_hash_table_new(NULL, NULL);
        all.members = g_hash_table_new(NULL, NULL);
    }
    Program *program = g_new(Program, 1);
    *program = (Program){image, image_least_architecture(image),
                         .members = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    g_hash_table_add(all.programs, program);
    return program;
}

bool program_exists(const Program *program) {
    return all.programs && g_hash_table_contains(all.programs, program);
}

static gboolean is_member_of(void *address, void *member, void *program) {
    (void)address;
    return ((Member *)member)->program == program;
}

void program_remove(Program *program) {
    g_hash_table_remove(all.programs, program);
    g_hash_table_foreach_remove(all.members, is_member_of, program);
    g_hash_table_unref(program->members);
    if (program->module)
        module_unload(program->module);
    g_free(program);
}

static void point_at_managed(void *symbol, void *value, void *unused) {
    (void)unused;
    Member *member = value;
    size_t bytes;
    if (member->managed_pointer &&
        module_variable(member->program->module, symbol, member->managed_pointer, &bytes))
        member->program->has_managed_variables = true;
}

static CudaError read_module(Program *program, const char *subject) {
    Arena arena = {0};
    Status status;
    const char *text;
    size_t size;
    bool has_ptx =
        image_ptx(program->image, programs_architecture(), &arena, &text, &size, &status);
    program->module = has_ptx ? module_load(text, size, &status) : NULL;
    arena_free(&arena);
    if (!program->module) {
        monitor_unsupported(subject, status.message);
        return has_ptx                         ? CUDA_INVALID_PTX
               : status.code == STATUS_INVALID ? CUDA_INVALID_IMAGE
                                               : CUDA_NO_CODE_FOR_DEVICE;
    }
    g_hash_table_foreach(program->members, point_at_managed, NULL);
    monitor_note_module(program->module);
    return CUDA_OK;
}

CudaError program_load(Program *program, const char *subject, Module **module) {
    CudaError error = program->module ? CUDA_OK : read_module(program, subject);
    *module = program->module;
    return error;
}

CudaError program_add_loaded(Image image, const char *subject, Program **program) {
    Program *added = program_add(image);
    CudaError error = read_module(added, subject);
    added->image = (Image){0};
    if (error)
        program_remove(added);
    else
        *program = added;
    return error;
}

Member *program_member(Program *program, const char *symbol, const void *host_address) {
    Member *member = g_hash_table_lookup(program->members, symbol);
    if (!member) {
        member = g_new(Member, 1);
        char *kept = g_strdup(symbol);
        *member = (Member){program, kept};
        g_hash_table_insert(program->members, kept, member);
        g_hash_table_insert(all.members, member, member);
    }
    /* Several files may hold one template's kernel. As with the host's linker, the first wins. */
    if (host_address && !member_find(host_address))
        g_hash_table_insert(all.members, (void *)host_address, member);
    return member;
}

Member *member_find(const void *address) {
    return all.members ? g_hash_table_lookup(all.members, address) : NULL;
}

static CudaError find_kernel(Member *member) {
    Module *module;
    CudaError error = program_load(member->program, symbol_demangled(member->symbol), &module);
    member->kernel = error ? NULL : module_kernel(module, member->symbol);
    if (error || member->kernel)
        return error;
    monitor_unsupported(symbol_demangled(member->symbol), "the program's PTX does not have it");
    return CUDA_INVALID_FUNCTION;
}

CudaError member_prepare(const void *address, Member **member, const KernelTraits **traits) {
    *member = member_find(address);
    if (!*member)
        return CUDA_INVALID_FUNCTION;
    CudaError error = (*member)->kernel ? CUDA_OK : find_kernel(*member);
    if (error)
        return error;
    Status status;
    *traits = kernel_prepare((*member)->kernel, &status);
    if (*traits)
        return CUDA_OK;
    monitor_unsupported(symbol_demangled((*member)->symbol), status.message);
    return CUDA_INVALID_PTX;
}

CudaError member_variable(const void *address, void **start, size_t *bytes) {
    const Member *member = member_find(address);
    if (!member)
        return CUDA_INVALID_SYMBOL;
    Module *module;
    CudaError error = program_load(member->program, symbol_demangled(member->symbol), &module);
    if (error)
        return error;
    return module_variable(module, member->symbol, start, bytes) ? CUDA_OK : CUDA_INVALID_SYMBOL;
}

static void raise_architecture(void *key, void *program, void *architecture) {
    (void)key;
    unsigned *highest = architecture;
    *highest = MAX(*highest, ((Program *)program)->least_architecture);
}

unsigned programs_architecture(void) {
    unsigned architecture = LEAST_ARCHITECTURE;
    if (all.programs)
        g_hash_table_foreach(all.programs, raise_architecture, &architecture);
    return architecture;
}

static void forget_kernel(void *symbol, void *member, void *unused) {
    (void)symbol;
    (void)unused;
    ((Member *)member)->kernel = NULL;
    ((Member *)member)->most_dynamic_shared_bytes = 0;
}

/* The host may still use a managed variable, and asks for its address only once. */
static void unload(void *key, void *value, void *unused) {
    (void)key;
    (void)unused;
    Program *program = value;
    if (!program->module || !program->image.bytes || program->has_managed_variables)
        return;
    g_hash_table_foreach(program->members, forget_kernel, NULL);
    module_unload(program->module);
    program->module = NULL;
}

void programs_reset(void) {
    if (all.programs)
        g_hash_table_foreach(all.programs, unload, NULL);
}
