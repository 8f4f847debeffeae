#include "tests/unit/support.h"

int main(void) {
    return test_graph() + test_reference() + test_simulator() + test_engine() + test_generator() +
               test_motifs() + test_operators() + test_worker() + test_steering() + test_hangs() +
               test_doubts() !=
           0;
}
