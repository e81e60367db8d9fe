#pragma once

#include "collector/spool/reader.h"
#include "core/import/spool/process_matcher.h"

namespace wg {

/// Turns the sampler's spool into samples.
class SpooledSamples {
public:
    SpooledSamples(const std::filesystem::path& path, const spool::FileHeader& header, SessionWriter& writer,
                   ProcessMatcher& processes)
        : m_reader(path), m_host(header.host.data()), m_writer(writer), m_matcher(processes) {}

    void poll(const std::function<void(double share)>& onProgress);
    void finish();
    [[nodiscard]] std::int64_t count() const { return m_count; }

private:
    struct Sampled {
        Process process;
        /// Only once it has a sample.
        std::optional<ProcessId> id;
    };

    void take(const spool::Record& record);
    void takeProcess(const spool::SampledProcess& process, std::string_view command);
    void takeThread(const spool::SampledThread& thread, std::string_view name);
    void takeFrame(const spool::SampledFrame& frame, std::string_view text);
    void takeSample(const spool::CpuSample& sample, std::string_view frameIds);
    ProcessId idOf(std::uint32_t pid);

    spool::Reader m_reader;
    std::string m_host;
    SessionWriter& m_writer;
    ProcessMatcher& m_matcher;
    std::unordered_map<std::uint32_t, Sampled> m_processes;
    std::unordered_map<std::uint32_t, SourceFrame> m_frames;
    /// The threads that have no name but the kernel's, which may still change.
    std::map<ScopedId, std::string> m_systemNames;
    std::int64_t m_count = 0;
};

} // namespace wg
