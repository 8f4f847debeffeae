#include "reports/html/numbers.h"

#include <inttypes.h>

Phrase count_text(uint64_t count) {
    return count < 1000 ? phrase("%" PRIu64, count)
                        : phrase("%s,%03" PRIu64, count_text(count / 1000).text, count % 1000);
}

Phrase duration_text(double seconds) {
    if (seconds < 120)
        return phrase("%.3g s", seconds);
    return seconds < 7200 ? phrase("%.3g min", seconds / 60) : phrase("%.3g h", seconds / 3600);
}
