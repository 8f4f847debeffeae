/* An ONNX model in memory. Names are resolved: nodes refer to values by index, in one table for
 * the graph and all its subgraphs. */
#pragma once

#include "base/files.h"
#include "graph/op_kind.h"
#include "graph/tensor.h"

enum { MAX_GRAPH_DEPTH = 32 };

typedef int32_t ValueId;
enum { NO_VALUE = -1 }; /* an optional operand that is left out */
typedef LIST(ValueId) ValueIds;

enum { DYNAMIC_EXTENT = -1 };

/* What a value's tensors are held in, as a set. An optional may hold a sequence. */
typedef enum { CONTAINER_NONE, CONTAINER_SEQUENCE, CONTAINER_OPTIONAL } Container;

/* What the model says of a value's type and shape, or of those of the tensors in it. */
typedef struct {
    DType dtype;
    bool has_shape;
    Shape shape;                   /* may hold DYNAMIC_EXTENT */
    const char *symbols[MAX_RANK]; /* the names of dynamic extents; NULL where unnamed */
    bool is_minus_one[MAX_RANK];   /* some exporters write a dynamic extent so */
    Container container;
} Declaration;

/* Whether a declaration, which may be NULL, leaves some extent open. */
bool declaration_is_dynamic(const Declaration *declared);

typedef struct {
    const char *name;
    DType dtype;                 /* set for every value by model_check */
    const Declaration *declared; /* or NULL */
    const Tensor *initializer;   /* or NULL */
    Container container;         /* set with `dtype` */
} Value;

typedef struct Graph Graph;

/* Numbered as ONNX numbers them. Other types are read, without their contents. */
typedef enum {
    ATTRIBUTE_FLOAT = 1,
    ATTRIBUTE_INT = 2,
    ATTRIBUTE_STRING = 3,
    ATTRIBUTE_TENSOR = 4,
    ATTRIBUTE_GRAPH = 5,
    ATTRIBUTE_FLOATS = 6,
    ATTRIBUTE_INTS = 7,
    ATTRIBUTE_STRINGS = 8,
    ATTRIBUTE_SPARSE_TENSOR = 11,
    ATTRIBUTE_TYPE = 13,
} AttributeType;

typedef struct {
    const char *name;
    AttributeType type;
    float real;
    int64_t integer;
    const char *text;
    const Tensor *tensor; /* also holds FLOATS and INTS, at rank 1 */
    Graph *graph;
    Strings texts;
    const Declaration *declared; /* of a TYPE */
    Bytes packed;                /* of a foreign node: the whole attribute as it was read */
} Attribute;

typedef struct {
    OpKind op;
    const char *foreign_name; /* for OP_UNKNOWN: "Conv" or "com.microsoft.Gelu" */
    ValueIds inputs;
    ValueIds outputs;
    LIST(Attribute) attributes;
    const char *name;    /* as the user's model has it, or NULL */
    const char *lacking; /* why a node of a known operator was made OP_UNKNOWN, or NULL */
} Node;

struct Graph {
    ValueIds inputs; /* never an initializer */
    ValueIds outputs;
    ValueIds initializers;
    LIST(Node) nodes; /* each after the nodes that it reads */
};

/* The file that a model was read from. A target is given its very bytes. */
typedef struct {
    const char *path; /* NULL in a worker that was sent the bytes */
    Bytes bytes;
    size_t appended;      /* the bytes after those, if they declare the model's other outputs */
    Strings data_files;   /* the locations of its external data */
    bool has_linked_data; /* some of which lies behind a link out of its folder */
    size_t outputs;       /* how many it has; the model may have more after them */
    bool has_calls;       /* of local functions, whose inner values it cannot return */
} ModelFile;

/* A domain other than ONNX's own. */
typedef struct {
    const char *domain;
    int64_t opset;
} Import;

typedef LIST(Import) Imports;

typedef struct {
    int opset;
    int64_t ir_version;
    LIST(Value) values;
    Graph graph;
    /* Such a model is checked only in form, and most of its values have no type. */
    bool has_foreign_ops;
    Imports imports;       /* a domain that is used and not listed is at opset 1 */
    const ModelFile *file; /* NULL for one that was generated, or edited in any other way */
} Model;

/* A node, and the graph that holds it. Stale once that graph's nodes change. */
typedef struct {
    Graph *graph;
    Node *node;
} NodeSite;

typedef LIST(NodeSite) NodeSites;

/* Adds a value that nothing defines yet. */
ValueId model_add_value(Model *model, Arena *arena, const char *name, DType dtype);

/* Adds an initializer to one of the model's graphs. */
ValueId model_add_initializer(Model *model, Graph *graph, Arena *arena, const char *name,
                              Tensor tensor);

/* Every node of `graph` and of its subgraphs, each before the nodes inside it. */
NodeSites graph_all_nodes(const Graph *graph, Arena *arena);

/* The node that defines each value, or NULL, indexed by ValueId. */
const Node **model_producers(const Model *model, Arena *arena);

/* Every value that a node reads, through its subgraphs too, with repeats. */
ValueIds node_reads(const Node *node, Arena *arena);

/* The number of nodes as findings count them: with subgraphs, without Constant. */
size_t graph_node_count(const Graph *graph);

/* The oldest IR version that can hold an opset. */
int64_t ir_version_for_opset(int opset);

/* Writes "a tensor", "a sequence" and so on. */
const char *container_name(Container container);

/* The opset that a model imports of a domain other than ONNX's own, or 0. */
int64_t imports_find(const Imports *imports, const char *domain);

/* Whether a node of the graph, or of its subgraphs, has any of some traits. */
bool graph_has(const Graph *graph, unsigned traits);

/* Whether a list holds a value. */
bool value_ids_contain(const ValueIds *ids, ValueId id);

/* The types that a checked model's values have. */
DTypeSet model_dtypes(const Model *model);

/* The first value of a list that has a name, or NO_VALUE. */
ValueId model_find_named(const Model *model, const ValueIds *ids, const char *name);

/* The position of the input with a name, where "" stands for the only one. A failure lists all. */
bool model_find_input(const Model *model, const char *name, size_t *input, Status *status);

static inline Value *model_value(const Model *model, ValueId id) {
    return &model->values.items[id];
}
