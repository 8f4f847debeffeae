/* What --require and --val-range ask of every case that a target is given. */
#pragma once
#include "graph/feed/condition.h"
#include "graph/feed/feed.h"

/* A zeroed one asks nothing. */
typedef struct {
    const Model *model; /* whose inputs the conditions and the ranges name; or NULL */
    LIST(Condition) conditions;
    NumberLists ranges;
    bool is_finite;
    bool is_nonempty;
} Requirements;

/* NaN lies outside all bounds. */
typedef struct {
    bool are_set;
    double low;
    double high;
} Bounds;

/* Adds what one --require says. `text` is not copied. */
bool requirements_add(Requirements *required, const char *text, Arena *arena, Status *status);

/* Sets the model, which may be NULL. Fails if it lacks a symbol or an input that is named. */
bool requirements_set_model(Requirements *required, const Model *model, Status *status);

/* Whether a condition names a symbol, which may be NULL. */
bool requirements_name(const Requirements *required, const char *symbol);

/* Whether the conditions can all hold with these sizes. */
bool requirements_allow(const Requirements *required, const Bindings *bindings);

/* The bounds of the input with a name. */
Bounds requirements_bounds(const Requirements *required, const char *name);

/* Whether all of a tensor's elements are within bounds. */
bool bounds_hold(Bounds bounds, const Tensor *tensor);

/* Fails as STATUS_UNSUPPORTED, naming the requirement, if a case breaks one. */
bool requirements_check(const Requirements *required, const Case *subject, Status *status);

/* Whether a case has the very graph of a model, and inputs such as that declares. */
bool case_is_of_model(const Case *subject, const Model *model);
