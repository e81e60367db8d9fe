#include "tests/support/pretend_cuda.h"

#include "core/model/cuda_terms.h"

namespace wg::test {
namespace {

constexpr double kLaunchUs = 5;
constexpr std::int64_t kLatencyNs = 3000;
constexpr std::int64_t kGapNs = 1000;
constexpr std::int64_t kWakeNs = 2000;
constexpr std::size_t kQueueLength = 1024;
constexpr std::int64_t kContext = 1;
constexpr std::int64_t kOnDevice = 3;
constexpr std::int64_t kEventSync = 1;
constexpr std::int64_t kStreamWaitEvent = 2;
constexpr std::int64_t kStreamSync = 3;
/// A block for each SM, which leaves room for other kernels beside it.
const Launch kLaunch{80, 1, 1, 256, 1, 1, 32, 0, 0};

} // namespace

PretendCuda::PretendCuda(SessionWriter& writer, std::int64_t rank)
    : m_writer(writer), m_events(writer, writer.addProcess({"host", 100 + rank, "pretend", rank})) {
    writer.describeDevice({m_events.process(), 0}, {"Test GPU", 7, 0, 80});
    m_events.addContext(kContext, 0, kDefaultStream);
}

void PretendCuda::callUntil(std::string_view name, std::int64_t endNs) {
    m_events.addCall(EventKind::RuntimeCall, {m_hostNs, endNs}, m_writer.name(EventKind::RuntimeCall, name), m_thread,
                     ++m_correlation, 0);
    sampleUntil(endNs + 100, ThreadState::Running);
}

void PretendCuda::sampleUntil(std::int64_t endNs, ThreadState state) {
    const std::int64_t firstNs = (m_hostNs + kSamplePeriodNs - 1) / kSamplePeriodNs * kSamplePeriodNs;
    for (std::int64_t ns = firstNs; ns < endNs && !m_frames.empty(); ns += kSamplePeriodNs) {
        // A wait is one sample.
        const std::int64_t lengthNs =
            state == ThreadState::Waiting ? (endNs - 1 - ns) / kSamplePeriodNs * kSamplePeriodNs : 0;
        m_writer.add({.kind = EventKind::CpuSample,
                      .span = {ns, ns + lengthNs},
                      .track = m_events.threadTrack(m_thread),
                      .name = m_writer.name(EventKind::CpuSample, m_frames.front().function),
                      .value = sampleValueOf(state, kSamplePeriodNs),
                      .stack = m_writer.stack(m_frames)});
        ns += lengthNs;
    }
    m_hostNs = endNs;
}

void PretendCuda::host(double us) {
    sampleUntil(m_hostNs + nsOf(us), ThreadState::Running);
}

void PretendCuda::sleep(double us) {
    m_frames.insert(m_frames.begin(), {.function = "clock_nanosleep", .module = "/lib/libc.so.6"});
    sampleUntil(m_hostNs + nsOf(us), ThreadState::Waiting);
    m_frames.erase(m_frames.begin());
}

void PretendCuda::function(std::string name, std::string_view place, const std::function<void()>& body) {
    const std::size_t colon = place.rfind(':');
    m_frames.insert(m_frames.begin(),
                    {.function = std::move(name),
                     .file = std::string(place.substr(0, colon)),
                     .line = std::stoi(std::string(place.substr(colon + 1))),
                     .language = place.substr(0, colon).ends_with(".cpp") ? Language::Native : Language::Python});
    body();
    m_frames.erase(m_frames.begin());
}

void PretendCuda::call(std::string_view name, double us) {
    callUntil(name, m_hostNs + nsOf(us));
}

void PretendCuda::range(std::string_view name, const std::function<void()>& body) {
    const std::int64_t startNs = std::exchange(m_hostNs, m_hostNs + 1);
    body();
    m_writer.add(
        {EventKind::Range, {startNs, m_hostNs}, m_events.threadTrack(m_thread), m_writer.name(EventKind::Range, name)});
}

void PretendCuda::traced(EventKind kind, std::string_view name, const std::function<void()>& body,
                         const Arguments& arguments) {
    const std::int64_t startNs = m_hostNs;
    host(2);
    body();
    host(2);
    m_writer.add({kind, {startNs, m_hostNs}, m_events.threadTrack(m_thread), m_writer.name(kind, name)}, arguments);
}

void PretendCuda::onOtherThread(const std::function<void()>& body) {
    ++m_thread;
    host(10);
    body();
    host(10);
    --m_thread;
}

std::int64_t PretendCuda::deviceEndNs() const {
    std::int64_t endNs = 0;
    for (const auto& [stream, ns] : m_streamEndsNs) {
        endNs = std::max(endNs, ns);
    }
    return endNs;
}

std::int64_t PretendCuda::earliestStartNs(int stream) {
    const std::int64_t readyNs =
        stream == kDefaultStream ? deviceEndNs() : std::max(m_streamEndsNs[stream], m_streamEndsNs[kDefaultStream]);
    return std::max(readyNs + kGapNs, m_hostNs + kLatencyNs);
}

GpuWork PretendCuda::occupy(int stream, std::int64_t startNs, std::int64_t endNs) {
    m_streamEndsNs[stream] = endNs;
    return {{startNs, endNs}, 0, kContext, stream, m_correlation};
}

void PretendCuda::launch(std::string_view kernel, double us, int stream) {
    launchBlocks(kernel, us, stream, *kLaunch.gridX);
}

void PretendCuda::launchBlocks(std::string_view kernel, double us, int stream, std::int64_t blocks) {
    const std::int64_t roomFromNs =
        m_kernelEndsNs.size() < kQueueLength ? 0 : m_kernelEndsNs[m_kernelEndsNs.size() - kQueueLength];
    callUntil("cudaLaunchKernel", std::max(m_hostNs, roomFromNs) + nsOf(kLaunchUs));
    const std::int64_t startNs = std::max(earliestStartNs(stream), blocks >= kFillingBlocks ? m_fullUntilNs : 0);
    m_fullUntilNs = blocks >= kFillingBlocks ? startNs + nsOf(us * 0.9) : m_fullUntilNs;
    Launch shape = kLaunch;
    shape.gridX = blocks;
    m_kernelEndsNs.push_back(startNs + nsOf(us) + m_migratingNs);
    if (m_migratingNs > 0) {
        m_events.addMigration({startNs, startNs + m_migratingNs}, 0, 1, 1 << 20);
    }
    m_events.addKernel(occupy(stream, startNs, startNs + nsOf(us) + std::exchange(m_migratingNs, 0)),
                       m_writer.name(EventKind::Kernel, kernel), shape);
}

void PretendCuda::launchGraph(std::string_view kernel, double us, int nodes) {
    call("cudaGraphLaunch", kLaunchUs);
    repeat(nodes, [&] {
        const std::int64_t startNs = earliestStartNs(1);
        m_events.addKernel(occupy(1, startNs, startNs + nsOf(us)), m_writer.name(EventKind::Kernel, kernel), kLaunch);
    });
}

void PretendCuda::collective(const std::vector<PretendCuda*>& ranks, double us, int stream) {
    std::int64_t lastStartNs = 0;
    for (PretendCuda* rank : ranks) {
        rank->call("cudaLaunchKernel", kLaunchUs);
        lastStartNs = std::max(lastStartNs, rank->earliestStartNs(stream));
    }
    for (PretendCuda* rank : ranks) {
        rank->m_events.addKernel(rank->occupy(stream, rank->earliestStartNs(stream), lastStartNs + nsOf(us)),
                                 rank->m_writer.name(EventKind::Kernel, "ncclDevKernel_AllReduce"), kLaunch);
    }
}

void PretendCuda::copy(Towards direction, std::int64_t bytes, Memory memory, int stream) {
    const bool blocks = memory == Memory::Pageable;
    const std::int64_t startNs = std::max(
        earliestStartNs(stream), std::max(m_engineEndsNs[direction] + kGapNs, m_hostNs + nsOf(kLaunchUs) + kLatencyNs));
    const std::int64_t endNs = m_engineEndsNs[direction] = startNs + 1000 + bytes / (blocks ? 6 : 12);
    callUntil(blocks ? "cudaMemcpy" : "cudaMemcpyAsync", blocks ? endNs + kWakeNs : m_hostNs + nsOf(kLaunchUs));
    const auto onHost = static_cast<std::int64_t>(memory);
    m_events.addMemcpy(occupy(stream, startNs, endNs), bytes,
                       direction == Towards::Device ? Transfer{1, onHost, kOnDevice} : Transfer{2, kOnDevice, onHost});
}

void PretendCuda::migrate(Towards direction, double us) {
    if (direction == Towards::Device) {
        m_migratingNs = nsOf(us);
    } else {
        m_events.addMigration({m_hostNs, m_hostNs + nsOf(us)}, 0, 2, 1 << 20);
        host(us);
    }
}

void PretendCuda::syncDevice() {
    callUntil("cudaDeviceSynchronize", std::max(m_hostNs, deviceEndNs()) + kWakeNs);
}

void PretendCuda::syncStream(int stream) {
    const TimeSpan span{m_hostNs + 1, std::max(m_hostNs, m_streamEndsNs[stream]) + kWakeNs};
    callUntil("cudaStreamSynchronize", span.endNs);
    m_events.addSync({span, 0, kContext, stream, m_correlation}, kStreamSync, {});
}

void PretendCuda::pollStream(int stream) {
    for (bool isDone = false; !isDone;) {
        isDone = m_hostNs >= m_streamEndsNs[stream];
        call("cudaStreamQuery", 2);
    }
}

void PretendCuda::free() {
    callUntil("cudaFree", std::max(m_hostNs, deviceEndNs()) + nsOf(100));
}

void PretendCuda::order(int firstStream, int secondStream) {
    call("cudaEventRecord", 1);
    call("cudaStreamWaitEvent", 1);
    m_streamEndsNs[secondStream] = std::max(m_streamEndsNs[secondStream], m_streamEndsNs[firstStream]);
}

void PretendCuda::recordEvent(int event, int stream) {
    const TimeSpan span{m_hostNs, m_hostNs + 1000};
    callUntil("cudaEventRecord", span.endNs);
    m_events.addSync({span, 0, kContext, stream, m_correlation}, kEventRecordSync, event);
    m_eventsNs[event] = m_streamEndsNs[stream];
}

void PretendCuda::waitForEvent(int event, int stream) {
    const TimeSpan span{m_hostNs + 1, m_hostNs + 1000};
    callUntil("cudaStreamWaitEvent", span.endNs);
    m_events.addSync({span, 0, kContext, stream, m_correlation}, kStreamWaitEvent, event);
    m_streamEndsNs[stream] = std::max(m_streamEndsNs[stream], m_eventsNs[event]);
}

void PretendCuda::syncEvent(int event) {
    const TimeSpan span{m_hostNs + 1, std::max(m_hostNs, m_eventsNs[event]) + kWakeNs};
    callUntil("cudaEventSynchronize", span.endNs);
    m_events.addSync({span, 0, kContext, -1, m_correlation}, kEventSync, event);
}

SessionPtr recordSession(const std::filesystem::path& path, const std::function<void(SessionWriter&)>& fill) {
    std::filesystem::remove(path);
    {
        SessionWriter writer(path, {"."});
        fill(writer);
        writer.finish(ignoreProgress);
    }
    return loadSession(path, path);
}

SessionPtr recordProgram(const std::filesystem::path& path, const Program& program) {
    return recordSession(path, [&](SessionWriter& writer) {
        PretendCuda cuda(writer);
        program(cuda);
        cuda.syncDevice();
    });
}

} // namespace wg::test
