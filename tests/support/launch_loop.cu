// Launches for a second. With no GPU each launch fails, but only after it has passed through nvcc's stubs.
#include <chrono>

namespace kernels {
__global__ void plain(int* value) {
    *value = 1;
}
} // namespace kernels

template <int Value>
__global__ void templated(int* value) {
    *value = Value;
}

int main() {
    const auto end = std::chrono::steady_clock::now() + std::chrono::seconds(1);
    while (std::chrono::steady_clock::now() < end) {
        kernels::plain<<<1, 1>>>(nullptr);
        templated<3><<<1, 1>>>(nullptr);
    }
}
