/* A node's options: the attributes and the inputs that it may do without. */
#pragma once

#include "graph/case.h"

/* An option of the node at a position of graph_all_nodes. */
typedef struct {
    size_t node;
    const char *name;
    bool is_input;
} NodeOption;

typedef LIST(NodeOption) NodeOptions;

/* Those that a checked case has. One that only says where the data lies, as an axis or a shape
 * does, is no option: without it the case is another one, and its pass says nothing. */
NodeOptions case_options(const Case *subject, Arena *arena);

/* Returns false if the case would not be valid without an option. */
bool case_without_option(const Case *subject, NodeOption option, Arena *arena, Case *edited);
