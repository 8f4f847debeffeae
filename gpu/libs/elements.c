#include "gpu/libs/elements.h"

#include <string.h>

#include "gpu/check/memory.h"
#include "gpu/check/transfer.h"
#include "gpu/libs/monitor.h"
#include "gpu/ptx/lanes/reals.h"

typedef union {
    float real_32;
    double real_64;
    uint16_t bits_16;
    int8_t integer_8;
    int32_t integer_32;
} Element;

size_t element_bytes(ElementType type) {
    static const uint8_t bytes[] = {[REAL_32] = 4,   [REAL_64] = 8,    [REAL_16] = 2,
                                    [INTEGER_8] = 1, [INTEGER_32] = 4, [BRAIN_REAL_16] = 2};
    return type < sizeof bytes ? bytes[type] : 0;
}

double element_read(const void *address, ElementType type) {
    Element element = {.real_64 = 0};
    memcpy(&element, address, element_bytes(type));
    switch (type) {
    case REAL_32:
        return element.real_32;
    case REAL_16:
        return f16_widen(element.bits_16);
    case BRAIN_REAL_16:
        return bf16_widen(element.bits_16);
    case INTEGER_8:
        return element.integer_8;
    case INTEGER_32:
        return element.integer_32;
    default:
        return element.real_64;
    }
}

void element_write(void *address, ElementType type, double value) {
    Element element = {.real_64 = value};
    if (type == REAL_32)
        element.real_32 = (float)value;
    if (type == REAL_16)
        element.bits_16 = (uint16_t)f16_narrow(float_to_odd(value));
    if (type == BRAIN_REAL_16)
        element.bits_16 = (uint16_t)bf16_narrow(float_to_odd(value));
    if (type == INTEGER_32)
        element.integer_32 = (int32_t)llrint(value);
    memcpy(address, &element, element_bytes(type));
}

/* The checker lets the host's own memory pass, which a GPU could not reach. */
bool elements_may_use(const Work *work, const void *start, size_t bytes) {
    return (!monitor_checks() || transfer_use(work, start, bytes)) && region_holding(start, bytes);
}

bool elements_may_write(const Work *work, void *start, size_t bytes) {
    return (!monitor_checks() || transfer_write(work, start, bytes)) &&
           region_holding(start, bytes);
}
