// Runs every suite, or the one named. `--list` names them, so that make can spread them over cores.
#include "tests/unit/support.h"

#include <stdio.h>
#include <string.h>

static const struct {
    const char *name;
    int (*run)(void);
} SUITES[] = {
    {"graph", test_graph},         {"reference", test_reference}, {"simulator", test_simulator},
    {"engine", test_engine},       {"generator", test_generator}, {"motifs", test_motifs},
    {"operators", test_operators}, {"worker", test_worker},       {"steering", test_steering},
    {"hangs", test_hangs},         {"refusable", test_refusable}, {"origins", test_origins},
    {"rewrites", test_rewrites},   {"balls", test_balls},         {"streams", test_streams},
};
static const size_t SUITE_COUNT = sizeof SUITES / sizeof *SUITES;

static int run_all(void) {
    int failures = 0;
    for (size_t i = 0; i < SUITE_COUNT; i++)
        failures += SUITES[i].run();
    return failures != 0;
}

int main(int argc, char **argv) {
    if (argc < 2)
        return run_all();
    if (strcmp(argv[1], "--list") == 0) {
        for (size_t i = 0; i < SUITE_COUNT; i++)
            puts(SUITES[i].name);
        return 0;
    }
    for (size_t i = 0; i < SUITE_COUNT; i++)
        if (strcmp(argv[1], SUITES[i].name) == 0)
            return SUITES[i].run() != 0;
    fprintf(stderr, "%s: no suite is named '%s'; --list names them\n", argv[0], argv[1]);
    return 1;
}
