#pragma once

#include "core/model/entities.h"
#include "core/run/sample/method.h"

#include <memory>
#include <thread>

namespace wg::sample {

inline constexpr int kHighestRateHz = 1000;

constexpr std::int64_t periodNsOf(const RunSettings& run) {
    return 1'000'000'000 / run.sampleRateHz;
}

/// Samples every thread of a process's descendants into a spool of its own, until it is finished. It never stops a
/// thread or signals one, and a failure ends only the sampling.
class Sampler {
public:
    Sampler(int ancestor, const std::filesystem::path& spoolFolder, const RunSettings& run, const Method& method);
    ~Sampler();

    /// Gives the reason why it ended early, or nothing.
    std::string finish();

private:
    class Loop;

    std::unique_ptr<Loop> m_loop;
    std::jthread m_thread;
};

} // namespace wg::sample
