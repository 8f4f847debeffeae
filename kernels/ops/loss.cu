#include "kernels/block_reduce.cuh"
#include "kernels/elements.cuh"

/* One block. A label out of range, which the specification forbids, counts for nothing. */
KERNEL pick_losses(const LossParams params) {
    float losses = 0;
    float total_weight = 0;
    for (int64_t i = threadIdx.x; i < params.count; i += blockDim.x) {
        int64_t label = load_integer(params.labels, i);
        float loss = 0;
        if (label >= 0 && label < params.classes && !(params.ignores && label == params.ignored)) {
            float weight = params.weights.address ? load_real(params.weights, label) : 1;
            loss = -weight * load_real(params.input, line_start(i, params.classes, params.inner) +
                                                         label * params.inner);
            total_weight += weight;
        }
        losses += loss;
        if (params.reduction == LOSS_EACH)
            store_real(params.output, i, loss);
    }
    losses = block_reduce(COMBINE_SUM, losses);
    total_weight = block_reduce(COMBINE_SUM, total_weight);
    if (threadIdx.x == 0 && params.reduction != LOSS_EACH)
        store_real(params.output, 0,
                   params.reduction == LOSS_MEAN ? losses / total_weight : losses);
}
