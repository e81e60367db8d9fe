#include "app/cli/terminal_progress.h"

#include "core/base/error.h"
#include "core/model/event.h"
#include "core/run/supervisor/signals.h"

#include <array>
#include <iostream>
#include <utility>

namespace wg::cli {

using namespace std::chrono_literals;

CaughtSignals::CaughtSignals() : m_ownsSignals(catchEndingSignals()) {}

CaughtSignals::~CaughtSignals() {
    if (m_ownsSignals) {
        releaseEndingSignals();
    }
}

void ProgressLine::show(Stage stage, std::optional<double> share) {
    constexpr auto kVerbs =
        std::to_array<std::string_view>({"Unpacking", "Reading", "Indexing", "Copying", "Analysing", "Connecting"});
    const auto now = std::chrono::steady_clock::now();
    if (now < m_nextDraw) {
        return;
    }
    m_nextDraw = now + 100ms;
    m_isDrawn = isStandardErrorATerminal();
    if (m_isDrawn) {
        const std::string extent =
            share ? fmt::format("{:.0f}%", *share * 100) : fmt::format("for {} s", (now - m_start + 500ms) / 1s);
        // Back at the line's start, what the next program of a pipeline prints takes its place.
        std::cerr << fmt::format("\r\x1b[K{} {}\r", kVerbs.at(indexOf(stage)), extent);
    }
}

void ProgressLine::erase() {
    if (std::exchange(m_isDrawn, false)) {
        std::cerr << "\r\x1b[K";
    }
}

void ProgressLine::postpone() {
    m_nextDraw = std::chrono::steady_clock::now() + 500ms;
}

Progress TerminalProgress::callback() {
    return [this](Stage stage, double share) {
        if (m_onInterrupt == OnInterrupt::Cancel) {
            cancelOnSignal(stage, share);
        }
        m_line.show(stage, share);
    };
}

void cancelOnSignal(Stage /*stage*/, double /*share*/) {
    if (takeEndingSignal()) {
        throw Cancelled();
    }
}

} // namespace wg::cli
