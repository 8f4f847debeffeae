/* The sizes of every GPU from sm_80 on. Host and device code both include this. */
#pragma once

enum { WARP_THREADS = 32, MAX_BLOCK_THREADS = 1024 };
