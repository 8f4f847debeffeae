/* The interpolation filters of Resize and GridSample. */
#pragma once

#include "kernels/elements.cuh"

/* The weight of a tap at a distance, for the cubic with the coefficient `a` or else the triangle.
 */
DEVICE float filter_weight(bool cubic, float a, float distance) {
    if (!cubic)
        return fmaxf(1 - distance, 0);
    if (distance < 1)
        return ((a + 2) * distance - (a + 3)) * distance * distance + 1;
    return distance < 2 ? a * (((distance - 5) * distance + 8) * distance - 4) : 0;
}
