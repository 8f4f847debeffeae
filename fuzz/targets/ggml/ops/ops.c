#include "fuzz/targets/ggml/ops/ops.h"

#include <dlfcn.h>

bool lowered_op_exists(const GgmlFunctions *ggml, const LoweredOp *op) {
    return op->lower && (!op->function || dlsym(ggml->library, op->function));
}

Operand *apply_unary(Lowering *lowering, const LoweredOp *op, Operand *operand) {
    Operand *(*function)(struct ggml_context *, Operand *) =
        dlsym(lowering->ggml->library, op->function);
    return function(lowering->context, fit(lowering, operand, op->takes));
}

Operand *apply_binary(Lowering *lowering, const LoweredOp *op, Operand *left, Operand *right) {
    Operand *(*function)(struct ggml_context *, Operand *, Operand *) =
        dlsym(lowering->ggml->library, op->function);
    unsigned takes = left->type == right->type ? op->takes : op->takes & ~(unsigned)TAKES_HALVES;
    return function(lowering->context, fit(lowering, left, takes), fit(lowering, right, takes));
}
