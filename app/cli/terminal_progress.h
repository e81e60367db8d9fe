#pragma once

#include "core/base/progress.h"

#include <chrono>
#include <optional>

namespace wg::cli {

/// While it lives, Ctrl+C is caught, so that cancelled work can clean up after itself.
class CaughtSignals {
public:
    CaughtSignals();
    CaughtSignals(const CaughtSignals&) = delete;
    ~CaughtSignals();

private:
    /// Unless they were being caught before.
    bool m_ownsSignals;
};

/// One line on standard error, shown only on a terminal and only once the work has proved slow.
class ProgressLine {
public:
    ProgressLine() { postpone(); }
    ProgressLine(const ProgressLine&) = delete;
    ~ProgressLine() { erase(); }

    /// With no share, it shows the time that has passed.
    void show(Stage stage, std::optional<double> share);
    void erase();
    /// Draws nothing for a while.
    void postpone();

private:
    std::chrono::steady_clock::time_point m_start = std::chrono::steady_clock::now();
    std::chrono::steady_clock::time_point m_nextDraw;
    bool m_isDrawn = false;
};

/// Shows the progress of work that reports it often, and cancels that work at Ctrl+C.
class TerminalProgress {
public:
    enum class OnInterrupt : std::uint8_t { Cancel, Ignore };

    explicit TerminalProgress(OnInterrupt onInterrupt = OnInterrupt::Cancel) : m_onInterrupt(onInterrupt) {}

    Progress callback();

private:
    OnInterrupt m_onInterrupt;
    CaughtSignals m_signals;
    ProgressLine m_line;
};

/// A `Progress` that draws nothing, for work during which ssh may ask for a password.
void cancelOnSignal(Stage stage, double share);

} // namespace wg::cli
