#include "collector/inject/kernel_meter.h"

#include "collector/common/environment.h"
#include "collector/inject/capture_windows.h"
#include "collector/inject/instrument.h"
#include "collector/inject/subscription.h"
#include "collector/spool/measure_plan.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <optional>
#include <utility>

namespace wg::collector {
namespace {

/// Their parameters all begin like those of cuLaunchKernel.
constexpr auto kPlainLaunches = std::to_array<CUpti_CallbackId>(
    {CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel, CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel_ptsz,
     CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel, CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel_ptsz});
constexpr auto kExtendedLaunches = std::to_array<CUpti_CallbackId>(
    {CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx, CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx_ptsz});
/// The last two are cuStreamBeginCaptureToGraph, which the headers of early CUDA 12 do not have yet.
constexpr auto kCaptureBegins = std::to_array<CUpti_CallbackId>(
    {CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCapture, CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCapture_ptsz,
     CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCapture_v2, CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCapture_v2_ptsz, 720, 721});
constexpr auto kCaptureEnds = std::to_array<CUpti_CallbackId>(
    {CUPTI_DRIVER_TRACE_CBID_cuStreamEndCapture, CUPTI_DRIVER_TRACE_CBID_cuStreamEndCapture_ptsz});
constexpr auto kWindowEdges =
    std::to_array<CUpti_CallbackId>({CUPTI_DRIVER_TRACE_CBID_cuProfilerStart, CUPTI_DRIVER_TRACE_CBID_cuProfilerStop});

bool isAmong(std::span<const CUpti_CallbackId> ids, CUpti_CallbackId id) {
    return std::ranges::count(ids, id) > 0;
}

template <typename Shape>
spool::KernelLaunch launchOf(const Shape& shape, std::uint32_t nameId) {
    return {
        nameId, {shape.gridDimX, shape.gridDimY, shape.gridDimZ}, {shape.blockDimX, shape.blockDimY, shape.blockDimZ}};
}

bool hasSucceeded(const CUpti_CallbackData& call) {
    return *static_cast<const CUresult*>(call.functionReturnValue) == CUDA_SUCCESS;
}

class Meter {
public:
    Meter(void* library, spool::MeasurePlan plan) : m_cupti{library}, m_api(library), m_plan(std::move(plan)) {}

    void start(const std::string& libraryPath);
    void onCallback(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data);

private:
    void onResource(CUpti_CallbackId id, const CUpti_ResourceData& resource);
    void saveCubin(const CUpti_ModuleResourceData& module) const;
    void enterLaunch(const CUpti_CallbackData& call);
    void leaveLaunch(CUpti_CallbackId id, const CUpti_CallbackData& call);
    void releaseInstrument();
    /// After a failure the program runs on unmeasured.
    template <typename Action>
    void attempt(Action action);

    const CuptiApi m_cupti;
    const ProfilerApi m_api;
    const spool::MeasurePlan m_plan;
    const pid_t m_pid = getpid();
    CaptureWindows& m_windows = CaptureWindows::ofProcess();
    /// A launch into a stream that is being captured only describes a graph, and waiting for the GPU would spoil that.
    std::atomic<int> m_graphCaptures = 0;

    /// Held from the entry of a planned kernel's launch to its exit. Other launches never wait: they may be what a
    /// running kernel is waiting for.
    std::mutex m_mutex;
    SpoolWriter m_writer{SpoolFile::ofProcess()};
    TextTable m_texts{m_writer};
    std::int64_t m_launches = 0;
    /// One at a time, as a GPU lends its counters to one context.
    std::unique_ptr<Instrument> m_instrument;
    CUcontext m_context = nullptr;
    bool m_isMeasuring = false;
    bool m_hasFailed = false;
};

/// Never destroyed, like the tracer.
std::atomic<Meter*> meter = nullptr;
/// The launch call for which this thread holds the mutex. CUPTI makes calls of its own inside it.
thread_local std::optional<std::uint32_t> openLaunch;

void Meter::start(const std::string& libraryPath) {
    const CUpti_CallbackFunc callback = [](void*, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data) {
        try {
            meter.load()->onCallback(domain, id, data);
        } catch (const std::exception&) {
            SpoolFile::ofProcess().setFlag(&spool::FileHeader::writeError, ENOMEM);
        }
    };
    CUpti_SubscriberHandle subscriber = subscribe(m_cupti, libraryPath, callback, m_writer);
    if (subscriber == nullptr) {
        return;
    }
    for (const auto& ids : std::initializer_list<std::span<const CUpti_CallbackId>>{
             kPlainLaunches, kExtendedLaunches, kCaptureBegins, kCaptureEnds, kWindowEdges}) {
        for (const CUpti_CallbackId id : ids) {
            m_cupti.cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, id);
        }
    }
    m_cupti.cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING);
    if (m_plan.counters.empty()) {
        m_cupti.cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_MODULE_LOADED);
    }
}

void Meter::onCallback(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data) {
    if (getpid() != m_pid) {
        return;
    }
    if (domain == CUPTI_CB_DOMAIN_RESOURCE) {
        onResource(id, *static_cast<const CUpti_ResourceData*>(data));
        return;
    }
    const auto& call = *static_cast<const CUpti_CallbackData*>(data);
    const bool isEntry = call.callbackSite == CUPTI_API_ENTER;
    if (isAmong(kPlainLaunches, id) || isAmong(kExtendedLaunches, id)) {
        isEntry ? enterLaunch(call) : leaveLaunch(id, call);
    } else if (isEntry) {
        return;
    } else if (id == CUPTI_DRIVER_TRACE_CBID_cuProfilerStart) {
        m_windows.open(nowNs(), call.correlationId);
    } else if (id == CUPTI_DRIVER_TRACE_CBID_cuProfilerStop) {
        m_windows.close(nowNs(), call.correlationId);
    } else if (isAmong(kCaptureBegins, id)) {
        m_graphCaptures += hasSucceeded(call) ? 1 : 0;
    } else if (m_graphCaptures > 0) {
        // A capture that went wrong ends too, with an error.
        --m_graphCaptures;
    }
}

void Meter::onResource(CUpti_CallbackId id, const CUpti_ResourceData& resource) {
    if (id == CUPTI_CBID_RESOURCE_MODULE_LOADED) {
        saveCubin(*static_cast<const CUpti_ModuleResourceData*>(resource.resourceDescriptor));
    } else if (!openLaunch) {
        const std::lock_guard lock(m_mutex);
        if (resource.context == m_context) {
            releaseInstrument();
        }
    }
}

void Meter::saveCubin(const CUpti_ModuleResourceData& module) const {
    CUpti_GetCubinCrcParams crc{CUpti_GetCubinCrcParamsSize, module.cubinSize, module.pCubin};
    try {
        WG_CUPTI_CALL(m_api, cuptiGetCubinCrc, &crc);
    } catch (const CuptiFailure&) {
        return;
    }
    // If it exists, another process has the same module. Without it, samples only lack their lines.
    const std::string path = std::string(variable(spool::kFolderVariable)) + '/' + spool::cubinFileName(crc.cubinCrc);
    if (std::FILE* file = std::fopen(path.c_str(), "wxe")) {
        const bool isWhole = std::fwrite(module.pCubin, 1, module.cubinSize, file) == module.cubinSize;
        if (std::fclose(file) != 0 || !isWhole) {
            unlink(path.c_str());
        }
    }
}

template <typename Action>
void Meter::attempt(Action action) {
    try {
        action();
    } catch (const std::exception& failure) {
        const auto* refusal = dynamic_cast<const CuptiFailure*>(&failure);
        m_writer.write(spool::Status{spool::StatusCode::CuptiFailed, 0,
                                     refusal != nullptr ? refusal->result : CUPTI_ERROR_OUT_OF_MEMORY},
                       failure.what());
        m_hasFailed = true;
        releaseInstrument();
    }
}

void Meter::releaseInstrument() {
    try {
        if (m_instrument) {
            m_instrument->release();
        }
        m_instrument.reset();
    } catch (const CuptiFailure&) {
        // CUPTI may still write to its buffers.
        std::ignore = m_instrument.release();
    }
    m_context = nullptr;
}

void Meter::enterLaunch(const CUpti_CallbackData& call) {
    if (openLaunch || call.symbolName == nullptr || !m_plan.kernels.contains(std::string_view(call.symbolName)) ||
        !m_windows.isOpen() || m_graphCaptures > 0) {
        return;
    }
    m_mutex.lock();
    openLaunch = call.correlationId;
    const std::int64_t number = m_launches - m_plan.launchSkip;
    if (m_hasFailed || number < 0 || (m_plan.launchCount > 0 && number >= m_plan.launchCount)) {
        return;
    }
    attempt([&] {
        if (call.context != m_context) {
            releaseInstrument();
            m_instrument = m_plan.counters.empty() ? makePcSampler(m_api, call.context, m_writer, m_texts)
                                                   : makeRangeProfiler(m_api, call.context, m_plan.counters, m_writer);
            m_context = call.context;
        }
        m_instrument->begin();
        m_isMeasuring = true;
    });
}

void Meter::leaveLaunch(CUpti_CallbackId id, const CUpti_CallbackData& call) {
    if (openLaunch != call.correlationId) {
        return;
    }
    const std::lock_guard lock(m_mutex, std::adopt_lock);
    attempt([&] {
        const std::uint32_t nameId = m_texts.idOf(call.symbolName);
        if (hasSucceeded(call)) {
            ++m_launches;
            m_writer.write(
                isAmong(kPlainLaunches, id)
                    ? launchOf(*static_cast<const cuLaunchKernel_params*>(call.functionParams), nameId)
                    : launchOf(*static_cast<const cuLaunchKernelEx_params*>(call.functionParams)->config, nameId));
        }
        if (std::exchange(m_isMeasuring, false)) {
            m_instrument->end(nameId, hasSucceeded(call));
        }
    });
    if (m_plan.launchCount > 0 && m_launches - m_plan.launchSkip >= m_plan.launchCount) {
        releaseInstrument();
    }
    openLaunch.reset();
}

} // namespace

void startMeasuring(const LoadedCupti& cupti) {
    std::ifstream plan{std::string(variable(spool::kPlanVariable))};
    meter = new Meter(cupti.handle, spool::MeasurePlan::read(plan));
    meter.load()->start(cupti.detail);
}

} // namespace wg::collector
