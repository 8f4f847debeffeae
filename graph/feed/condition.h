/* Conditions on symbolic extents, such as "C % 32 == 0 and N <= 64", written as in Python or C. */
#pragma once
#include "graph/model.h"

/* A symbolic extent and the size that it has. */
typedef struct {
    const char *symbol;
    int64_t size;
} Binding;

typedef LIST(Binding) Bindings;

typedef struct Expression Expression;

typedef struct {
    const char *text;
    const Expression *root;
    Strings symbols;
} Condition;

bool condition_parse(const char *text, Arena *arena, Condition *condition, Status *status);

/* False only if the condition fails whatever the sizes of the symbols that are not bound. */
bool condition_may_hold(const Condition *condition, const Bindings *bindings);

/* A symbol's binding, or NULL. */
Binding *bindings_find(const Bindings *bindings, const char *symbol);
