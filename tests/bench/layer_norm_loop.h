/* What layer_norm.cu's kernel computes, as a plain loop. */
#pragma once

void layer_norm_loop(const float *input, const float *scale, const float *bias, float *output,
                     int rows, int width);
