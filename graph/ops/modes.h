/* String attributes as enumerations, in the order of their schemas' choices. Device code may
 * include this. */
#pragma once

typedef enum { PAD_CONSTANT, PAD_REFLECT, PAD_EDGE, PAD_WRAP } PadMode;

typedef enum { SCATTER_NONE, SCATTER_ADD, SCATTER_MUL, SCATTER_MAX, SCATTER_MIN } ScatterReduction;

typedef enum { AUTO_PAD_NOT_SET, AUTO_PAD_SAME_UPPER, AUTO_PAD_SAME_LOWER, AUTO_PAD_VALID } AutoPad;

typedef enum { GRID_LINEAR, GRID_NEAREST, GRID_CUBIC } GridMode;

typedef enum { GRID_ZEROS, GRID_BORDER, GRID_REFLECTION } GridPadding;
