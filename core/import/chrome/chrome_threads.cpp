#include "core/import/chrome/chrome_threads.h"

#include "core/import/chrome/kineto_terms.h"
#include "core/model/cuda_terms.h"

#include <set>

namespace wg {

std::string ChromeThreads::spell(std::string_view raw) {
    const MaybeInt number = m_values.integer(raw);
    return number ? std::to_string(*number) : std::string(m_values.text(raw));
}

ChromeThreads::Key ChromeThreads::keyOf(const JsonObject& event) {
    return {spell(rawOf(event.members, "pid")), spell(rawOf(event.members, "tid"))};
}

const ChromeThreads::Thread* ChromeThreads::find(const Key& key) const {
    const auto found = m_threads.find(key);
    return found == m_threads.end() ? nullptr : &found->second;
}

ProcessId ChromeThreads::processOf(const std::string& pid) {
    const auto [process, isNew] = m_processes.try_emplace(pid);
    if (isNew) {
        process->second = m_isMainClaimed ? m_writer.addProcess({{}, m_values.integer(pid)}) : claimMain();
        m_pids[process->second] = pid;
    }
    return process->second;
}

ProcessId ChromeThreads::addProcess(MaybeInt rank) {
    const ProcessId process = m_isMainClaimed ? m_writer.addProcess({}) : claimMain();
    m_ranks[process] = rank;
    return process;
}

ProcessId ChromeThreads::claimMain() {
    m_isMainClaimed = true;
    return m_main;
}

void ChromeThreads::giveRank(ProcessId process, MaybeInt rank) {
    if (MaybeInt& known = m_ranks[process]; !known) {
        known = rank;
    }
}

std::string_view ChromeThreads::pidOf(ProcessId process) const {
    const auto found = m_pids.find(process);
    return found == m_pids.end() ? std::string_view() : found->second;
}

std::optional<ProcessId> ChromeThreads::declaredOwnerOf(const JsonObject& event) {
    const auto found = m_owners.empty() ? m_owners.end() : m_owners.find(spell(rawOf(event.members, "pid")));
    return found == m_owners.end() ? std::nullopt : std::optional(found->second);
}

std::optional<ProcessId> ChromeThreads::declaredOwnerOfDevice(const JsonObject& device) {
    const std::string_view owner = rawOf(device.members, "of_process");
    return owner.empty() ? std::nullopt : std::optional(processOf(spell(owner)));
}

TrackId ChromeThreads::trackOfCounter(const JsonObject& event) {
    const auto gpu = m_devices.empty() ? m_devices.end() : m_devices.find(spell(rawOf(event.members, "pid")));
    return m_writer.track(gpu == m_devices.end() ? Track{threadOf(event).process}
                                                 : Track{.process = ownerOf(event), .device = gpu->second});
}

ChromeThreads::Thread& ChromeThreads::threadOf(const JsonObject& event) {
    const std::string_view pid = rawOf(event.members, "pid");
    const std::string_view tid = rawOf(event.members, "tid");
    if (m_last != nullptr && pid == m_lastRaw.first && tid == m_lastRaw.second) {
        return *m_last;
    }
    const Key key = keyOf(event);
    const auto [found, isNew] = m_threads.try_emplace(key);
    if (Thread& thread = found->second; isNew) {
        // A thread that is only a word gets a number that no real one has.
        const MaybeInt number = m_values.integer(tid);
        thread.process = processOf(key.first);
        thread.number = number.value_or(-std::ssize(m_threads));
        thread.track = m_writer.track({thread.process, thread.number});
        if (!number) {
            m_threadNames.try_emplace(key, key.second);
        }
    }
    m_lastRaw = {std::string(pid), std::string(tid)};
    return *(m_last = &found->second);
}

TrackId ChromeThreads::trackOfOtherThreads(ProcessId process) {
    if (!m_writer.catalog().threadNames.contains({process, 0})) {
        m_writer.nameThread({process, 0}, "Other Python threads");
    }
    return m_writer.track({process, 0});
}

void ChromeThreads::takeName(const JsonObject& event, bool isOfThread) {
    const Key key = keyOf(event);
    if (const MaybeInt number = m_values.integer(rawOf(event.args, "of_thread"))) {
        const ProcessId process = processOf(key.first);
        m_threads[key] = {process, *number,
                          m_writer.track({process, number, std::string(m_values.text(rawOf(event.args, "domain")))})};
        return;
    }
    if (const std::string_view owner = rawOf(event.args, "of_process"); !owner.empty()) {
        m_ranks.try_emplace(m_owners[key.first] = processOf(spell(owner)), m_values.integer(rawOf(event.args, "rank")));
    }
    if (const MaybeInt stream = m_values.integer(rawOf(event.args, "of_stream"))) {
        if (const std::string name(m_values.text(rawOf(event.args, "stream_name"))); !name.empty()) {
            m_writer.nameStream({ownerOf(event), *stream}, name);
        }
        if (rawOf(event.args, "is_default") == "true") {
            m_writer.markDefaultStream({ownerOf(event), *stream});
        }
    }
    if (const MaybeInt device = m_values.integer(rawOf(event.args, "of_device"))) {
        m_devices[key.first] = *device;
    }
    (isOfThread ? m_threadNames[key] : m_processNames[key.first]) = m_values.text(rawOf(event.args, "name"));
}

std::string_view ChromeThreads::nameOf(const Key& key) const {
    const auto found = m_threadNames.find(key);
    return found == m_threadNames.end() ? std::string_view() : found->second;
}

void ChromeThreads::finish() {
    // A trace that joins several ranks keeps the header of one.
    std::set<MaybeInt> ranks;
    std::ranges::transform(m_ranks, std::inserter(ranks, ranks.end()), [](const auto& entry) { return entry.second; });
    ranks.erase(std::nullopt);
    const std::string host = ranks.size() <= 1 ? m_host : "";
    for (const auto& [process, rank] : m_ranks) {
        m_writer.describeProcess(process, {.host = host, .rank = rank});
    }
    for (const auto& [pid, process] : m_processes) {
        const MaybeInt number = m_values.integer(pid);
        const std::string name = m_processNames[pid] == kUnnamed ? "" : m_processNames[pid];
        m_writer.describeProcess(process, {host, number, name.empty() && !number ? pid : name, m_ranks[process]});
    }

    for (const auto& [key, thread] : m_threads) {
        if (const auto name = m_threadNames.find(key); name != m_threadNames.end()) {
            m_writer.nameThread({thread.process, thread.number}, kinetoThreadName(name->second, thread.number));
        }
    }
}

} // namespace wg
