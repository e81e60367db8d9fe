#pragma once

#include "core/analysis/host/host_stacks.h"

namespace wg::host {

/// Nsight Systems samples a Python thread twice: its Python frames throughout, and its native ones while it runs. So
/// that its time counts once, the first kind gives the time and the second only adds to it. Samples come in order.
class SampleJoiner {
public:
    struct Joined {
        /// Only if the process has native samples at all.
        ThreadState state = ThreadState::Waiting;
        std::optional<StackIndex> native;
    };

    /// False if Python's samples stand for its time.
    bool addNative(const Moment& sample) {
        m_native = sample;
        m_isNativeOfThisLine = true;
        return !isRecent(m_python, sample);
    }

    Joined addPython(const Moment& sample) {
        // Where Python has moved on, either of its lines may have called that code.
        m_isNativeOfThisLine = m_isNativeOfThisLine && m_python && m_python->stack == sample.stack;
        m_python = sample;
        if (!isRecent(m_native, sample)) {
            return {};
        }
        return {m_native->state, m_isNativeOfThisLine ? std::optional(m_native->stack) : std::nullopt};
    }

private:
    /// Samples do not come exactly a period apart.
    static bool isRecent(const std::optional<Moment>& earlier, const Moment& now) {
        return earlier && now.span.startNs - earlier->span.startNs <= earlier->periodNs * 3 / 2;
    }

    std::optional<Moment> m_native;
    std::optional<Moment> m_python;
    bool m_isNativeOfThisLine = false;
};

} // namespace wg::host
