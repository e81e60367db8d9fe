#include "core/run/sample/sample_sink.h"

#include "collector/spool/python_frames.h"
#include "core/base/this_process.h"

#include <utility>

using namespace std::chrono_literals;

namespace wg::sample {
namespace {

constexpr auto kWritingPeriod = 100ms;
constexpr std::size_t kMostWaitingItems = 100'000;
/// Forgetting only writes some frames twice, and keeps memory flat.
constexpr std::uint32_t kMostKnownFrames = 200'000;
constexpr std::size_t kMostTextBytes = 8192;

std::int64_t nanosecondsOf(auto time) {
    return std::chrono::nanoseconds(time.time_since_epoch()).count();
}

spool::FileHeader headerOfSampler() {
    spool::FileHeader header{.magic = spool::kMagic, .isOfSampler = 1};
    header.clockToEpochNs =
        nanosecondsOf(std::chrono::system_clock::now()) - nanosecondsOf(std::chrono::steady_clock::now());
    hostName().copy(header.host.data(), header.host.size() - 1);
    return header;
}

} // namespace

SampleSink::SampleSink(const std::filesystem::path& spoolFolder)
    : m_spool(spoolFolder / spool::kSamplesFileName), m_thread([this](const std::stop_token& stop) { serve(stop); }) {}

void SampleSink::queue(Item item) {
    const std::lock_guard lock(m_mutex);
    m_waiting.push_back(std::move(item));
}

bool SampleSink::add(const spool::CpuSample& sample, std::shared_ptr<const RawStack> stack) {
    const std::lock_guard lock(m_mutex);
    if (m_waiting.size() >= kMostWaitingItems) {
        return false;
    }
    m_waiting.push_back(
        {.type = spool::CpuSample::kType, .fixed = std::string(bytesOf(sample)), .stack = std::move(stack)});
    return true;
}

std::string SampleSink::finish() {
    m_thread.request_stop();
    m_thread.join();
    return m_failure;
}

void SampleSink::serve(const std::stop_token& stop) try {
    m_spool.setHeader(bytesOf(headerOfSampler()));
    for (bool isLast = false; !isLast;) {
        std::unique_lock lock(m_mutex);
        m_stopped.wait_for(lock, stop, kWritingPeriod, [] { return false; });
        isLast = stop.stop_requested();
        const std::vector<Item> items = std::exchange(m_waiting, {});
        lock.unlock();
        for (const Item& item : items) {
            write({item.type, item.fixed, item.stack ? idsOf(*item.stack) : item.text});
        }
        if (!m_records.empty()) {
            m_spool.append(std::exchange(m_records, {}));
        }
    }
} catch (const std::exception& failure) {
    m_failure = failure.what();
}

void SampleSink::write(const spool::Record& record) {
    if (!packRecord(record, m_records)) {
        m_spool.append(std::exchange(m_records, {}));
        packRecord(record, m_records);
    }
}

const std::string& SampleSink::idsOf(const FrameKey& key, const std::function<std::vector<SourceFrame>()>& lookUp) {
    const auto [known, isNew] = m_ids.try_emplace(key);
    for (const SourceFrame& frame : isNew ? lookUp() : std::vector<SourceFrame>()) {
        known->second += bytesOf(m_frames);
        const spool::SampledFrame fixed{
            .line = frame.line, .id = m_frames++, .isPython = frame.language == Language::Python ? 1U : 0U};
        write({spool::SampledFrame::kType, bytesOf(fixed),
               frame.module + '\0' + frame.function.substr(0, kMostTextBytes) + '\0' +
                   frame.file.substr(0, kMostTextBytes)});
    }
    return known->second;
}

std::string SampleSink::idsOf(const RawStack& stack) {
    if (m_frames >= kMostKnownFrames) {
        m_ids.clear();
        m_frames = 0;
    }
    std::string ids;
    const auto addNative = [&](const NativeFrame& frame) {
        ids += idsOf({frame.file, frame.file ? frame.address : 0}, [&] {
            return frame.file ? frame.file->framesAt(frame.address)
                              : std::vector<SourceFrame>{{.module = "[generated code]"}};
        });
    };
    const auto addPython = [&](const PythonFrame& frame) {
        ids += idsOf({frame.function, frame.line}, [&] {
            return std::vector<SourceFrame>{
                {frame.function->name, frame.function->file, frame.line, {}, Language::Python}};
        });
    };
    spool::interleave(stack.native, stack.python, addNative, addPython);
    return ids.substr(0, spool::kMaxTextBytes);
}

} // namespace wg::sample
