#include "core/base/text.h"
#include "core/output/report/nvprof/nvprof_process.h"
#include "core/storage/event_filter.h"

#include <fmt/format.h>

#include <unordered_map>

namespace wg::nvprof {
namespace {

struct Tally {
    std::int64_t calls = 0;
    std::int64_t totalNs = 0;
    std::int64_t minNs = kMaxSessionNs;
    std::int64_t maxNs = 0;

    void add(std::int64_t ns) {
        *this = {calls + 1, saturatingAdd(totalNs, ns), std::min(minNs, ns), std::max(maxNs, ns)};
    }
};
using Tallies = std::map<NameId, Tally>;

/// The whole process, or all ranges of one name on one thread.
struct Scope {
    Tallies range, gpu, api;
};

struct Scopes {
    Scope whole;
    /// By thread, domain and name.
    std::map<std::tuple<MaybeInt, std::string, std::string>, Scope> ranges;
};

template <typename Visit>
void forEachIncluded(const ProcessReport& report, const KindSet& kinds, Visit visit) {
    forEachAllowed(report.reader, {kinds}, [&](const IndexEntry& entry, std::int64_t) {
        if (report.includes(entry.kind, entry.track)) {
            visit(entry);
        }
    });
}

Scopes tally(const ProcessReport& report) {
    Scopes scopes;
    const bool hasRanges = countAllowed(report.reader, {kindsOf({EventKind::Range})}) > 0;
    std::unordered_multimap<std::uint32_t, std::pair<NameId, std::int64_t>> workOfCall;
    forEachIncluded(report, kindsOf({EventKind::Kernel, EventKind::Memcpy, EventKind::Memset, EventKind::Graph}),
                    [&](const IndexEntry& work) {
                        scopes.whole.gpu[work.name].add(work.span.durationNs());
                        if (hasRanges && work.correlation != 0) {
                            workOfCall.insert({work.correlation, {work.name, work.span.durationNs()}});
                        }
                    });
    std::map<MaybeInt, std::vector<std::pair<std::int64_t, Scope*>>> openRangesOfThread;
    forEachIncluded(report, kindsOf({EventKind::Range, EventKind::RuntimeCall, EventKind::DriverCall}),
                    [&](const IndexEntry& entry) {
                        const Track& track = report.catalog().track(entry.track);
                        auto& open = openRangesOfThread[track.thread];
                        std::erase_if(open, [&](const auto& range) { return range.first < entry.span.startNs; });
                        if (entry.kind == EventKind::Range) {
                            Scope& scope = scopes.ranges[{track.thread, track.domain, report.nameOf(entry.name)}];
                            scope.range[entry.name].add(entry.span.durationNs());
                            open.emplace_back(entry.span.endNs, &scope);
                            return;
                        }
                        scopes.whole.api[entry.name].add(entry.span.durationNs());
                        // A range lists only the calls that gave the GPU work.
                        const auto [first, last] = workOfCall.equal_range(entry.correlation);
                        for (auto range = open.begin(); range != open.end() && first != last; ++range) {
                            range->second->api[entry.name].add(entry.span.durationNs());
                            for (auto work = first; work != last; ++work) {
                                range->second->gpu[work->second.first].add(work->second.second);
                            }
                        }
                    });
    return scopes;
}

std::vector<Line> linesOf(const ProcessReport& report, const std::string& type, const Tallies& tallies) {
    std::vector<std::pair<NameId, Tally>> sorted(tallies.begin(), tallies.end());
    std::ranges::stable_sort(sorted, std::greater(), [](const auto& entry) { return entry.second.totalNs; });
    std::int64_t allNs = 0;
    for (const auto& entry : sorted) {
        allNs = saturatingAdd(allNs, entry.second.totalNs);
    }
    const auto real = [](std::int64_t number) { return static_cast<double>(number); };
    std::vector<Line> lines;
    for (const auto& [name, sums] : sorted) {
        const std::string heading = type + (type.ends_with(':') ? "" : ":");
        const std::string printedLabel = lines.empty() ? heading : "";
        const std::string label = report.options.style.isCsv ? type : printedLabel;
        lines.push_back({label, 100 * shareOf(sums.totalNs, allNs), real(sums.totalNs), real(sums.calls),
                         real(sums.totalNs / sums.calls), real(sums.minNs), real(sums.maxNs), report.nameOf(name)});
    }
    return lines;
}

void writeScope(const ProcessReport& report, const Scope& scope) {
    const Options& options = report.options;
    Table table(report.out, options.style,
                {{"Type", Measure::Text, 16},
                 {"Time(%)", Measure::Percent, 7},
                 {"Time", Measure::Time},
                 {"Calls", Measure::Count},
                 {"Avg", Measure::Time},
                 {"Min", Measure::Time},
                 {"Max", Measure::Time},
                 {"Name"}});
    // One group alone decides the units.
    const bool isByGpu = options.showsGpu && !scope.gpu.empty();
    const Tallies otherwise = scope.range.empty() ? scope.api : Tallies();
    for (const Line& line : linesOf(report, {}, isByGpu ? scope.gpu : otherwise)) {
        table.fitUnitsTo(line);
    }
    bool hasHeading = false;
    const auto writeGroup = [&](const std::string& type, const Tallies& tallies, std::string_view absent) {
        const std::vector<Line> lines = linesOf(report, type, tallies);
        if (lines.empty()) {
            report.out << "No " << absent << " were profiled" << (scope.range.empty() ? "" : " in this range") << ".\n";
        } else if (!std::exchange(hasHeading, true)) {

            table.writeHeading();
        }
        std::ranges::for_each(lines, [&](const Line& line) { table.write(line); });
    };
    if (!scope.range.empty()) {
        writeGroup("Range:", scope.range, {});
    }
    if (options.showsGpu) {
        writeGroup("GPU activities", scope.gpu, "kernels");
    }
    if (options.showsApi) {
        writeGroup("API calls", scope.api, "API activities");
    }
}

std::string orUnnamed(const std::string& name) {
    return name.empty() ? "<unnamed>" : printable(name);
}

} // namespace

void writeSummaries(const ProcessReport& report) {
    const Scopes scopes = tally(report);
    writeScope(report, scopes.whole);
    const std::tuple<MaybeInt, std::string, std::string>* previous = nullptr;
    for (const auto& [key, scope] : scopes.ranges) {
        const auto& [thread, domain, name] = key;
        const bool isNewThread = previous == nullptr || std::get<0>(*previous) != thread;
        report.out << '\n' << (previous == nullptr ? report.prefix + " NVTX result:\n" : "");
        if (isNewThread) {
            report.out << fmt::format("{}   Thread \"{}\" (id = {})\n", report.prefix,
                                      orUnnamed(report.catalog().threadName(report.process, thread)),
                                      thread.value_or(0));
        }
        if (isNewThread || std::get<1>(*previous) != domain) {
            report.out << fmt::format("{}     Domain \"{}\"\n", report.prefix, orUnnamed(domain));
        }
        report.out << fmt::format("{}       Range \"{}\"\n", report.prefix, printable(name));
        writeScope(report, scope);
        previous = &key;
    }
    report.out << (scopes.ranges.empty() ? "" : "\n");
}

} // namespace wg::nvprof
