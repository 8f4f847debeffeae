/* BatchNormalization of one element, alone or as a convolution's epilogue. */
#pragma once

#include "kernels/elements.cuh"

DEVICE float normalize_channel(const ChannelStatistics *statistics, int64_t channel, float x) {
    float gain = load_real(statistics->scale, channel) /
                 sqrtf(load_real(statistics->variance, channel) + statistics->epsilon);
    return (x - load_real(statistics->mean, channel)) * gain + load_real(statistics->bias, channel);
}
