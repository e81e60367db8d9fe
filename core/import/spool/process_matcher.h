#pragma once

#include "core/storage/session_writer.h"

namespace wg {

/// Makes one process of what its own collector and the sampler have seen, whichever tells of it first.
class ProcessMatcher {
public:
    explicit ProcessMatcher(SessionWriter& writer) : m_writer(writer) {}

    ProcessId addFromCollector(const Process& process) { return add(process, &Match::hasCollector); }
    ProcessId addFromSampler(const Process& process) { return add(process, &Match::hasSampler); }
    /// It has turned into another program. The collector's word for it stands.
    void describeFromSampler(ProcessId id, const Process& process);

private:
    struct Match {
        ProcessId id{};
        bool hasCollector = false;
        bool hasSampler = false;
    };

    ProcessId add(const Process& process, bool Match::*hasSource);

    SessionWriter& m_writer;
    /// The latest of each host and pid.
    std::map<std::pair<std::string, MaybeInt>, Match> m_matches;
};

} // namespace wg
