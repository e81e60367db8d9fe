#include "core/analysis/collectives/digest_reader.h"

#include "core/analysis/collectives/activity_reader.h"
#include "core/analysis/collectives/call_reader.h"
#include "core/analysis/summary/iterations.h"

#include <algorithm>
#include <set>

namespace wg::collectives {
namespace {

bool communicates(const Name& name) {
    const CommunicationPart part = name.meaning.communication.part;
    return part == CommunicationPart::Kernel || part == CommunicationPart::HostCall ||
           part == CommunicationPart::HostStart;
}

} // namespace

bool hasCommunication(const Session& session) {
    return session.index.events > 0 && std::ranges::any_of(session.catalog.names, communicates);
}

bool mayHaveSeveralRanks(const Session& session) {
    std::set<std::pair<ProcessId, MaybeInt>> devices;
    for (const Row& row : session.index.rows) {
        if (const Track& track = session.catalog.track(row.track); row.kind == RowKind::Stream) {
            devices.emplace(track.process, track.device);
        }
    }
    return (devices.size() > 1 || session.tracedProcessCount() > 1) && hasCommunication(session);
}

Digest outlineOf(SessionReader& reader, const Progress& progress) {
    const Session& session = reader.session();
    const SessionInfo& info = session.catalog.info;
    Digest digest{.ranks = hasCommunication(session) ? readCalls(reader, progress) : std::vector<Rank>(),
                  .wallNs = session.index.wallNs,
                  .epochStartNs = info.epochStartNs(),
                  .originNs = info.originNs,
                  .isSimulated = info.simulated};
    std::vector<std::optional<TimeSpan>> spans(session.catalog.processes.size());
    for (const Row& row : session.index.rows) {
        extend(spans[indexOf(session.catalog.track(row.track).process)], row.span);
    }
    for (Rank& rank : digest.ranks) {
        Trace& trace = rank.traces.front();
        trace.span = spans[indexOf(trace.process)].value_or(TimeSpan());
    }
    return digest;
}

void complete(Digest& outline, SessionReader& reader, const Progress& progress) {
    if (outline.ranks.empty()) {
        return;
    }
    readActivities(reader, outline.ranks, progress);
    // Any other range may fill the time of one rank only. The calls that repeat are the same on all.
    if (const Iterations iterations = findIterations(reader); soundsLikeAnIteration(iterations.range)) {
        outline.steps.assign(iterations.spans.begin(), iterations.spans.end());
    }
}

Digest digestOf(SessionReader& reader, const Progress& progress) {
    Digest digest = outlineOf(reader, progress);
    complete(digest, reader, progress);
    return digest;
}

} // namespace wg::collectives
