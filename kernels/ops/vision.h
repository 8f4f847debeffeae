/* Parameters of the operators on boxes, regions and deformed windows. */
#pragma once

#include "kernels/ops/reduce.h"
#include "kernels/ops/window.h"

/* A line is one class of one sample. */
typedef struct {
    SortParams scores;
    Array boxes;
    Array most; /* these three are scalars, which may be left out */
    Array overlap;
    Array least_score;
    int64_t classes;
    bool by_centers;
    Array chosen; /* int64, like the scores */
    Array counts; /* int64, by line */
    Array output;
} SuppressionParams;

typedef struct {
    Array input;
    Array regions;
    Array samples; /* RoiAlign's; MaxRoiPool has them in the regions */
    Array output;
    int64_t count;
    int64_t channels;
    int64_t extents[2];
    int64_t bins[2];
    float scale;
    int64_t points;
    bool is_centered;
    bool takes_largest;
} RegionParams;

typedef struct {
    ConvolutionParams convolution;
    Array offsets;
    Array mask; /* may be left out */
    int64_t offset_groups;
} DeformParams;

typedef struct {
    Array theta;
    Array output;
    int64_t count;
    int axes;
    int64_t extents[3]; /* the last axis first */
    bool aligns_corners;
} AffineParams;
