#include "core/analysis/collectives/alignment.h"

#include "core/analysis/collectives/digest_reader.h"
#include "core/analysis/collectives/digest_store.h"
#include "core/analysis/collectives/wording.h"
#include "core/import/import.h"
#include "core/import/import_cache.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace wg::collectives {
namespace {

bool wasShifted(const Catalog& catalog) {
    return std::ranges::any_of(catalog.processes, &Process::clockOffsetNs);
}

/// One profiler has one clock for all that it records, and a session that was imported has had its turn.
bool mayHaveSeveralClocks(const Session& session) {
    const Catalog& catalog = session.catalog;
    const std::string& source = catalog.info.source;
    return (source == "merge" || source == "pytorch" || source == "chrome" || source == "xla") &&
           session.tracedProcessCount() > 1 && hasCommunication(session) && !wasShifted(catalog) &&
           std::ranges::count(catalog.diagnostics, kClocksNote, &Diagnostic::code) == 0;
}

ClockShift measureShift(const SessionPtr& session, const Progress& progress) {
    SessionReader reader(session);
    std::vector<Digest> digests;
    digests.push_back(outlineOf(reader, progress));
    const Job job = jobOf(std::move(digests), Clocks::Aligned, progress);
    const std::vector<Process>& processes = session->catalog.processes;
    std::vector<MaybeInt> ownNs(processes.size());
    std::map<std::pair<std::string, MaybeInt>, std::int64_t> ofRanksNs;
    for (const Rank& rank : job.ranks) {
        for (const Trace& trace : rank.traces) {
            ownNs[indexOf(trace.process)] = rank.clockOffsetNs;
        }
        ofRanksNs.try_emplace({rank.host, rank.givenNumber}, rank.clockOffsetNs);
    }
    // A rank's other processes, such as the workers that load its data, have its clock.
    ClockShift shift;
    for (std::size_t id = 0; const Process& process : processes) {
        shift.offsetsNs.push_back(ownNs[id++].value_or(process.rank ? ofRanksNs[{process.host, process.rank}] : 0));
    }
    if (std::ranges::none_of(shift.offsetsNs, std::identity())) {
        return {};
    }
    shift.note = describeClocks(job) + " --no-align keeps them as recorded.";
    return shift;
}

/// Empty where the clocks agree.
ClockShift alignmentOf(const SessionPtr& session, const Progress& progress) {
    if (!mayHaveSeveralClocks(*session)) {
        return {};
    }
    const ImportCache cache = ImportCache::ofUser();
    const std::string name = fmt::format("clocks-{}", kDigestVersion);
    ClockShift shift;
    if (const auto kept = cache.findDerived(*session, name)) {
        VarintReader in(*kept);
        for (std::uint64_t count = in.next(); count > 0; --count) {
            shift.offsetsNs.push_back(unzigzag(in.next()));
        }
        shift.note = in.nextText();
        return shift;
    }
    shift = measureShift(session, progress);
    ByteWriter out;
    out.put(shift.offsetsNs.size());
    std::ranges::for_each(shift.offsetsNs, [&out](std::int64_t ns) { out.put(zigzag(ns)); });
    out.putText(shift.note);
    cache.keepDerived(*session, name, out.bytes());
    return shift;
}

ClockShift backToRecorded(const Catalog& catalog) {
    return {std::vector<std::int64_t>(catalog.processes.size()), "The clocks of the ranks are as recorded."};
}

} // namespace

SessionPtr openWithClocks(const std::vector<std::filesystem::path>& paths, Clocks clocks, const Progress& progress,
                          ImportPreview* preview) {
    SessionPtr session = openTogether(paths, progress, preview);
    if (clocks == Clocks::AsRecorded) {
        return wasShifted(session->catalog) ? openShifted(*session, backToRecorded(session->catalog), progress)
                                            : session;
    }
    const ClockShift shift = alignmentOf(session, progress);
    return shift.offsetsNs.empty() ? session : openShifted(*session, shift, progress);
}

void importWithClocks(const std::vector<std::filesystem::path>& inputs, const std::filesystem::path& output, bool force,
                      Clocks clocks, const Progress& progress) {
    importFiles(inputs, output, force, progress, [&](const SessionPtr& session) {
        ClockShift shift = mayHaveSeveralClocks(*session) ? measureShift(session, progress) : ClockShift();
        const bool mustKeep =
            clocks == Clocks::AsRecorded && (wasShifted(session->catalog) || !shift.offsetsNs.empty());
        return mustKeep ? backToRecorded(session->catalog) : shift;
    });
}

Job jobOf(SessionReader& reader, const Progress& progress) {
    std::vector<Digest> digests;
    digests.push_back(digestOf(reader, progress));
    Job job = jobOf(std::move(digests), Clocks::AsRecorded, progress);
    job.title = reader.session().title();
    return job;
}

} // namespace wg::collectives
