/* Registering and loading device code, and finding its kernels and variables. */
#include <glib.h>

#include "gpu/libs/calls/calls.h"
#include "gpu/libs/context.h"
#include "gpu/libs/monitor.h"
#include "gpu/libs/programs.h"

static Program *register_code(const unsigned char *wrapper) {
    return program_add((Image){wrapper, SIZE_MAX});
}

static void end_registering(void) {
}

static void register_member(Program *program, const void *host_address, const char *unused,
                            const char *symbol) {
    (void)unused;
    program_member(program, symbol, host_address);
}

static void register_managed(Program *program, void **pointer, const char *unused,
                             const char *symbol) {
    (void)unused;
    program_member(program, symbol, pointer)->managed_pointer = pointer;
}

/* The host is about to use a managed variable. */
static bool start_code(Program *program) {
    Module *module;
    return monitor_connect() && program_load(program, "a __managed__ variable", &module) == CUDA_OK;
}

static CudaError load(Program **program, const unsigned char *image) {
    return image ? program_add_loaded((Image){image, SIZE_MAX}, "a module", program)
                 : CUDA_INVALID_VALUE;
}

static CudaError load_file(Program **program, const char *path) {
    GMappedFile *file = g_mapped_file_new(path, false, NULL);
    if (!file)
        return CUDA_FILE_NOT_FOUND;
    Image image = {(unsigned char *)g_mapped_file_get_contents(file),
                   g_mapped_file_get_length(file)};
    CudaError error = image.bytes ? program_add_loaded(image, path, program) : CUDA_INVALID_IMAGE;
    g_mapped_file_unref(file);
    return error;
}

static CudaError unload(Program *program) {
    if (!program_exists(program))
        return CUDA_INVALID_HANDLE;
    program_remove(program);
    return CUDA_OK;
}

static CudaError module_of(Program *program, Module **module) {
    return program_exists(program) ? program_load(program, "a module", module)
                                   : CUDA_INVALID_HANDLE;
}

static CudaError find_kernel(Member **kernel, Program *program, const char *symbol) {
    Module *module;
    CudaError error = module_of(program, &module);
    if (error || !module_kernel(module, symbol))
        return error ? error : CUDA_NOT_FOUND;
    *kernel = program_member(program, symbol, NULL);
    return CUDA_OK;
}

static CudaError find_variable(void **start, size_t *bytes, Program *program, const char *symbol) {
    Module *module;
    CudaError error = module_of(program, &module);
    if (error)
        return error;
    return module_variable(module, symbol, start ? start : &(void *){NULL},
                           bytes ? bytes : &(size_t){0})
               ? CUDA_OK
               : CUDA_NOT_FOUND;
}

/* One handle serves as a CUfunction, a CUkernel and their twins in the runtime. */
static CudaError get_handle(Member **kernel, const void *function) {
    *kernel = member_find(function);
    return *kernel ? CUDA_OK : CUDA_INVALID_FUNCTION;
}

static CudaError get_module(Program **module, Program *library) {
    *module = library;
    return program_exists(library) ? CUDA_OK : CUDA_INVALID_HANDLE;
}

static CudaError get_name(const char **name, const void *function) {
    const Member *kernel = member_find(function);
    *name = kernel ? kernel->symbol : NULL;
    return kernel ? CUDA_OK : CUDA_INVALID_FUNCTION;
}

static CudaError get_symbol_address(void **start, const void *symbol) {
    return member_variable(symbol, start, &(size_t){0});
}

static CudaError get_symbol_size(size_t *bytes, const void *symbol) {
    return member_variable(symbol, &(void *){NULL}, bytes);
}

static CudaError get_loading_mode(int *mode) {
    const int lazy = 2;
    *mode = lazy;
    return CUDA_OK;
}

const Call module_calls[] = {
    CALL("__cudaRegisterFatBinary", register_code, NEEDS_NOTHING),
    CALL("__cudaRegisterFatBinaryEnd", end_registering, NEEDS_NOTHING),
    CALL("__cudaUnregisterFatBinary", unload, NEEDS_NOTHING),
    CALL("__cudaRegisterFunction __cudaRegisterVar", register_member, NEEDS_NOTHING),
    CALL("__cudaRegisterManagedVar", register_managed, NEEDS_NOTHING),
    CALL("__cudaInitModule", start_code, NEEDS_NOTHING),
    CALL("cuModuleLoadData cuModuleLoadDataEx cuModuleLoadFatBinary cuLibraryLoadData "
         "cudaLibraryLoadData",
         load),
    CALL("cuModuleLoad cuLibraryLoadFromFile cudaLibraryLoadFromFile", load_file),
    CALL("cuModuleUnload cuLibraryUnload cudaLibraryUnload", unload, NEEDS_DEVICE),
    CALL("cuModuleGetFunction cuLibraryGetKernel cudaLibraryGetKernel", find_kernel),
    CALL("cuModuleGetGlobal cuLibraryGetGlobal cudaLibraryGetGlobal", find_variable),
    CALL("__cudaGetKernel", get_handle, NEEDS_NOTHING),
    CALL("cudaGetKernel cudaGetFuncBySymbol cuKernelGetFunction", get_handle),
    CALL("cuLibraryGetModule", get_module),
    CALL("cudaFuncGetName cuFuncGetName cuKernelGetName", get_name),
    CALL("cudaGetSymbolAddress", get_symbol_address),
    CALL("cudaGetSymbolSize", get_symbol_size),
    CALL("cuModuleGetLoadingMode", get_loading_mode, NEEDS_DEVICE),
    {0},
};
