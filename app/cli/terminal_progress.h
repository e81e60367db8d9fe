#pragma once

#include "core/base/progress.h"

#include <chrono>

namespace wg::cli {

/// One line on standard error, shown only on a terminal and only once the work has proved slow.
class TerminalProgress {
public:
    enum class OnInterrupt : std::uint8_t { Cancel, Ignore };

    /// While it lives, Ctrl+C is caught, so that cancelled work can clean up after itself.
    explicit TerminalProgress(OnInterrupt onInterrupt = OnInterrupt::Cancel);
    TerminalProgress(const TerminalProgress&) = delete;
    ~TerminalProgress();

    Progress callback();

private:
    void report(Stage stage, double share);

    OnInterrupt m_onInterrupt;
    std::chrono::steady_clock::time_point m_nextDraw;
    /// Unless they were being caught before.
    bool m_ownsSignals;
    bool m_hasDrawn = false;
};

/// A `Progress` that draws nothing, for work during which ssh may ask for a password.
void cancelOnSignal(Stage stage, double share);

} // namespace wg::cli
