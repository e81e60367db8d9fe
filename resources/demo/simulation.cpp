#include "resources/demo/simulation.h"

#include "core/base/error.h"
#include "core/model/cpu_sample.h"
#include "core/run/debug/source_files.h"

#include <algorithm>

namespace wg::demo {
namespace {

constexpr std::uint32_t kThread = 4242;
constexpr std::int64_t kContext = 1;
constexpr std::int64_t kStreamSync = 3;
constexpr std::int64_t kContextSync = 4;
constexpr std::int64_t kSamplePeriodNs = 1'000'000;

Transfer transferOf(Engine engine, std::int64_t hostMemory) {
    return engine == Upload ? Transfer{Upload, hostMemory, kOnDevice, {}, {}, {}, {}}
                            : Transfer{Download, kOnDevice, hostMemory, {}, {}, {}, {}};
}

} // namespace

Simulation::Simulation(SessionWriter& writer, const std::string& command, const std::string& threadName)
    : m_writer(writer), m_events(writer, writer.addProcess({"", kThread, command + " (simulated)"})) {
    writer.nameThread({m_events.process(), kThread}, threadName);
    writer.describeDevice({m_events.process(), 0},
                          {"Simulated GPU", 8, 6, 48, std::int64_t{8} << 30, kMemoryBytesPerS, 4 << 20, 1'700'000, 2,
                           32, 48, 16, 65536, 65536, 102'400, 49152, 1024});
    m_events.addContext(kContext, 0, kDefaultStream);
}

std::int64_t Simulation::about(std::int64_t ns) {
    const auto permille =
        static_cast<std::int64_t>(m_random() % 50 + m_random() % 50 + (m_random() % 40 == 0 ? 350 : 0));
    return ns + ns * permille / 1000;
}

void Simulation::in(const SourceFrame& frame, const std::function<void()>& body) {
    m_stack.insert(m_stack.begin(), frame);
    body();
    m_stack.erase(m_stack.begin());
}

void Simulation::advanceTo(std::int64_t endNs) {
    const std::int64_t firstNs = (m_hostNs + kSamplePeriodNs - 1) / kSamplePeriodNs * kSamplePeriodNs;
    for (std::int64_t sampleNs = firstNs; sampleNs < endNs; sampleNs += kSamplePeriodNs) {
        m_writer.add({.kind = EventKind::CpuSample,
                      .span = {sampleNs, sampleNs},
                      .track = m_events.threadTrack(kThread),
                      .name = m_writer.name(EventKind::CpuSample, m_stack.front().function),
                      .value = sampleValueOf(ThreadState::Running, kSamplePeriodNs),
                      .stack = m_writer.stack(m_stack)});
    }
    m_hostNs = endNs;
}

void Simulation::nest(EventKind kind, std::string_view name, const Arguments& arguments,
                      const std::function<void()>& body) {
    const std::int64_t startNs = m_hostNs += 300;
    body();
    m_writer.add({kind, {startNs, m_hostNs += 300}, m_events.threadTrack(kThread), m_writer.name(kind, name)},
                 arguments);
}

TimeSpan Simulation::callUntil(std::string_view name, std::int64_t endNs) {
    const TimeSpan span{m_hostNs + 400, endNs};
    m_events.addCall(EventKind::RuntimeCall, span, m_writer.name(EventKind::RuntimeCall, name), kThread,
                     ++m_correlation, 0);
    in({.function = std::string(name), .module = "libcudart.so.13"}, [&] { advanceTo(endNs); });
    return span;
}

GpuWork Simulation::enqueue(Engine engine, TimeSpan launchCall, std::int64_t ns) {
    const std::int64_t startNs = std::max({m_streamNs[m_stream], m_engineNs[engine], launchCall.endNs + about(1800)});
    const std::int64_t endNs = m_streamNs[m_stream] = m_engineNs[engine] = startNs + about(ns);
    return {{startNs, endNs}, 0, kContext, m_stream, m_correlation};
}

void Simulation::launch(std::string_view symbol, Launch shape, std::int64_t ns) {
    shape.staticSharedBytes = shape.staticSharedBytes.value_or(0);
    shape.dynamicSharedBytes = shape.localBytesPerThread = 0;
    m_events.addKernel(enqueue(Compute, call("cudaLaunchKernel", 4200), ns), m_writer.name(EventKind::Kernel, symbol),
                       shape);
}

void Simulation::fill(std::int64_t bytes, std::int64_t ns) {
    m_events.addMemset(enqueue(Compute, call("cudaMemsetAsync", 14'000), ns), bytes,
                       {{}, {}, kOnDevice, {}, {}, {}, {}});
}

void Simulation::copyAsync(Engine engine, std::int64_t bytes, std::int64_t ns) {
    m_events.addMemcpy(enqueue(engine, call("cudaMemcpyAsync", 5000), ns), bytes, transferOf(engine, kPinned));
}

void Simulation::copyAndWait(Engine engine, std::int64_t bytes, std::int64_t ns, std::string_view function) {
    GpuWork copy = enqueue(engine, {m_hostNs, m_hostNs + about(60'000)}, ns);
    callUntil(function, copy.span.endNs + about(25'000));
    copy.correlation = m_correlation;
    m_events.addMemcpy(copy, bytes, transferOf(engine, kPageable));
}

void Simulation::synchronise(std::string_view function) {
    const TimeSpan span = callUntil(function, std::max(m_hostNs + 400, std::ranges::max(m_engineNs)) + about(2200));
    const bool isOfStream = function == "cudaStreamSynchronize";
    m_events.addSync({{span.startNs + 200, span.endNs - 200}, 0, kContext, isOfStream ? m_stream : -1, m_correlation},
                     isOfStream ? kStreamSync : kContextSync, {});
}

ExampleSource::ExampleSource(const std::filesystem::path& file) : m_file(file.filename()), m_text(sourceTextOf(file)) {}

SourceFrame ExampleSource::frame(std::string function, std::string_view code, std::string_view after) const {
    const std::size_t offset = m_text.find(code, m_text.find(after));
    if (offset == std::string::npos) {
        throw Error("{} has no line with '{}'.", m_file.string(), code);
    }
    // The window looks for files of this folder among the installed examples.
    return {.function = std::move(function),
            .file = "resources/examples" / m_file,
            .line = 1 + std::ranges::count(std::string_view(m_text).substr(0, offset), '\n'),
            .language = m_file.extension() == ".py" ? Language::Python : Language::Native};
}

} // namespace wg::demo
