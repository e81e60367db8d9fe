#pragma once

#include "core/run/launch/profiled_program.h"

#include <map>
#include <set>

namespace wg {

/// Finds the processes of a job whose work is not in its spools, or not all of it.
class MissedProcesses {
public:
    MissedProcesses(const ProfiledProgram& program, std::filesystem::path spoolFolder, const RunSettings& run);

    /// Call it often while the job runs. Once a second it looks for processes that use a GPU without the collector.
    void watch();
    /// Once the run has ended. A warning means that the recording is incomplete.
    [[nodiscard]] std::vector<Diagnostic> diagnose() const;

private:
    /// A process that became root, as sudo does, and its descendants. Their memory maps may not be read.
    struct HiddenFamily {
        ProfiledProgram::Child head;
        std::set<int> pids;
        int sightings = 0;
    };

    void noteHidden(const RunningProcess& process);
    /// Those that lasted from one look to the next, and in which no process has a spool.
    [[nodiscard]] std::vector<ProfiledProgram::Child> unrecordedFamilies() const;
    /// By pid, those of this machine.
    [[nodiscard]] std::multimap<int, std::filesystem::path> spools() const;
    /// Those that write spools and still run, be they descendants or not.
    [[nodiscard]] std::vector<ProfiledProgram::Child> runningWriters() const;

    const ProfiledProgram& m_program;
    std::filesystem::path m_spoolFolder;
    bool m_tracesCuda;
    bool m_waitsForChildren;
    std::chrono::steady_clock::time_point m_nextLook;
    /// Those that are known to use a GPU, with or without the collector.
    std::set<int> m_judged;
    std::vector<ProfiledProgram::Child> m_untraced;
    std::vector<HiddenFamily> m_hidden;
};

} // namespace wg
