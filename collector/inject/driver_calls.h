#pragma once

#include <cuda.h>
#include <dlfcn.h>

namespace wg::collector {

/// The few functions that the collector calls in the driver that the program has loaded. They are looked up at once,
/// since at exit another thread may hold the loader's lock.
class DriverCalls {
public:
    /// Waits for the work of the calling thread's context. It is one of the few calls allowed in a callback.
    [[nodiscard]] bool synchronise() const { return m_synchronise != nullptr && m_synchronise() == CUDA_SUCCESS; }
    [[nodiscard]] bool makeCurrent(CUcontext context) const {
        return m_makeCurrent != nullptr && m_makeCurrent(context) == CUDA_SUCCESS;
    }
    [[nodiscard]] bool countDevices() const {
        int count = 0;
        return m_countDevices != nullptr && m_countDevices(&count) == CUDA_SUCCESS;
    }

private:
    template <typename Function>
    Function* find(const char* name) const {
        return m_library == nullptr ? nullptr : reinterpret_cast<Function*>(dlsym(m_library, name));
    }

    void* m_library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
    CUresult (*m_synchronise)() = find<CUresult()>("cuCtxSynchronize");
    CUresult (*m_makeCurrent)(CUcontext) = find<CUresult(CUcontext)>("cuCtxSetCurrent");
    CUresult (*m_countDevices)(int*) = find<CUresult(int*)>("cuDeviceGetCount");
};

} // namespace wg::collector
