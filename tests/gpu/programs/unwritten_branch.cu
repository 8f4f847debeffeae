// Counts the flags that are set. Flawed, the upload gives a count where bytes are meant.
// Report: read of unwritten memory in count_flags
#include "../program.h"

__global__ void count_flags(const int *flags, int *count) {
    if (flags[grid_thread()]) // reported
        atomicAdd(count, 1);
}

int main() {
    std::vector<int> odd = tabulate(256, [](int i) { return i % 2; });
    DeviceArray<int> flags(256), count(zeros(1));
    CHECK(cudaMemcpy(flags, odd.data(), FLAWED ? 256 : 256 * sizeof(int), cudaMemcpyHostToDevice));
    count_flags<<<2, 128>>>(flags, count);
    EXPECT(count.download()[0] == 128);
    return 0;
}
