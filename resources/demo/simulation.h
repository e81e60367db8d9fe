#pragma once

#include "core/import/common/cupti_events.h"

#include <array>
#include <functional>
#include <map>
#include <random>

namespace wg::demo {

inline constexpr std::int64_t kPageable = 1;
inline constexpr std::int64_t kPinned = 2;
inline constexpr std::int64_t kOnDevice = 3;
inline constexpr std::int64_t kMemoryBytesPerS = 448'000'000'000;

/// Each does one thing at a time, and copies are numbered as CUPTI numbers their directions.
enum Engine : std::uint8_t { Compute, Upload, Download };

/// One host thread and a made-up GPU. The thread, each stream and each engine have a clock of their own.
class Simulation {
public:
    Simulation(SessionWriter& writer, const std::string& command, const std::string& threadName);

    /// Up to a tenth longer, and now and then much longer.
    std::int64_t about(std::int64_t ns);
    void work(std::int64_t ns) { advanceTo(m_hostNs + about(ns)); }
    /// All time is spent within this, and the stack is sampled each millisecond.
    void in(const SourceFrame& frame, const std::function<void()>& body);
    /// Innermost first.
    [[nodiscard]] const std::vector<SourceFrame>& stack() const { return m_stack; }
    void range(std::string_view name, const std::function<void()>& body) { nest(EventKind::Range, name, {}, body); }
    /// A range, an operator or a module's call.
    void nest(EventKind kind, std::string_view name, const Arguments& arguments, const std::function<void()>& body);

    void useStream(std::int64_t stream) { m_stream = stream; }
    TimeSpan call(std::string_view name, std::int64_t ns) { return callUntil(name, m_hostNs + 400 + about(ns)); }
    void launch(std::string_view symbol, Launch shape, std::int64_t ns);
    void fill(std::int64_t bytes, std::int64_t ns);
    /// With pinned memory.
    void copyAsync(Engine engine, std::int64_t bytes, std::int64_t ns);
    /// With pageable memory.
    void copyAndWait(Engine engine, std::int64_t bytes, std::int64_t ns, std::string_view function = "cudaMemcpy");
    void synchronise(std::string_view function = "cudaDeviceSynchronize");

private:
    static constexpr std::int64_t kDefaultStream = 7;

    void advanceTo(std::int64_t endNs);
    TimeSpan callUntil(std::string_view name, std::int64_t endNs);
    GpuWork enqueue(Engine engine, TimeSpan launchCall, std::int64_t ns);

    SessionWriter& m_writer;
    CuptiEvents m_events;
    std::mt19937 m_random{1};
    std::int64_t m_hostNs = 1;
    std::int64_t m_stream = kDefaultStream;
    std::map<std::int64_t, std::int64_t> m_streamNs;
    std::array<std::int64_t, 3> m_engineNs{};
    std::uint32_t m_correlation = 0;
    std::vector<SourceFrame> m_stack;
};

/// An example's source, from which the demos take the numbers of their lines.
class ExampleSource {
public:
    explicit ExampleSource(const std::filesystem::path& file);

    /// At the first line that holds `code`, from the first that holds `after`. Throws `Error` if there is none.
    [[nodiscard]] SourceFrame frame(std::string function, std::string_view code, std::string_view after = {}) const;

private:
    std::filesystem::path m_file;
    std::string m_text;
};

void simulatePipeline(SessionWriter& writer, const ExampleSource& source, bool isTuned);
void simulateTraining(SessionWriter& writer, const ExampleSource& source);

} // namespace wg::demo
