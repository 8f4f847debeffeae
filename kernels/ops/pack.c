#include "graph/ops/pack.h"
#include "kernels/launchers.h"

bool launch_pack(Call *call, const Node *node) {
    Array input = call_input(call, node, 0);
    Array output = call_output(call, node, 0);
    bool packs = node->op == OP_PACK;
    PackParams params = {packs ? input : output, packs ? output : input};
    return pack_form(&call->inference, node, &params.form) &&
           call_each(call, packs ? KERNEL_pack_codes : KERNEL_unpack_codes,
                     call_output_count(call, node), &params);
}

bool launch_dequantize_packed(Call *call, const Node *node) {
    BlockFormat format = (BlockFormat)node_choice(node, "format");
    BlockParams params = {call_input(call, node, 0), call_output(call, node, 0),
                          call_output_count(call, node), format, block_size_of(format)};
    return call_each(call, KERNEL_decode_blocks, params.count, &params);
}
