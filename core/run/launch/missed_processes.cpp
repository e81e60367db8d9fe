#include "core/run/launch/missed_processes.h"

#include "collector/spool/reader.h"
#include "core/base/installation.h"
#include "core/base/this_process.h"
#include "core/import/spool/spool_importer.h"
#include "core/run/launch/name_pattern.h"
#include "core/run/launch/run_checks.h"

#include <fmt/format.h>
#include <unistd.h>

namespace fs = std::filesystem;
using namespace std::chrono_literals;

namespace wg {
namespace {

constexpr auto kLookPeriod = 1s;
/// A look may take at most this share of the time, however many processes the machine has.
constexpr int kRestsPerLook = 50;
/// Every CUDA context maps it, and tools that only query the GPU do not.
constexpr std::string_view kContextMapping = "/dev/nvidia-uvm\n";

} // namespace

MissedProcesses::MissedProcesses(const ProfiledProgram& program, fs::path spoolFolder, const RunSettings& run)
    : m_program(program), m_spoolFolder(std::move(spoolFolder)), m_tracesCuda(tracesCuda(run)),
      m_waitsForChildren(run.waitsForChildren), m_nextLook(std::chrono::steady_clock::now() + kLookPeriod) {}

void MissedProcesses::watch() {
    const auto start = std::chrono::steady_clock::now();
    if (!m_tracesCuda || start < m_nextLook) {
        return;
    }
    const std::string collector = installation::collector().filename();
    for (const RunningProcess& process : m_program.processes()) {
        if (m_judged.contains(process.pid)) {
            continue;
        }
        const std::string map = memoryMapOf(process.pid);
        if (map.empty() && geteuid() != 0 && runsAsRoot(process.pid)) {
            noteHidden(process);
        } else if (map.find(kContextMapping) != std::string::npos) {
            m_judged.insert(process.pid);
            if (map.find(collector) == std::string::npos) {
                m_untraced.push_back(m_program.describe(process.pid));
            }
        }
    }
    const auto end = std::chrono::steady_clock::now();
    m_nextLook = end + std::max<std::chrono::nanoseconds>(kLookPeriod, (end - start) * kRestsPerLook);
}

void MissedProcesses::noteHidden(const RunningProcess& process) {
    auto family = std::ranges::find_if(m_hidden, [&](const HiddenFamily& each) {
        return each.pids.contains(process.pid) || each.pids.contains(process.parent);
    });
    if (family == m_hidden.end()) {
        family = m_hidden.insert(m_hidden.end(), {.head = m_program.describe(process.pid)});
    }
    family->pids.insert(process.pid);
    family->sightings += process.pid == family->head.pid ? 1 : 0;
}

std::multimap<int, fs::path> MissedProcesses::spools() const {
    const std::string host = hostName();
    std::multimap<int, fs::path> byPid;
    for (const fs::path& path : listSpools(m_spoolFolder)) {
        if (const auto header = spool::Reader(path).readHeader(); header && header->host.data() == host) {
            byPid.emplace(static_cast<int>(header->pid), path);
        }
    }
    return byPid;
}

std::vector<ProfiledProgram::Child> MissedProcesses::unrecordedFamilies() const {
    const auto written = m_hidden.empty() ? std::multimap<int, fs::path>() : spools();
    std::vector<ProfiledProgram::Child> heads;
    for (const HiddenFamily& family : m_hidden) {
        if (family.sightings > 1 && std::ranges::none_of(family.pids, [&](int pid) { return written.contains(pid); })) {
            heads.push_back(family.head);
        }
    }
    return heads;
}

std::vector<ProfiledProgram::Child> MissedProcesses::runningWriters() const {
    std::vector<ProfiledProgram::Child> writers;
    for (const auto& [pid, path] : spools()) {
        // The map tells it from a later process with the same pid.
        if (memoryMapOf(pid).find(path.filename().string()) != std::string::npos) {
            writers.push_back(m_program.describe(pid));
        }
    }
    return writers;
}

std::vector<Diagnostic> MissedProcesses::diagnose() const {
    std::vector<Diagnostic> diagnostics;
    if (!m_untraced.empty()) {
        diagnostics.push_back(
            {Severity::Warning, "process_not_recorded",
             fmt::format("Not recorded, though it used a GPU: {}. It was started with a cleared environment, as by "
                         "'env -i', or as a user who cannot read the collector.",
                         listChildren(m_untraced)),
             std::ssize(m_untraced)});
    }
    if (const std::vector<ProfiledProgram::Child> hidden = unrecordedFamilies(); !hidden.empty()) {
        diagnostics.push_back({Severity::Warning, "process_not_recorded",
                               fmt::format("Not recorded: {}. It ran as root, and sudo clears the environment. If it "
                                           "uses a GPU, run warpglass inside sudo.",
                                           listChildren(hidden)),
                               std::ssize(hidden)});
    }
    std::vector<ProfiledProgram::Child> running = runningWriters();
    // With --wait program, the user has said that the children that record nothing do not matter.
    const bool isLoss = !running.empty() || m_waitsForChildren;
    for (const ProfiledProgram::Child& child : m_program.leftChildren()) {
        if (std::ranges::count(running, child.pid, &ProfiledProgram::Child::pid) == 0) {
            running.push_back(child);
        }
    }
    if (!running.empty()) {
        diagnostics.push_back(
            {isLoss ? Severity::Warning : Severity::Note, "children_left",
             fmt::format("Not recorded to the end: {}. The recording was ended while {} still running.",
                         listChildren(running), running.size() == 1 ? "it was" : "they were"),
             std::ssize(running)});
    }
    return diagnostics;
}

} // namespace wg
