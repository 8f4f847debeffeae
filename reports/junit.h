/* JUnit's XML, which CI systems show as a list of tests. */
#pragma once
#include "reports/markup.h"

typedef enum {
    JUNIT_PASSED,
    JUNIT_FAILURE,
    JUNIT_ERROR,
    JUNIT_SKIPPED,
    JUNIT_OUTCOMES
} JunitOutcome;

typedef struct {
    const char *group;
    const char *name;
    JunitOutcome outcome;
    const char *type; /* this and the next two may be NULL */
    const char *message;
    const char *details;
    double seconds;
} JunitTest;

/* A suite that is being filled. It must not move. */
typedef struct {
    Capture tests;
    uint64_t counts[JUNIT_OUTCOMES];
    double seconds;
} Junit;

/* Starts an empty suite. */
void junit_start(Junit *junit);

/* Adds a test. */
void junit_add(Junit *junit, const JunitTest *test);

/* Ends the suite, and writes it unless `path` is NULL. The file's folder is made if need be. */
bool junit_write(Junit *junit, const char *name, const char *path, Status *status);
