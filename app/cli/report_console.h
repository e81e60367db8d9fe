#pragma once

#include "app/cli/terminal_progress.h"
#include "core/analysis/paging/paged_memory.h"
#include "core/base/error.h"
#include "core/storage/session.h"

#include <mutex>
#include <ostream>
#include <thread>

namespace wg::cli {

/// Cancelled once some of a report had been printed.
class CutShort : public Cancelled {};

/// For the time in which a command computes and prints its report. It shows progress, also of work that reports none,
/// and keeps that clear of the report's lines. Ctrl+C stops the work, and the report ends with a whole line.
class ReportConsole {
public:
    enum class Stream : std::uint8_t { Output = 1, Error = 2 };

    explicit ReportConsole(Stream stream = Stream::Output);
    /// Ctrl+C then stops whatever reads through `reader`.
    explicit ReportConsole(SessionReader& reader, Stream stream = Stream::Output);

    Progress progress();
    /// Runs `write`, which may compute as it goes, and prints what that writes.
    void print(const std::function<void(std::ostream&)>& write);
    /// For the end of work after which nothing is printed here, so that a late Ctrl+C is not lost.
    void throwIfCancelled();

private:
    struct Step {
        Stage stage = Stage::Analysing;
        std::optional<double> share;
        std::chrono::steady_clock::time_point time = std::chrono::steady_clock::now();
    };

    void showStep();
    void tick();
    bool isCancelled();
    void send(std::string_view lines);
    /// Of `lines`, the start that can be written without blocking for long.
    std::string_view awaitRoomFor(std::string_view lines);

    int m_descriptor;
    bool m_isTerminal;
    /// A pipe or a terminal, whose reader may take its time.
    bool m_mayBlock;
    bool m_hasPrinted = false;
    bool m_isWithinLine = false;
    CaughtSignals m_signals;
    std::stop_source m_cancellation;
    /// Held while lines are sent, so that nothing is drawn then.
    std::mutex m_mutex;
    ProgressLine m_line;
    Step m_step;
    PagingWatch m_watch{[this] { throwIfCancelled(); }};
    /// Last, so that it ends before what it uses.
    std::jthread m_ticker;
};

} // namespace wg::cli
