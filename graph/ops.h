/* What ONNX says of each operator: operands, types, attributes and shapes, by opset. */
#pragma once

#include "graph/infer.h"

/* The newest opset whose definitions these schemas were compared with. */
enum { NEWEST_OPSET = 29 };

typedef enum {
    OPERAND_OPTIONAL = 1,
    OPERAND_VARIADIC = 2, /* the last operand, one or more times */
    OPERAND_SHAPE = 4,    /* its contents decide the output's shape */
    OPERAND_SELECTS = 8, /* with OPERAND_SHAPE: it is data, and only which elements are 0 decides */
    OPERAND_MOVED = 16,  /* the outputs' elements are picked from its own, unchanged */
    OPERAND_MAY_MOVE = 32,     /* the same under some attributes, such as a nearest Resize */
    OPERAND_INDEXES_AXIS = 64, /* positions in the first input, along the attribute `axis` */
    OPERAND_INDEXES_ALL = 128, /* tuples of positions in the first input */
    OPERAND_SEQUENCE = 256,    /* it must be one */
    OPERAND_ANY_CONTAINER = 512,
    OPERAND_LACKED = 1024, /* a node that has it is not implemented */
} OperandFlags;

/* What code outside ops/ may ask of an operator, in the place of its name. */
typedef enum {
    TRAIT_LITERAL = 1,     /* its one attribute is its result */
    TRAIT_PASSES_ON = 2,   /* its result is its input */
    TRAIT_CONVERTS = 4,    /* its result is its first input in another type */
    TRAIT_READS_SHAPE = 8, /* and no element */
    TRAIT_BRANCHES = 16,   /* it runs one of two subgraphs, which node_branch gives */
    TRAIT_ITERATES = 32,   /* it runs a subgraph again and again, which node_body gives */
    TRAIT_STEPS = 64, /* it ranks or rounds, so a last bit can change its result by any amount */
    TRAIT_QUANTIZED = 128,       /* it makes or reads quantized levels */
    TRAIT_MAPS = 256,            /* it runs node_body once for each slice or part of its inputs */
    TRAIT_RANDOM = 512,          /* its result differs from run to run */
    TRAIT_VENDOR = 1024,         /* a runtime defines it, and adds to it without a new opset */
    TRAIT_ANY_OUTPUT = 2048,     /* even its first output may be left out */
    TRAIT_SHAPED_BY_DATA = 4096, /* only computing it tells its outputs' shapes */
    TRAIT_DIVIDES = 8192,        /* by its last input */
    TRAIT_TANGENT = 16384,       /* it divides by the cosine of its input */
    TRAIT_SCATTERS = 32768,      /* indices say where it writes, so two threads may meet there */
    TRAITS_IDLE = TRAIT_LITERAL | TRAIT_PASSES_ON,
    TRAITS_CONTROL = TRAIT_BRANCHES | TRAIT_ITERATES | TRAIT_MAPS,
} OpTraits;

/* Types that are allowed in some opsets. */
typedef struct {
    DTypeSet dtypes;
    int since;
    int before; /* the first opset without them; 0 if there is none */
} TypeSpan;

enum { MAX_TYPE_SPANS = 10 };

typedef struct {
    const char *name;
    unsigned flags;
    TypeSpan
        types[MAX_TYPE_SPANS]; /* none for the operator's own type, which such operands share */
    int since;                 /* the first opset that has it */
    int optional_since;        /* the first opset in which OPERAND_OPTIONAL holds */
    size_t typed_as;           /* the position of an input whose type it must have; 0 for none */
} OperandSpec;

typedef struct {
    const char *name;
    int since;
    int before;     /* the first opset without it; 0 if there is none */
    bool is_lacked; /* valid, and not implemented */
} Choice;

typedef struct {
    const char *name;
    AttributeType type;
    int since;
    int before;
    bool required;
    bool names_type;       /* an INT that is a type's number */
    const Choice *choices; /* of a STRING: the default first, and a NULL name last */
    bool only_zero;        /* an INT whose other values are not implemented */
} AttributeSpec;

enum { MAX_OPERAND_SPECS = 12, MAX_TYPED_OUTPUTS = 4 };

typedef struct {
    const char *name; /* after its domain and a dot, unless that is ONNX's own */
    int since;        /* the oldest opset whose form of the operator is implemented */
    TypeSpan types[MAX_TYPE_SPANS];
    OperandSpec inputs[MAX_OPERAND_SPECS];
    int optional_outputs;                  /* after the first output; -1 for any number */
    DType output_types[MAX_TYPED_OUTPUTS]; /* where an output's type is fixed */
    const AttributeSpec *attributes;       /* a NULL name last */

    /* Sets the outputs' types and checks what the fields above cannot say. If NULL, the output has
     * the operator's own type. */
    bool (*assign_types)(Model *model, const Node *node, Status *status);

    /* Sets the outputs' shapes. Every input's shape is known, and every shape operand's contents.
     */
    bool (*infer)(const Inference *inference, const Node *node);

    /* Optional. Sets the contents of a small output, if those of the inputs allow it. */
    void (*fold)(const Inference *inference, const Node *node);

    unsigned traits;
    /* For an operator whose subgraphs take inputs: the type that it gives the one at a position. */
    Value (*body_input)(const Model *model, const Node *node, size_t position);
} OpSchema;

/* The schema of any operator but OP_UNKNOWN. */
const OpSchema *op_schema(OpKind op);

/* Whether an operator has any of some traits. OP_UNKNOWN has none. */
bool op_has(OpKind op, unsigned traits);

/* The domain of an operator's full name; empty for ONNX's own. */
Phrase op_name_domain(const char *name);

/* The rest of that name, which a node stores as its op_type. */
const char *op_name_type(const char *name);

/* The first operator of the table whose shapes are inferred as this one's are, and that like it has
 * one input or several. */
OpKind op_family(OpKind op);

/* The first operator of the table with a trait. */
OpKind op_first_with(OpTraits trait);

/* Whether an operator has an input at a position, with any of some flags. */
bool op_operand_has(OpKind op, size_t position, unsigned flags);

/* The operator with exactly this name, or OP_UNKNOWN. */
OpKind op_named(const char *name);

/* The types that an operator's own type may be at an opset. */
DTypeSet op_dtypes(OpKind op, int opset);

/* The types that an input may have at an opset. */
DTypeSet op_operand_dtypes(OpKind op, size_t position, int opset);

static inline bool operand_has_own_type(const OperandSpec *spec) {
    return spec->types[0].dtypes == 0;
}

/* The description of the input at a position, or NULL past the last. */
const OperandSpec *op_operand(OpKind op, size_t position);

/* The position of the input of that name; past the last if there is none. */
size_t op_operand_named(OpKind op, const char *name);

/* The description of an attribute, whatever the opset, or NULL. */
const AttributeSpec *op_attribute(OpKind op, const char *name);

/* The position of `text` among an attribute's choices, or -1. */
int attribute_choice(const AttributeSpec *spec, const char *text);

static inline bool opset_within(int opset, int since, int before) {
    return opset >= since && (before == 0 || opset < before);
}
