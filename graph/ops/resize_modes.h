/* Resize's string attributes, in the order of their schema's choices. Device code includes this. */
#pragma once

typedef enum { RESIZE_NEAREST, RESIZE_LINEAR, RESIZE_CUBIC } ResizeMode;

typedef enum {
    MAPPING_HALF_PIXEL,
    MAPPING_ASYMMETRIC,
    MAPPING_ALIGN_CORNERS,
    MAPPING_PYTORCH_HALF_PIXEL,
    MAPPING_CROP,
    MAPPING_HALF_PIXEL_SYMMETRIC,
    MAPPING_TF_HALF_PIXEL,
} ResizeMapping;

typedef enum { ROUND_PREFER_FLOOR, ROUND_PREFER_CEIL, ROUND_FLOOR, ROUND_CEIL } ResizeRounding;

typedef enum { ASPECT_STRETCH, ASPECT_NOT_LARGER, ASPECT_NOT_SMALLER } ResizeAspect;
