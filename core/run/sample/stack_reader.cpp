#include "core/run/sample/stack_reader.h"

#include "core/base/installation.h"

#include <fmt/format.h>
#include <sys/auxv.h>

#include <cstring>

#include <utility>

namespace wg::sample {
namespace {

/// A library may be replaced by another at the same address, which no unknown address would show.
constexpr std::int64_t kOldestMapNs = 1'000'000'000;

std::uint64_t addressOfRandomBytes(TaskId task) {
    const std::string bytes = readTaskFile(task, "auxv");
    std::array<std::uint64_t, 2> entry{};
    for (std::size_t at = 0; at + sizeof(entry) <= bytes.size(); at += sizeof(entry)) {
        std::memcpy(entry.data(), &bytes[at], sizeof(entry));
        if (entry[0] == AT_RANDOM) {
            return entry[1];
        }
    }
    return 0;
}

template <typename Value>
bool readWhole(int thread, std::uint64_t address, std::span<Value> values) {
    return spool::readMemory(thread, address, std::as_writable_bytes(values)) == values.size_bytes();
}

/// 0 if it cannot be read.
std::uint64_t wordAt(int thread, std::uint64_t address) {
    std::uint64_t word = 0;
    readWhole(thread, address, std::span(&word, 1));
    return word;
}

} // namespace

StackReader::StackReader(CodeFiles& files, const TaskStatus& task)
    : m_task(task), m_markAddress(addressOfRandomBytes(task.id)), m_mark(wordAt(task.id.thread, m_markAddress)),
      m_code(files) {
    std::error_code ignored;
    m_program = std::filesystem::read_symlink(fmt::format("/proc/{}/exe", task.id.thread), ignored);
}

bool StackReader::turnTo(const TaskStatus& task, Tick tick) {
    if (m_mark == 0 || wordAt(task.id.thread, m_markAddress) != m_mark) {
        return false;
    }
    m_task = task;
    m_tick = tick;
    m_memory->begin(task.id.thread);
    m_firstNs = m_mapReadAt ? m_firstNs : tick.timeNs;
    // A young process is still loading its libraries, ours among them.
    if (!m_mapReadAt || tick.timeNs - m_mapReadAt->timeNs > std::min(kOldestMapNs, m_mapReadAt->timeNs - m_firstNs)) {
        readMap();
    }
    return true;
}

void StackReader::readMap() {
    if (m_mapReadAt && m_mapReadAt->number == m_tick.number) {
        return;
    }
    m_mapReadAt = m_tick;
    if (!m_code.read(m_task.id) && !m_python.isLoading) {
        return;
    }
    if (!m_python.found && !m_python.isUnknownVersion) {
        m_python = Interpreter::find(m_code, *m_memory, m_program);
    }
    if (m_timedThreads == 0) {
        const std::string library = installation::timers().filename();
        m_timedThreads = m_code.findSymbol(spool::kTimedThreadsSymbol,
                                           [&](std::string_view name) { return name.ends_with(library); });
    }
}

std::vector<PythonFrame> StackReader::currentPythonFrames() {
    return m_python.found ? m_python.found->framesOf(*m_memory, m_task.ownId.thread, m_tick.number)
                          : std::vector<PythonFrame>();
}

StackPtr StackReader::ofWaiting(const Whereabouts& where) {
    KnownRegisters registers;
    registers.set(spool::kStackPointer, where.stackPointer);
    registers.set(spool::kProgramCounter, where.programCounter);
    return std::make_shared<RawStack>(RawStack{m_unwinder.unwind(registers), currentPythonFrames()});
}

StackPtr StackReader::ofRunning(const StackPtr& earlier) {
    return std::make_shared<RawStack>(RawStack{
        earlier ? m_unwinder.stillOnStack(earlier->native) : std::vector<NativeFrame>(), currentPythonFrames()});
}

std::uint64_t StackReader::snapshotAddress() {
    if (m_timedThreads != 0 && std::exchange(m_timersListedAt, m_tick.number) != m_tick.number) {
        spool::TimedThreads threads{};
        readWhole(m_task.id.thread, m_timedThreads, std::span(&threads, 1));
        m_areTimersStopped = threads.state == spool::TimedThreads::State::Stopped;
        m_snapshots.clear();
        for (const spool::TimedThread& timed : threads.slots) {
            if (timed.snapshot != 0 && threads.state == spool::TimedThreads::State::Running) {
                m_snapshots[timed.thread] = timed.snapshot;
            }
        }
    }
    const auto found = m_snapshots.find(m_task.ownId.thread);
    return found == m_snapshots.end() ? 0 : found->second;
}

std::optional<StackReader::Snapshot> StackReader::snapshotAfter(std::int64_t timeNs) {
    const int thread = m_task.id.thread;
    const std::uint64_t address = snapshotAddress();
    spool::SnapshotHead head{};
    if (address == 0 || !readWhole(thread, address, std::span(&head, 1)) || head.timeNs <= timeNs ||
        head.sequence % 2 == 1 || head.stackBytes > sizeof(spool::Snapshot::stack) ||
        head.pythonFrames > std::int64_t{spool::kMostPythonFrames}) {
        return std::nullopt;
    }
    std::vector<std::byte> stack(head.stackBytes);
    std::vector<spool::RawPythonFrame> python(static_cast<std::size_t>(std::max<std::int64_t>(head.pythonFrames, 0)));
    if (!readWhole(thread, address + offsetof(spool::Snapshot, stack), std::span(stack)) ||
        !readWhole(thread, address + offsetof(spool::Snapshot, python), std::span(python)) ||
        wordAt(thread, address + offsetof(spool::SnapshotHead, sequence)) != head.sequence) {
        return std::nullopt;
    }
    RawStack raw{.native = m_unwinder.unwind({head.registers, ~0ULL}, stack)};
    raw.python =
        head.pythonFrames >= 0 && m_python.found ? m_python.found->named(*m_memory, python) : currentPythonFrames();
    return Snapshot{head.timeNs, head.intervalNs, std::make_shared<RawStack>(std::move(raw))};
}

} // namespace wg::sample
