#include "core/import/spool/process_matcher.h"

namespace wg {

ProcessId ProcessMatcher::add(const Process& process, bool Match::*hasSource) {
    const auto [found, isNew] = m_matches.try_emplace({process.host, process.pid});
    Match& match = found->second;
    if (isNew || match.*hasSource) {
        match = {.id = m_writer.addProcess(process)};
    } else if (!match.hasCollector) {
        m_writer.describeProcess(match.id, process);
    }
    match.*hasSource = true;
    return match.id;
}

void ProcessMatcher::describeFromSampler(ProcessId id, const Process& process) {
    if (const Match& match = m_matches[{process.host, process.pid}]; match.id == id && !match.hasCollector) {
        m_writer.describeProcess(id, process);
    }
}

} // namespace wg
