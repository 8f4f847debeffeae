#include "kernels/faults.h"

#include <strings.h>

const FaultInfo fault_infos[FAULT_COUNT] = {
    [FAULT_GROUP_NORM_ONE_GROUP] = {"group-norm-one-group",
                                    "with num_groups=1, each channel is normalized alone",
                                    "NVIDIA/TensorRT#4756"},
    [FAULT_GROUP_NORM_CHANNEL_AXIS] = {"group-norm-channel-axis",
                                       "at rank 3, all groups act as one",
                                       "balisujohn/ggml_pytorch_groupnorm_mismatch"},
    [FAULT_CLIP_AFTER_MATMUL_ADD] =
        {"clip-after-matmul-add",
         "MatMul, Add and Clip with min 0 fuse to Relu, and the max is lost",
         "NVIDIA/TensorRT#4606"},
    [FAULT_IF_TRANSPOSE_RESIZE] =
        {"if-transpose-resize",
         "after If, a Transpose fused into Resize keeps the strides of the profile's opt shape",
         "NVIDIA/TensorRT#4846"},
    [FAULT_INSTANCE_NORM_BATCH] = {"instance-norm-batch",
                                   "InstanceNormalization gives NaN from a batch of 64",
                                   "microsoft/onnxruntime#8766"},
};

Fault fault_named(const char *name) {
    Fault fault = 0;
    while (fault < FAULT_COUNT && strcasecmp(fault_infos[fault].name, name) != 0)
        fault++;
    return fault;
}
