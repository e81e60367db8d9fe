#pragma once

#include "core/import/common/cupti_columns.h"
#include "core/import/common/foreign_strings.h"

#include <map>

namespace wg {

/// A `globalPid` or `globalTid`: 16 bits of machine, 24 of process and 24 of thread.
struct GlobalId {
    static constexpr int kIdBits = 24;
    static constexpr std::int64_t kIdMask = (1 << kIdBits) - 1;

    std::int64_t bits = 0;

    [[nodiscard]] std::uint32_t thread() const { return static_cast<std::uint32_t>(bits & kIdMask); }
    [[nodiscard]] std::int64_t pid() const { return (bits >> kIdBits) & kIdMask; }
    [[nodiscard]] GlobalId process() const { return {bits & ~kIdMask}; }
    auto operator<=>(const GlobalId&) const = default; // NOLINT(modernize-use-nullptr)
};

inline GlobalId globalIdIn(const ForeignRow& row, Column column) {
    return {row.integer(column)};
}

/// The processes of a file. Each enters the session with its first event.
class NsysProcesses {
public:
    explicit NsysProcesses(SessionWriter& writer) : m_writer(writer) {}

    CuptiEvents& of(GlobalId id) {
        if (CuptiEvents* known = find(id)) {
            return *known;
        }
        const ProcessId process = m_writer.addProcess({.pid = id.pid()});
        return m_all.try_emplace(id.process(), m_writer, process, CuptiEvents::Clock::Signed).first->second;
    }
    /// Null if it has no events so far.
    CuptiEvents* find(GlobalId id) {
        const auto found = m_all.find(id.process());
        return found != m_all.end() ? &found->second : nullptr;
    }
    TrackId threadTrack(GlobalId thread, std::string_view domain = {}) {
        return of(thread).threadTrack(thread.thread(), domain);
    }
    std::map<GlobalId, CuptiEvents>& all() { return m_all; }
    /// For the tables that give a pid without its machine.
    [[nodiscard]] std::multimap<std::int64_t, ProcessId> byPid() const {
        std::multimap<std::int64_t, ProcessId> processes;
        for (const auto& [id, events] : m_all) {
            processes.emplace(id.pid(), events.process());
        }
        return processes;
    }

private:
    SessionWriter& m_writer;
    std::map<GlobalId, CuptiEvents> m_all;
};

/// What the readers of one Nsight Systems export's tables share.
struct NsysImport {
    const Database& database;
    SessionWriter& writer;
    std::filesystem::path scratchFolder;
    CountedRows rows;
    ForeignStrings& strings;
    ForeignNames names;
    NsysProcesses processes;

    [[nodiscard]] ForeignTable table(std::string_view name) const { return {database, std::string(name)}; }
};

} // namespace wg
