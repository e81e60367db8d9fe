#include "core/import/spool/spooled_samples.h"

#include "core/base/text.h"
#include "core/import/common/launch_frames.h"
#include "core/model/cpu_sample.h"

#include <algorithm>
#include <iterator>

namespace wg {
namespace {

/// Leaves out our own frames between a program's call and MPI's function. Time in them alone keeps them.
void dropMpiInterception(std::vector<SourceFrame>& frames) {
    const auto isInterposed = [](const SourceFrame& frame) { return frame.library().starts_with("libwarpglass-mpi"); };
    const auto isOurs = [](const SourceFrame& frame) { return frame.library().starts_with("libwarpglass-"); };
    const auto interposed = std::ranges::find_if(frames, isInterposed);
    const auto called = std::find_if_not(std::make_reverse_iterator(interposed), frames.rend(), isOurs);
    if (interposed != frames.end() && called != frames.rend()) {
        frames.erase(called.base(), std::find_if_not(interposed, frames.end(), isInterposed));
    }
}

} // namespace

void SpooledSamples::poll(const std::function<void(double)>& onProgress) {
    m_reader.poll([this](const spool::Record& record) { take(record); }, onProgress);
}

void SpooledSamples::take(const spool::Record& record) {
    using spool::RecordType;
    switch (record.type) {
    case RecordType::SampledProcess: takeProcess(record.as<spool::SampledProcess>(), record.text); break;
    case RecordType::SampledThread: takeThread(record.as<spool::SampledThread>(), record.text); break;
    case RecordType::SampledFrame: takeFrame(record.as<spool::SampledFrame>(), record.text); break;
    case RecordType::CpuSample: takeSample(record.as<spool::CpuSample>(), record.text); break;
    case RecordType::SamplingNote: m_writer.report({Severity::Note, "sampling", std::string(record.text)}); break;
    default: break;
    }
}

void SpooledSamples::takeProcess(const spool::SampledProcess& process, std::string_view command) {
    Sampled& sampled = m_processes[process.pid];
    sampled = {.process = {.host = m_host,
                           .pid = process.pid,
                           .command = std::string(command),
                           .rank = process.hasRank != 0 ? MaybeInt(process.rank) : std::nullopt},
               .id = process.isKnown != 0 ? sampled.id : std::nullopt};
    if (sampled.id) {
        m_matcher.describeFromSampler(*sampled.id, sampled.process);
    }
}

ProcessId SpooledSamples::idOf(std::uint32_t pid) {
    Sampled& sampled = m_processes.try_emplace(pid, Sampled{.process = {.host = m_host, .pid = pid}}).first->second;
    if (!sampled.id) {
        sampled.id = m_matcher.addFromSampler(sampled.process);
    }
    return *sampled.id;
}

void SpooledSamples::takeThread(const spool::SampledThread& thread, std::string_view name) {
    const ScopedId id{idOf(thread.pid), thread.thread};
    const auto& names = m_writer.catalog().threadNames;
    if (!names.contains(id) || names.at(id) == m_systemNames[id]) {
        m_writer.nameThread(id, name);
        m_systemNames[id] = names.at(id);
    }
}

void SpooledSamples::takeFrame(const spool::SampledFrame& frame, std::string_view text) {
    if (const std::vector<std::string> parts = split(text, '\0'); parts.size() == 3) {
        m_frames[frame.id] = {.function = parts[1],
                              .file = parts[2],
                              .line = frame.line,
                              .module = parts[0],
                              .language = frame.isPython != 0 ? Language::Python : Language::Native};
    }
}

void SpooledSamples::takeSample(const spool::CpuSample& sample, std::string_view frameIds) {
    std::vector<SourceFrame> frames;
    for (std::uint32_t id = 0; frameIds.size() >= sizeof(id); frameIds.remove_prefix(sizeof(id))) {
        std::memcpy(&id, frameIds.data(), sizeof(id));
        if (const auto frame = m_frames.find(id); frame != m_frames.end()) {
            frames.push_back(frame->second);
        }
    }
    dropMpiInterception(frames);
    dropPlumbing(frames);
    const std::optional<EventId> added = m_writer.add(
        {.kind = EventKind::CpuSample,
         .span = {sample.startNs, sample.endNs},
         .track = m_writer.track({.process = idOf(sample.pid), .thread = sample.thread}),
         .name = m_writer.name(EventKind::CpuSample, frames.empty() ? kNoStack : frames.front().label()),
         .value = sampleValueOf(sample.isRunning != 0 ? ThreadState::Running : ThreadState::Waiting, sample.periodNs),
         .stack = frames.empty() ? std::nullopt : std::optional(m_writer.stack(frames))});
    m_count += added ? 1 : 0;
}

void SpooledSamples::finish() {
    if (m_reader.isDamaged()) {
        m_writer.report({Severity::Warning, "spool_damaged",
                         "The spool of CPU samples is cut or damaged. Its whole records were kept."});
    }
}

} // namespace wg
