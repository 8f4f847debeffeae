// Fills an image from a two-dimensional grid. Flawed, the rows are not guarded.
// Report: access out of bounds in fill
#include "../program.h"

__global__ void fill(int *image, int width, int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < width && (FLAWED || y < height))
        image[y * width + x] = 100 * y + x; // reported
}

int main() {
    DeviceArray<int> image(50 * 30);
    fill<<<dim3(4, 2), dim3(16, 16)>>>(image, 50, 30);
    expect_each(image, [](int i) { return 100 * (i / 50) + i % 50; });
    return 0;
}
