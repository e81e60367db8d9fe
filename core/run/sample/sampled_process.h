#pragma once

#include "collector/spool/secrets.h"
#include "core/run/sample/sampled_thread.h"

namespace wg::sample {

class SampledProcess {
public:
    /// `mask` knows the secrets of the run.
    SampledProcess(Sampling& sampling, CodeFiles& files, const spool::SecretMask& mask)
        : m_sampling(sampling), m_files(files), m_mask(mask) {}

    /// One that is known is left as it is.
    void addThread(const TaskStatus& task);
    [[nodiscard]] bool hasThread(int thread) const { return m_threads.contains(thread); }
    /// False once no thread is left.
    bool look(Tick tick);
    void close(Tick tick);

private:
    StackReader* readerFor(const TaskStatus& task, Tick tick);
    void describe(const TaskStatus& task);
    void noteOnce(bool& wasNoted, const std::string& text);

    Sampling& m_sampling;
    CodeFiles& m_files;
    const spool::SecretMask& m_mask;
    int m_pid = 0;
    std::map<int, SampledThread> m_threads;
    std::optional<StackReader> m_reader;
    bool m_isDescribed = false;
    bool m_isPythonNoted = false;
    bool m_areTimersNoted = false;
    bool m_isHidingNoted = false;
    int m_hiddenTicks = 0;
};

} // namespace wg::sample
