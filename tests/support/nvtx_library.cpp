// Real NVTX for a Python program, through ctypes.
#include <nvtx3/nvToolsExt.h>

extern "C" void annotate(const char* name) {
    nvtxRangePushA(name);
    nvtxRangePop();
}
