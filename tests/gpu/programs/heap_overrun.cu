// Each thread builds a list on the device's heap. Flawed, the list is an element short.
// Report: access out of bounds in build_lists
#include "../program.h"

__global__ void build_lists(int **lists, int length) {
    int *list = static_cast<int *>(malloc((length - FLAWED) * sizeof(int)));
    for (int i = 0; i < length; i++)
        list[i] = threadIdx.x + i; // reported
    lists[threadIdx.x] = list;
}

__global__ void take_first(int **lists, int *out) {
    out[threadIdx.x] = lists[threadIdx.x][0];
    free(lists[threadIdx.x]);
}

int main() {
    DeviceArray<int *> lists(32);
    DeviceArray<int> out(32);
    build_lists<<<1, 32>>>(lists, 6);
    take_first<<<1, 32>>>(lists, out);
    expect_each(out, [](int i) { return i; });
    return 0;
}
