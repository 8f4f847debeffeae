#pragma once

/* When two threads may store the same value to one place, with nothing to order them. */
typedef enum { SAME_STORES_FROM_ONE_LINE, SAME_STORES_FROM_ANY_LINE, SAME_STORES_NEVER } SameStores;
