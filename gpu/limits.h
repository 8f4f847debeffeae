/* The sizes of every GPU from sm_80 on. Host and device code both include this. */
#pragma once

enum {
    WARP_THREADS = 32,
    MAX_BLOCK_THREADS = 1024,
    MAX_BLOCK_DEPTH = 64,
    MAX_GRID_HEIGHT = 65535, /* and depth */
    DEFAULT_SHARED_BYTES = 48 << 10,
    RESERVED_SHARED_BYTES = 1 << 10, /* what the system takes for each block */
};

/* Gives `lane` each set bit of a 32-bit mask in turn. For the host. */
#define EACH_LANE(lane, mask)                                                                      \
    for (unsigned lane##_rest = (mask), lane = 0;                                                  \
         lane##_rest && ((lane) = (unsigned)__builtin_ctz(lane##_rest), 1);                        \
         lane##_rest &= lane##_rest - 1)
