#pragma once

#include "core/import/spool/spool_appender.h"
#include "core/run/sample/raw_stack.h"

#include <condition_variable>
#include <thread>

namespace wg::sample {

/// Looks up the samples' addresses and writes the sampler's spool, on a thread of its own: reading a large library's
/// symbols takes longer than many periods.
class SampleSink {
public:
    explicit SampleSink(const std::filesystem::path& spoolFolder);

    template <typename Fixed>
    void add(const Fixed& fixed, const std::string& text) {
        queue({.type = Fixed::kType, .fixed = std::string(bytesOf(fixed)), .text = text});
    }
    /// False if too many are waiting, and this one was dropped.
    bool add(const spool::CpuSample& sample, std::shared_ptr<const RawStack> stack);
    /// Waits until all is written. Gives the reason why writing stopped early, or nothing.
    std::string finish();

private:
    struct Item {
        spool::RecordType type{};
        std::string fixed;
        std::string text;
        std::shared_ptr<const RawStack> stack;
    };
    /// The pointer keeps its address from being used again.
    using FrameKey = std::pair<std::shared_ptr<const void>, std::uint64_t>;

    void queue(Item item);
    void serve(const std::stop_token& stop);
    void write(const spool::Record& record);
    std::string idsOf(const RawStack& stack);
    const std::string& idsOf(const FrameKey& key, const std::function<std::vector<SourceFrame>()>& lookUp);

    SpoolAppender m_spool;
    std::string m_records;
    /// One address is several frames where functions were inlined.
    std::map<FrameKey, std::string> m_ids;
    std::uint32_t m_frames = 0;
    std::string m_failure;

    std::mutex m_mutex;
    std::condition_variable_any m_stopped;
    std::vector<Item> m_waiting;
    /// Last, so that it is waited for before anything that it uses is destroyed.
    std::jthread m_thread;
};

} // namespace wg::sample
