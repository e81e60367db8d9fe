#pragma once

#include "core/import/chrome/json_scanner.h"
#include "core/storage/session_writer.h"

namespace wg {

/// Gives the `pid` and `tid` of a Chrome trace, which may be numbers or any text, their processes and tracks.
class ChromeThreads {
public:
    /// A `pid` and a `tid`.
    using Key = std::pair<std::string, std::string>;
    struct Thread {
        ProcessId process{};
        std::int64_t number = 0;
        TrackId track{};
    };

    /// `main` goes to the first process that is asked for.
    ChromeThreads(SessionWriter& writer, JsonValues& values, ProcessId main)
        : m_writer(writer), m_values(values), m_main(main) {}

    Thread& threadOf(const JsonObject& event);
    /// PyTorch writes 0 for both the `pid` and the `tid` of a Python thread that has run no operator.
    static bool isOfNoThread(const JsonObject& event) {
        return rawOf(event.members, "pid") == "0" && rawOf(event.members, "tid") == "0";
    }
    TrackId trackOfOtherThreads(ProcessId process);
    Key keyOf(const JsonObject& event);
    /// Null if it has had no events.
    [[nodiscard]] const Thread* find(const Key& key) const;
    ProcessId processOf(const std::string& pid);
    /// For GPU work whose process has no `pid`.
    ProcessId addProcess(MaybeInt rank);
    ProcessId claimMain();
    [[nodiscard]] ProcessId main() const { return m_main; }
    void noteHost(std::string_view name) { m_host = name; }
    /// Unless it has one.
    void giveRank(ProcessId process, MaybeInt rank);
    [[nodiscard]] std::string_view pidOf(ProcessId process) const;
    /// These two are empty unless Warpglass's own export says whose GPU an event or a "deviceProperties" is about.
    std::optional<ProcessId> declaredOwnerOf(const JsonObject& event);
    std::optional<ProcessId> declaredOwnerOfDevice(const JsonObject& device);
    TrackId trackOfCounter(const JsonObject& event);
    /// For a "process_name" or "thread_name" event.
    void takeName(const JsonObject& event, bool isOfThread);
    /// Of a thread; empty if it has none so far.
    [[nodiscard]] std::string_view nameOf(const Key& key) const;
    /// Names what had events.
    void finish();

private:
    std::string spell(std::string_view raw);
    ProcessId ownerOf(const JsonObject& event) { return declaredOwnerOf(event).value_or(m_main); }

    SessionWriter& m_writer;
    JsonValues& m_values;
    ProcessId m_main;
    bool m_isMainClaimed = false;
    std::map<std::string, ProcessId> m_processes;
    std::map<ProcessId, std::string> m_pids;
    /// By `pid`. Only Warpglass's own exports, which can hold the GPU work of several processes, fill it.
    std::map<std::string, ProcessId> m_owners;
    std::map<std::string, std::int64_t> m_devices;
    std::map<ProcessId, MaybeInt> m_ranks;
    std::string m_host;
    std::map<Key, Thread> m_threads;
    std::map<std::string, std::string> m_processNames;
    std::map<Key, std::string> m_threadNames;
    /// As written; an event is mostly on the thread of the one before.
    Key m_lastRaw;
    Thread* m_last = nullptr;
};

} // namespace wg
