#include "gpu/ptx/module.h"

#include <stdlib.h>

#include "gpu/ptx/read/body.h"
#include "gpu/ptx/read/outline.h"

char *__cxa_demangle(const char *symbol, char *buffer, size_t *length, int *status);

Module *module_load(const char *text, size_t size, Status *status) {
    if (size > MAX_PTX_BYTES) {
        status_set(status, STATUS_INVALID, "the PTX has more than %d bytes", MAX_PTX_BYTES);
        return NULL;
    }
    Module *module = g_new0(Module, 1);
    char *copy = memcpy(arena_take(&module->arena, size + 1), text, size);
    copy[size] = '\0';
    module->text = copy;
    module->symbols = g_hash_table_new(g_str_hash, g_str_equal);
    module->files = g_hash_table_new(g_str_hash, g_str_equal);
    module->functions = g_hash_table_new(NULL, NULL);
    if (outline_read(module, status))
        return module;
    module_unload(module);
    return NULL;
}

void module_unload(Module *module) {
    LIST_EACH (variable, module->variables)
        region_free(*variable);
    g_hash_table_unref(module->symbols);
    g_hash_table_unref(module->files);
    g_hash_table_unref(module->functions);
    arena_free(&module->arena);
    g_free(module);
}

bool module_variable(const Module *module, const char *name, void **address, size_t *bytes) {
    const Symbol *symbol = g_hash_table_lookup(module->symbols, name);
    if (!symbol || !symbol->region)
        return false;
    *address = symbol->region->start;
    *bytes = symbol->region->bytes;
    return true;
}

bool module_has_lines(const Module *module) {
    return g_hash_table_size(module->files) > 0;
}

Kernel *module_kernel(const Module *module, const char *name) {
    const Symbol *symbol = g_hash_table_lookup(module->symbols, name);
    return symbol ? symbol->kernel : NULL;
}

Kernel *module_kernel_at(const Module *module, size_t index) {
    return index < module->kernels.count ? module->kernels.items[index] : NULL;
}

const char *symbol_demangled(const char *symbol) {
    char *name = g_str_has_prefix(symbol, "_Z") ? __cxa_demangle(symbol, NULL, NULL, NULL) : NULL;
    if (!name)
        return lasting_name(symbol);
    size_t end = strlen(name);
    for (int depth = 0; end > 0 && (depth > 0 || name[end - 1] == ')'); end--)
        depth += (name[end - 1] == ')') - (name[end - 1] == '(');
    name[end] = '\0';
    const char *kept = lasting_name(g_str_has_prefix(name, "void ") ? name + 5 : name);
    free(name);
    return kept;
}

const char *kernel_name(const Kernel *kernel) {
    return symbol_demangled(kernel->function->symbol);
}

static void add_shared(Kernel *kernel, SharedArray array) {
    LIST_EACH (known, kernel->shared)
        if (known->window == array.window)
            return;
    LIST_PUSH(&kernel->function->module->arena, kernel->shared, array);
    size_t *bytes = &kernel->traits.shared_bytes;
    if (array.window != RESERVED_WINDOW)
        *bytes = (*bytes + array.alignment - 1) / array.alignment * array.alignment + array.bytes;
    kernel->window_count = MAX(kernel->window_count, array.window + 1);
}

static void add_function(Kernel *kernel, const Function *function) {
    LIST_EACH (array, function->shared)
        add_shared(kernel, *array);
    LIST_EACH (block, function->blocks)
        LIST_PUSH(&function->module->arena, kernel->blocks, *block);
    kernel->synchronizes |= function->synchronizes;
    kernel->traits.local_bytes += function->local_bytes;
}

static void reach(GPtrArray *reached, GHashTable *seen, Function *function) {
    if (function->header && !function->is_kernel && g_hash_table_add(seen, function))
        g_ptr_array_add(reached, function);
}

static bool add_all_reached(Kernel *kernel, Status *status) {
    GPtrArray *reached = g_ptr_array_new();
    GHashTable *seen = g_hash_table_new(NULL, NULL);
    g_ptr_array_add(reached, kernel->function);
    guint done = 0;
    for (; done < reached->len && function_decode(reached->pdata[done], status); done++) {
        const Function *function = reached->pdata[done];
        LIST_EACH (callee, function->callees)
            reach(reached, seen, *callee);
        /* Any kernel may have stored an address, as one that makes an object does. */
        for (size_t i = 0; function->calls_by_address && i < function->module->tabled.count; i++)
            reach(reached, seen, function->module->tabled.items[i]);
    }
    bool is_whole = done == reached->len;
    for (guint i = 0; is_whole && i < reached->len; i++)
        add_function(kernel, reached->pdata[i]);
    g_hash_table_unref(seen);
    g_ptr_array_unref(reached);
    return is_whole;
}

const KernelTraits *kernel_prepare(Kernel *kernel, Status *status) {
    if (kernel->is_prepared)
        return &kernel->traits;
    if (!add_all_reached(kernel, status))
        return NULL;
    Function *function = kernel->function;
    kernel->array_in_window = ARENA_NEW(&function->module->arena, uint16_t, kernel->window_count);
    for (size_t i = 0; i < kernel->shared.count; i++)
        kernel->array_in_window[kernel->shared.items[i].window] = (uint16_t)(i + 1);
    KernelTraits *traits = &kernel->traits;
    traits->symbol = function->symbol;
    traits->name = kernel_name(kernel);
    traits->parameters = function->parameters.items;
    traits->parameter_count = function->parameters.count;
    LIST_EACH (parameter, function->parameters)
        traits->parameter_bytes = parameter->offset + parameter->bytes;
    traits->most_threads = function->most_threads;
    traits->architecture = function->module->architecture;
    kernel->is_prepared = true;
    return traits;
}

BasicBlock *const *kernel_blocks(const Kernel *kernel, size_t *count) {
    *count = kernel->blocks.count;
    return kernel->blocks.items;
}
