/* A fuzz target for the simulated GPU's reader: raw bytes as a fat binary, a cubin or PTX. */
#include "gpu/libs/image.h"
#include "gpu/ptx/module.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void decode(const char *text, size_t size) {
    Status status;
    Module *module = module_load(text, size, &status);
    if (!module)
        return;
    Kernel *kernel;
    for (size_t index = 0; (kernel = module_kernel_at(module, index)); index++)
        kernel_prepare(kernel, &status);
    module_unload(module);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Status status;
    Arena arena = {0};
    Image image = {data, size};
    const char *text;
    size_t length;
    if (image_ptx(image, image_least_architecture(image), &arena, &text, &length, &status))
        decode(text, length);
    arena_free(&arena);
    return 0;
}
