/* Numbers as the page writes them. */
#pragma once
#include "base/text.h"

/* Writes "1,204,000". */
Phrase count_text(uint64_t count);

/* Writes "4.2 s", "12 min" or "7.5 h". */
Phrase duration_text(double seconds);
