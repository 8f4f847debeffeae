/* The named properties that a target's outputs must have. */
#pragma once

#include "props/trial.h"

typedef struct {
    const char *name;
    const char *description;
    bool inside_graph; /* checked on every seen value, not only on the graph's outputs */
    /* Returns false with a message that names the element and says how far off it is. */
    bool (*holds)(const Trial *trial, const SeenValue *seen, Breach *breach);
} Property;

/* The properties, most specific first. */
extern const Property properties[];
extern const size_t property_count;

/* The name of the last and least specific property. */
extern const char reference_property[];

/* Checks each property in turn, and stops at the first that breaks. */
bool properties_hold(const Trial *trial, Breach *breach);
