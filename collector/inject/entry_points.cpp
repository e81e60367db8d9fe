// The three functions that the CUDA driver and NVTX look for in an injected library.
#include "collector/common/environment.h"
#include "collector/inject/cuda_tracer.h"
#include "collector/inject/kernel_meter.h"
#include "collector/inject/nvtx_hooks.h"
#include "collector/inject/nvtx_payload_hooks.h"
#include "collector/inject/spool_writer.h"
#include "collector/spool/measure_plan.h"

#include <pthread.h>
#include <stdio_ext.h>

namespace wg::collector {
namespace {

/// False if the library was loaded without a launcher to read its output.
bool prepareProcess() {
    static const bool isReady = [] {
        // As on a terminal. Into a file, lines would otherwise arrive long after they were printed.
        if (isAskedFor(spool::kLineBufferedVariable) && __fbufsize(stdout) != 1) {
            setlinebuf(stdout);
        }
        return SpoolFolder().isNamed() && pthread_atfork(nullptr, nullptr, SpoolFile::forgetAfterFork) == 0;
    }();
    return isReady;
}

void startCupti() {
    const LoadedCupti cupti = locateCupti();
    if (cupti.handle == nullptr) {
        SpoolWriter(SpoolFile::ofProcess()).write(spool::Status{spool::StatusCode::CuptiNotFound}, cupti.detail);
    } else if (variable(spool::kPlanVariable).empty()) {
        startCudaTracing(cupti);
    } else {
        startMeasuring(cupti);
    }
}

} // namespace
} // namespace wg::collector

/// Always reports success: a failure ends the recording, never the program's cuInit.
extern "C" [[gnu::visibility("default")]] int InitializeInjection() try {
    static std::atomic_flag hasStarted;
    if (wg::collector::prepareProcess() && !hasStarted.test_and_set()) {
        wg::collector::startCupti();
    }
    return 1;
} catch (const std::exception&) {
    return 1;
}

extern "C" [[gnu::visibility("default")]] int
InitializeInjectionNvtx2(wg::collector::NvtxExportTableGetter getTable) try {
    return wg::collector::prepareProcess() && wg::collector::installNvtxHooks(getTable) ? 1 : 0;
} catch (const std::exception&) {
    return 0;
}

extern "C" [[gnu::visibility("default")]] int
InitializeInjectionNvtxExtension(const wg::collector::nvtx::ExtensionModule* module) try {
    if (!wg::collector::prepareProcess() || module == nullptr) {
        return 0;
    }
    wg::collector::installNvtxPayloadHooks(*module);
    return 1;
} catch (const std::exception&) {
    return 0;
}
