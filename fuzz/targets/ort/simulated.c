/* The CUDA provider on the simulated GPU. */
#include "fuzz/targets/ort/ort.h"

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
