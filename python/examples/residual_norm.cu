/* A fused residual and layer norm in bfloat16, and its backward pass. One warp takes a row, and
 * each lane loads 16 bytes at a time, so the width must be a multiple of 256. */
#include <cuda_bf16.h>

constexpr int LANES = 32;
constexpr int PACK = 8;
constexpr float EPSILON = 1e-5f;

struct alignas(16) Pack {
    __nv_bfloat16 at[PACK];
};

__device__ Pack load(const __nv_bfloat16 *from) {
    return *reinterpret_cast<const Pack *>(from);
}

__device__ void store(__nv_bfloat16 *to, Pack pack) {
    *reinterpret_cast<Pack *>(to) = pack;
}

__device__ float warp_sum(float value) {
    for (int distance = LANES / 2; distance > 0; distance /= 2)
        value += __shfl_xor_sync(~0u, value, distance);
    return value;
}

#define EACH_PACK(column)                                                                          \
    for (int column = threadIdx.x * PACK; column < width; column += LANES * PACK)

/* A row's mean, and the inverse of its deviation. */
__device__ float2 row_moments(const __nv_bfloat16 *row, int width) {
    float total = 0;
    EACH_PACK(column) {
        for (float value : load(row + column).at)
            total += value;
    }
    float mean = warp_sum(total) / width;
    float squares = 0;
    EACH_PACK(column) {
        for (float value : load(row + column).at)
            squares += (value - mean) * (value - mean);
    }
    return {mean, rsqrtf(warp_sum(squares) / width + EPSILON)};
}

__global__ void forward(const __nv_bfloat16 *x, const __nv_bfloat16 *residual,
                        const __nv_bfloat16 *weight, const __nv_bfloat16 *bias, __nv_bfloat16 *sum,
                        __nv_bfloat16 *y, int width) {
    size_t first = (size_t)blockIdx.x * width;
    EACH_PACK(column) {
        Pack own = load(x + first + column), skipped = load(residual + first + column);
        for (int i = 0; i < PACK; i++)
            own.at[i] = float(own.at[i]) + float(skipped.at[i]);
        store(sum + first + column, own);
    }
    float2 moments = row_moments(sum + first, width);
    EACH_PACK(column) {
        Pack own = load(sum + first + column), gain = load(weight + column),
             shift = load(bias + column);
        for (int i = 0; i < PACK; i++)
            own.at[i] =
                (float(own.at[i]) - moments.x) * moments.y * float(gain.at[i]) + float(shift.at[i]);
        store(y + first + column, own);
    }
}

/* `dx` is the gradient of both x and the residual. `dweight` and `dbias` start at zero. */
__global__ void backward(const __nv_bfloat16 *dy, const __nv_bfloat16 *sum,
                         const __nv_bfloat16 *weight, __nv_bfloat16 *dx, float *dweight,
                         float *dbias, int width) {
    size_t first = (size_t)blockIdx.x * width;
    float2 moments = row_moments(sum + first, width);
    float level = 0, slope = 0;
    EACH_PACK(column) {
        Pack given = load(dy + first + column), own = load(sum + first + column),
             gain = load(weight + column);
        for (int i = 0; i < PACK; i++) {
            float normal = (float(own.at[i]) - moments.x) * moments.y;
            level += float(given.at[i]) * float(gain.at[i]);
            slope += float(given.at[i]) * float(gain.at[i]) * normal;
            atomicAdd(&dweight[column + i], float(given.at[i]) * normal);
            atomicAdd(&dbias[column + i], float(given.at[i]));
        }
    }
    level = warp_sum(level) / width;
    slope = warp_sum(slope) / width;
    EACH_PACK(column) {
        Pack given = load(dy + first + column), own = load(sum + first + column),
             gain = load(weight + column);
        for (int i = 0; i < PACK; i++) {
            float normal = (float(own.at[i]) - moments.x) * moments.y;
            own.at[i] =
                (float(given.at[i]) * float(gain.at[i]) - level - normal * slope) * moments.y;
        }
        store(dx + first + column, own);
    }
}
