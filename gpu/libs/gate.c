#include "gpu/libs/gate.h"

Word opsieve_gate(Export *symbol, const void *return_address, Word first, va_list rest) {
    (void)return_address;
    (void)first;
    (void)rest;
    return symbol->library == LIBCUBLAS ? 15 : 801; /* not supported */
}
