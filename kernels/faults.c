#include "kernels/faults.h"

#include <strings.h>

#define GEOMETRY "launch geometry"
#define INDEX "32-bit index"
#define RACE "barrier or race"
#define TAIL "tail or padding"
#define NUMERICS "numerics"
#define FUSION "fusion or rewrite"
#define STATE "shape or session state"
#define LAYOUT "batch or layout"
#define SEMANTICS "operator semantics"

const FaultInfo fault_infos[FAULT_COUNT] = {
    [FAULT_GROUP_NORM_ONE_GROUP] = {"group-norm-one-group", SEMANTICS,
                                    "with num_groups=1, each channel is normalized alone",
                                    "NVIDIA/TensorRT#4756"},
    [FAULT_GROUP_NORM_CHANNEL_AXIS] = {"group-norm-channel-axis", LAYOUT,
                                       "at rank 3, all groups act as one",
                                       "balisujohn/ggml_pytorch_groupnorm_mismatch"},
    [FAULT_CLIP_AFTER_MATMUL_ADD] =
        {"clip-after-matmul-add", FUSION,
         "MatMul, Add and Clip with min 0 fuse to Relu, and the max is lost",
         "NVIDIA/TensorRT#4606"},
    [FAULT_IF_TRANSPOSE_RESIZE] =
        {"if-transpose-resize", STATE,
         "after If, a Transpose fused into Resize keeps the strides of the opt shape",
         "NVIDIA/TensorRT#4846"},
    [FAULT_INSTANCE_NORM_BATCH] = {"instance-norm-batch", LAYOUT,
                                   "InstanceNormalization gives NaN from a batch of 64",
                                   "microsoft/onnxruntime#8766"},
    [FAULT_BROADCAST_GRID_Y] =
        {"broadcast-grid-y", GEOMETRY,
         "a broadcast puts an extent on the grid's y axis, which ends at 65535",
         "ggml-org/llama.cpp#13384"},
    [FAULT_RESIZE_ANTIALIAS_GRID] =
        {"resize-antialias-grid", GEOMETRY,
         "an antialiased cubic downscale covers only whole warps of its output",
         "microsoft/onnxruntime#25264"},
    [FAULT_SOFTMAX_ROW_OFFSET] = {"softmax-row-offset", INDEX, "Softmax's row offset wraps",
                                  "microsoft/onnxruntime#32299"},
    [FAULT_LAYER_NORM_ROW_OFFSET] = {"layer-norm-row-offset", INDEX,
                                     "LayerNormalization reads its row at an offset that wraps",
                                     "pytorch/pytorch#181555"},
    [FAULT_SOFTMAX_SCRATCH_REUSE] =
        {"softmax-scratch-reuse", RACE,
         "Softmax's second reduction reuses shared memory with no barrier",
         "ggml-org/llama.cpp#5853"},
    [FAULT_MATMUL_TILE_BARRIER] = {"matmul-tile-barrier", RACE,
                                   "the next tile is loaded while the last is still read",
                                   "ggml-org/llama.cpp#13294"},
    [FAULT_TRANSPOSE_PARTIAL_BARRIER] = {"transpose-partial-barrier", RACE,
                                         "in a short last tile, only some warps reach the barrier",
                                         "ggml-org/llama.cpp#13469"},
    [FAULT_REDUCE_SHARED_STORE] =
        {"reduce-shared-store", RACE,
         "every block of a long reduction also stores the first output, with the right value"},
    [FAULT_SOFTMAX_ODD_WIDTH] =
        {"softmax-odd-width", TAIL,
         "with several rows of an odd width above 32, the sum misses the last element",
         "pytorch/pytorch#147284"},
    [FAULT_MATMUL_DIRTY_PADDING] =
        {"matmul-dirty-padding", TAIL,
         "one tile's padding is left unwritten, to be multiplied by zero",
         "ggml-org/llama.cpp#8572"},
    [FAULT_BINARY_VECTOR_OVERRUN] = {"binary-vector-overrun", TAIL,
                                     "from 64 elements, a tail of 3 is taken as a whole vector",
                                     "ggml-org/llama.cpp#2136"},
    [FAULT_CONCAT_MISALIGNED] = {"concat-misaligned", TAIL,
                                 "Concat copies by vectors to an offset that is only even"},
    [FAULT_NORM_ONE_PASS] = {"norm-one-pass", NUMERICS,
                             "LayerNormalization's variance is E[x²] - E[x]²",
                             "pytorch/pytorch#40302"},
    [FAULT_NORM_UNBIASED_VARIANCE] =
        {"norm-unbiased-variance", NUMERICS,
         "from 512 elements a group, the variance is divided by n - 1"},
    [FAULT_NORM_EPSILON_OUTSIDE] =
        {"norm-epsilon-outside", NUMERICS,
         "InstanceNormalization adds its default epsilon outside the root"},
    [FAULT_REDUCE_HALF_ACCUMULATOR] = {"reduce-half-accumulator", NUMERICS,
                                       "a float16 reduction accumulates in float16",
                                       "microsoft/onnxruntime#29034"},
    [FAULT_FUSED_ADD_OPERAND] =
        {"fused-add-operand", FUSION,
         "a fused Add loses its other operand when the product comes second",
         "ggml-org/llama.cpp#15660"},
    [FAULT_REDUCE_MEAN_OPT_COUNT] = {"reduce-mean-opt-count", STATE,
                                     "ReduceMean divides by the count at the opt shape",
                                     "NVIDIA/TensorRT#4250"},
    [FAULT_IF_STALE_BRANCH] = {"if-stale-branch", STATE,
                               "from the third run, If takes the branch that it took before",
                               "microsoft/onnxruntime#9799"},
    [FAULT_MATMUL_BATCH_STRIDE] =
        {"matmul-batch-stride", LAYOUT,
         "with a partly broadcast batch, every sample gets the first matrix",
         "pytorch/pytorch#107842"},
    [FAULT_SOFTMAX_OLD_OPSET] = {"softmax-old-opset", SEMANTICS,
                                 "before opset 13, Softmax does not flatten the later axes"},
    [FAULT_ATTENTION_PADDED_TILE] =
        {"attention-padded-tile", TAIL,
         "a soft cap gives the padding of the last key tile a finite score",
         "ggml-org/llama.cpp#29034"},
    [FAULT_ATTENTION_CACHE_OFFSET] =
        {"attention-cache-offset", STATE,
         "with several queries, the whole tiles of past keys are skipped", "openai/gpt-oss#196"},
    [FAULT_ATTENTION_HEAD_MAPPING] = {"attention-head-mapping", LAYOUT,
                                      "query heads take the key heads in turn, and not in groups",
                                      "ekzhang/jax-js#180"},
    [FAULT_ROTARY_BATCH_POSITION] =
        {"rotary-batch-position", LAYOUT,
         "positions that are not listed count on from one sample into the next",
         "turboderp/exllama#101"},
    [FAULT_NBITS_SPLIT_SCALE] =
        {"nbits-split-scale", LAYOUT,
         "each pass of a warp over a long column takes the scales of its first pass",
         "NVIDIA/cutlass#3537"},
    [FAULT_NBITS_LAST_BLOCK] = {"nbits-last-block", TAIL,
                                "a partial block after whole ones is not multiplied by its scale",
                                "pytorch/FBGEMM#6159"},
};

Fault fault_named(const char *name) {
    Fault fault = 0;
    while (fault < FAULT_COUNT && strcasecmp(fault_infos[fault].name, name) != 0)
        fault++;
    return fault;
}
