#include "tests/bench/layer_norm_loop.h"

#include <math.h>

void layer_norm_loop(const float *input, const float *scale, const float *bias, float *output,
                     int rows, int width) {
    for (int row = 0; row < rows; row++, input += width, output += width) {
        float sum = 0;
        float squares = 0;
        for (int i = 0; i < width; i++)
            sum += input[i];
        float mean = sum / (float)width;
        for (int i = 0; i < width; i++)
            squares += (input[i] - mean) * (input[i] - mean);
        float factor = 1 / sqrtf(squares / (float)width + 1e-5F);
        for (int i = 0; i < width; i++)
            output[i] = (input[i] - mean) * factor * scale[i] + bias[i];
    }
}
