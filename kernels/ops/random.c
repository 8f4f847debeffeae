#include "graph/ops/random.h"

#include <xxhash.h>

#include "kernels/launchers.h"

bool launch_random(Call *call, const Node *node) {
    Distribution from = distribution_of(node);
    float seed = node_float(node, "seed", (float)node_output(node, 0));
    RandomParams params = {from.law,
                           from.first,
                           from.second,
                           call_input(call, node, 0),
                           call_output(call, node, 0),
                           call_output_count(call, node),
                           .key = XXH3_64bits_withSeed(&seed, sizeof seed, call->run)};
    if (from.law == LAW_MULTINOMIAL) {
        params.classes = call_input_shape(call, node, 0)->dims[1];
        params.samples = call_output_shape(call, node)->dims[1];
    }
    return call_each(call, KERNEL_draw_elements, params.count, &params);
}
