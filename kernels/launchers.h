/* How each operator, and each chain of operators that fuses, is launched. A launcher is called with
 * its shapes inferred, and only if some output has elements. */
#pragma once

#include "kernels/call.h"

typedef struct {
    bool (*launch)(Call *call, const Node *node); /* NULL where inference gives the contents */
    int (*tune)(const Inference *opt, const Node *node); /* optional; the tactic is 0 without */
    int function;                                        /* a Unary or a Binary */
} KernelOp;

/* The types that the engine runs an operator in; none if it lacks the operator. */
DTypeSet kernel_dtypes(OpKind op);

/* The row of any operator but OP_UNKNOWN and OP_IF, which the engine runs itself. */
const KernelOp *kernel_op(OpKind op);

enum { LONGEST_CHAIN = 3 };

/* Nodes that each read the one before, whose output nothing else needs. */
typedef struct {
    const Node *nodes[LONGEST_CHAIN];
    int length;
} Chain;

typedef struct {
    const char *name;
    /* What each node of the chain may be; NULL after the last. */
    bool (*accepts[LONGEST_CHAIN])(const Node *node);
    /* Optional: whether this run's shapes allow it. If not, the nodes run one by one. */
    bool (*fits)(const Call *call, const Chain *chain);
    bool (*launch)(Call *call, const Chain *chain);
} Fusion;

/* Longest first. */
extern const Fusion fusions[];
extern const size_t fusion_count;

/* ops/elementwise.c */
Activation activation_of(Call *call, const Node *node);
bool launch_unary(Call *call, const Node *node);
bool launch_binary(Call *call, const Node *node);
bool launch_cast(Call *call, const Node *node);

/* ops/layout.c */
bool launch_view(Call *call, const Node *node);
bool launch_transpose(Call *call, const Node *node);
bool launch_concat(Call *call, const Node *node);

/* ops/matmul.c */
int tune_matmul(const Inference *opt, const Node *node);
bool launch_matmul(Call *call, const Node *node);
bool fused_matmul_fits(const Call *call, const Chain *chain);
bool launch_fused_matmul(Call *call, const Chain *chain);

/* ops/reduce.c */
int tune_reduce(const Inference *opt, const Node *node);
bool launch_reduce(Call *call, const Node *node);

/* ops/softmax.c */
int tune_softmax(const Inference *opt, const Node *node);
bool launch_softmax(Call *call, const Node *node);

/* ops/norm.c */
int tune_norm(const Inference *opt, const Node *node);
bool launch_norm(Call *call, const Node *node);

/* ops/resize.c */
bool launch_resize(Call *call, const Node *node);
bool launch_transposed_resize(Call *call, const Chain *chain);
