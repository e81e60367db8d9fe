#include "core/run/sample/sampled_process.h"

#include "collector/spool/rank.h"
#include "core/base/text.h"

#include <fmt/format.h>

#include <utility>

namespace wg::sample {
namespace {

/// Threads that have long been asleep take turns, so that any number of them cost the same.
constexpr std::size_t kDormantLooksPerTick = 8;
/// A process is hidden for a moment as it starts or ends.
constexpr int kTicksUntilHidden = 10;

std::vector<std::string> wordsOf(TaskId task, std::string_view file) {
    std::vector<std::string> words = split(readTaskFile(task, file), '\0');
    words.pop_back();
    return words;
}

} // namespace

void SampledProcess::addThread(const TaskStatus& task) {
    m_pid = task.id.process;
    m_threads.try_emplace(task.id.thread, m_sampling, task);
}

void SampledProcess::describe(const TaskStatus& task) {
    const std::vector<std::string> words = wordsOf(task.id, "cmdline");
    const std::vector<std::string> variables = wordsOf(task.id, "environ");
    spool::SecretMask mask = m_mask;
    for (const std::string& variable : variables) {
        mask.learn(std::span(&variable, 1));
    }
    mask.learn(words);
    const std::optional<std::uint32_t> rank = spool::rankFrom([&](std::string_view name) {
        const std::string start = fmt::format("{}=", name);
        const auto found =
            std::ranges::find_if(variables, [&](const std::string& each) { return each.starts_with(start); });
        return found == variables.end() ? std::string() : found->substr(start.size());
    });
    m_sampling.sink.add(
        spool::SampledProcess{.pid = static_cast<std::uint32_t>(task.ownId.process),
                              .isKnown = std::exchange(m_isDescribed, true) ? 1U : 0U,
                              .hasRank = rank ? 1U : 0U,
                              .rank = rank.value_or(0)},
        fmt::format("{}", fmt::join(mask.maskWords(words), " ")).substr(0, sizeof(spool::FileHeader::command) - 1));
}

StackReader* SampledProcess::readerFor(const TaskStatus& task, Tick tick) {
    if (!m_reader || !m_reader->turnTo(task, tick)) {
        if (!m_reader.emplace(m_files, task).turnTo(task, tick)) {
            return nullptr;
        }
        describe(task);
    }
    if (m_reader->hasUnknownPython()) {
        noteOnce(m_isPythonNoted, "The samples have native frames only. Python's own are read from CPython 3.10 to "
                                  "3.14 with the GIL, and the program uses another.");
    }
    if (m_reader->hasStoppedTimers()) {
        noteOnce(m_areTimersNoted, "A process entered a sandbox, or has several threads and a profiling timer of its "
                                   "own. From then on its samples of running native code lack their inner frames.");
    }
    return &*m_reader;
}

void SampledProcess::noteOnce(bool& wasNoted, const std::string& text) {
    if (!std::exchange(wasNoted, true)) {
        m_sampling.sink.add(spool::SamplingNote(), text);
    }
}

bool SampledProcess::look(Tick tick) {
    std::vector<std::pair<std::int64_t, int>> dormant;
    std::vector<int> due;
    // The first thread is always looked at. Once it has ended, the others most likely have too.
    const bool mayRest = m_threads.contains(m_pid);
    for (const auto& [id, thread] : m_threads) {
        if (mayRest && id != m_pid && thread.isDormant()) {
            dormant.emplace_back(thread.lastTick(), id);
        } else {
            due.push_back(id);
        }
    }
    const auto taken = dormant.begin() + static_cast<std::ptrdiff_t>(std::min(dormant.size(), kDormantLooksPerTick));
    std::ranges::partial_sort(dormant, taken);
    std::transform(dormant.begin(), taken, std::back_inserter(due), [](const auto& entry) { return entry.second; });

    bool isHidden = false;
    for (const int id : due) {
        SampledThread& thread = m_threads.at(id);
        const Whereabouts::State state =
            thread.look(tick, [&](const TaskStatus& task) { return readerFor(task, tick); });
        isHidden = isHidden || state == Whereabouts::State::Hidden;
        if (state == Whereabouts::State::Hidden || state == Whereabouts::State::Gone) {
            thread.close(tick);
        }
        if (state == Whereabouts::State::Gone) {
            m_threads.erase(id);
        }
    }
    m_hiddenTicks = isHidden ? m_hiddenTicks + 1 : 0;
    if (m_hiddenTicks >= kTicksUntilHidden) {
        noteOnce(m_isHidingNoted, "A process was not sampled, because it runs as another user or forbids others to "
                                  "read its memory.");
    }
    return !m_threads.empty();
}

void SampledProcess::close(Tick tick) {
    for (auto& entry : m_threads) {
        entry.second.close(tick);
    }
}

} // namespace wg::sample
