/* The CUDA provider on the simulated GPU. */
#include <dlfcn.h>
#include <sys/param.h>

#include "fuzz/targets/ort/ort.h"

/* The first version of OrtAllocator, and what its functions need. */
typedef struct Allocator {
    uint32_t version;
    void *(*allocate)(struct Allocator *allocator, size_t bytes);
    void (*release)(struct Allocator *allocator, void *start);
    const OrtMemoryInfo *(*describe)(const struct Allocator *allocator);
    OrtMemoryInfo *memory;
    int (*cuda_malloc)(void **start, size_t bytes);
    int (*cuda_free)(void *start);
    int (*cuda_memset)(void *start, int value, size_t bytes);
    int (*cuda_wait)(void *stream);
} Allocator;

/* An atomic operation on a byte or a half takes the whole word around it, which CUDA's alignment
 * makes safe. */
static void *allocate(Allocator *allocator, size_t bytes) {
    size_t room = roundup(bytes, sizeof(uint32_t));
    void *start;
    if (allocator->cuda_malloc(&start, room) != 0)
        return NULL;
    if (room > bytes) {
        allocator->cuda_memset((char *)start + bytes, 0, room - bytes);
        allocator->cuda_wait(NULL);
    }
    return start;
}

static void release(Allocator *allocator, void *start) {
    allocator->cuda_free(start);
}

static const OrtMemoryInfo *describe(const Allocator *allocator) {
    return allocator->memory;
}

/* The provider has no switch for its arena, but a session may use its environment's allocator. */
bool ort_bypass_arena(OrtTarget *target, Status *status) {
    Allocator *allocator = ARENA_NEW(&target->arena, Allocator, 1);
    *allocator = (Allocator){1,
                             allocate,
                             release,
                             describe,
                             NULL,
                             dlsym(RTLD_DEFAULT, "cudaMalloc"),
                             dlsym(RTLD_DEFAULT, "cudaFree"),
                             dlsym(RTLD_DEFAULT, "cudaMemset"),
                             dlsym(RTLD_DEFAULT, "cudaStreamSynchronize")};
    return ORT_CALL(target, status, CreateMemoryInfo, "Cuda", ORT_PLAIN_ALLOCATOR, 0,
                    ORT_PLAIN_MEMORY, &allocator->memory) &&
           ORT_CALL(target, status, RegisterAllocator, target->env, (OrtAllocator *)allocator);
}

bool ort_check_simulation(const OrtTarget *target, Status *status) {
    LoggedDefect defect;
    bool has_failed = gpu_log_read(target->config->gpu_log, 0, &defect) &&
                      defect.status.code == STATUS_UNSUPPORTED;
    gpu_log_clear(target->config->gpu_log);
    return !has_failed ||
           FAIL(status, STATUS_MISSING,
                "the simulated GPU needs PTX, and cannot run the kernels of ONNX Runtime %s; "
                "install onnxruntime-gpu 1.26.0, or build one with `./build.sh --use_cuda "
                "--build_shared_lib --cmake_extra_defines CMAKE_CUDA_ARCHITECTURES=80-virtual`",
                target->identity->version);
}
