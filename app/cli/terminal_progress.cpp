#include "app/cli/terminal_progress.h"

#include "core/base/error.h"
#include "core/model/event.h"
#include "core/run/supervisor/signals.h"

#include <array>
#include <iostream>

namespace wg::cli {

using namespace std::chrono_literals;

TerminalProgress::TerminalProgress(OnInterrupt onInterrupt)
    : m_onInterrupt(onInterrupt), m_nextDraw(std::chrono::steady_clock::now() + 500ms),
      m_ownsSignals(catchEndingSignals()) {}

TerminalProgress::~TerminalProgress() {
    if (m_ownsSignals) {
        releaseEndingSignals();
    }
    if (m_hasDrawn) {
        std::cerr << "\r\x1b[K";
    }
}

Progress TerminalProgress::callback() {
    return [this](Stage stage, double share) { report(stage, share); };
}

void TerminalProgress::report(Stage stage, double share) {
    if (m_onInterrupt == OnInterrupt::Cancel && takeEndingSignal()) {
        throw Cancelled();
    }
    if (const auto now = std::chrono::steady_clock::now(); now >= m_nextDraw) {
        constexpr auto kVerbs =
            std::to_array<std::string_view>({"Unpacking", "Reading", "Indexing", "Copying", "Analysing", "Connecting"});
        m_nextDraw = now + 100ms;
        m_hasDrawn = isStandardErrorATerminal();
        if (m_hasDrawn) {
            std::cerr << fmt::format("\r\x1b[K{} {:.0f}%", kVerbs.at(indexOf(stage)), share * 100);
        }
    }
}

void cancelOnSignal(Stage /*stage*/, double /*share*/) {
    if (takeEndingSignal()) {
        throw Cancelled();
    }
}

} // namespace wg::cli
