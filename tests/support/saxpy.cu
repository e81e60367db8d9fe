// The module that the scripted program loads. Tests expect the load to be on line 5.
__global__ void saxpy(int count, float factor, float* x, float* y) {
    const int i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
    if (i < count) {
        const float loaded = x[i];
        y[i] += factor * loaded;
    }
}
