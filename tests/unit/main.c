// Runs every suite, or the one named. `--list` names them, so that make can spread them over cores.
#include "tests/unit/support.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static const struct {
    const char *name;
    int (*run)(void);
} SUITES[] = {
    {"graph", test_graph},         {"reference", test_reference}, {"simulator", test_simulator},
    {"engine", test_engine},       {"generator", test_generator}, {"motifs", test_motifs},
    {"operators", test_operators}, {"worker", test_worker},       {"steering", test_steering},
    {"hangs", test_hangs},         {"doubts", test_doubts},
};

int main(int argc, char **argv) {
    const char *wanted = argc > 1 ? argv[1] : NULL;
    bool listing = wanted && strcmp(wanted, "--list") == 0;
    bool found = listing;
    int failures = 0;
    for (size_t i = 0; i < sizeof SUITES / sizeof *SUITES; i++) {
        if (listing) {
            puts(SUITES[i].name);
        } else if (!wanted || strcmp(wanted, SUITES[i].name) == 0) {
            found = true;
            failures += SUITES[i].run();
        }
    }
    if (!found)
        fprintf(stderr, "%s: no suite is named '%s'; --list names them\n", argv[0], wanted);
    return !found || failures != 0;
}
