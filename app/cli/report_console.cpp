#include "app/cli/report_console.h"

#include "app/cli/line_buffer.h"
#include "core/run/supervisor/signals.h"

#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <condition_variable>
#include <cstring>

namespace wg::cli {
namespace {

constexpr std::chrono::milliseconds kTick{50};
/// A share that has not been renewed for so long is of work that has ended.
constexpr std::chrono::seconds kShareLifetime{1};
/// A reader that takes nothing for so long is probably a pager, which has the screen.
constexpr std::chrono::milliseconds kPagerWait{300};

bool mayBlock(int descriptor) {
    struct stat status {};
    return isatty(descriptor) != 0 ||
           (fstat(descriptor, &status) == 0 && (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode)));
}

} // namespace

ReportConsole::ReportConsole(Stream stream)
    : m_descriptor(static_cast<int>(stream)), m_isTerminal(isatty(m_descriptor) != 0),
      m_mayBlock(mayBlock(m_descriptor)), m_ticker([this](const std::stop_token& quit) {
          std::mutex mutex;
          std::condition_variable_any never;
          for (std::unique_lock lock(mutex);
               !never.wait_for(lock, quit, kTick, [&] { return quit.stop_requested(); });) {
              tick();
          }
      }) {}

ReportConsole::ReportConsole(SessionReader& reader, Stream stream) : ReportConsole(stream) {
    reader.database().cancelOn(m_cancellation.get_token());
}

void ReportConsole::showStep() {
    const bool isFresh = std::chrono::steady_clock::now() - m_step.time < kShareLifetime;
    m_line.show(m_step.stage, isFresh ? m_step.share : std::nullopt);
}

void ReportConsole::tick() {
    const std::unique_lock lock(m_mutex, std::try_to_lock);
    if (!isCancelled() && lock) {
        showStep();
    }
}

bool ReportConsole::isCancelled() {
    if (takeEndingSignal()) {
        m_cancellation.request_stop();
    }
    return m_cancellation.stop_requested();
}

void ReportConsole::throwIfCancelled() {
    if (isCancelled()) {
        throw Cancelled();
    }
}

Progress ReportConsole::progress() {
    return [this](Stage stage, double share) {
        throwIfCancelled();
        const std::scoped_lock lock(m_mutex);
        m_step = {.stage = stage, .share = share};
    };
}

std::string_view ReportConsole::awaitRoomFor(std::string_view lines) {
    // A line that has been begun is finished, unless nobody reads it.
    if (!m_isWithinLine) {
        throwIfCancelled();
    }
    if (!m_mayBlock) {
        return lines;
    }
    pollfd room{m_descriptor, POLLOUT, 0};
    for (auto waited = kTick; poll(&room, 1, kTick.count()) <= 0; waited += kTick) {
        throwIfCancelled();
        if (waited >= kPagerWait) {
            m_line.postpone();
        }
    }
    if (!m_isTerminal) {
        // Waiting for the reader does not outdate the share.
        m_step.time = std::chrono::steady_clock::now();
        showStep();
    }
    const std::string_view most = lines.substr(0, PIPE_BUF);
    const std::size_t end = m_isWithinLine ? most.find('\n') : most.rfind('\n');
    return end == std::string_view::npos ? most : most.substr(0, end + 1);
}

void ReportConsole::send(std::string_view lines) {
    const std::scoped_lock lock(m_mutex);
    if (m_isTerminal) {
        m_line.erase();
    }
    while (!lines.empty()) {
        const std::string_view piece = awaitRoomFor(lines);
        const ssize_t bytes = write(m_descriptor, piece.data(), piece.size());
        if (bytes < 0 && errno != EINTR && errno != EAGAIN) {
            throw Error("Cannot write the report: {}.", std::strerror(errno));
        }
        if (bytes > 0) {
            m_hasPrinted = true;
            m_isWithinLine = piece[static_cast<std::size_t>(bytes) - 1] != '\n';
            lines.remove_prefix(static_cast<std::size_t>(bytes));
        }
    }
    // Lines that keep coming are progress enough.
    if (m_isTerminal) {
        m_line.postpone();
    }
}

void ReportConsole::print(const std::function<void(std::ostream&)>& write) {
    LineBuffer buffer([this](std::string_view lines) { send(lines); });
    std::ostream out(&buffer);
    // Otherwise the stream would swallow what its buffer throws.
    out.exceptions(std::ios::badbit);
    try {
        write(out);
        out.flush();
    } catch (const Cancelled&) {
        if (m_hasPrinted) {
            throw CutShort();
        }
        throw;
    }
}

} // namespace wg::cli
