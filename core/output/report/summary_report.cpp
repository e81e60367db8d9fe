#include "core/output/report/summary_report.h"

#include "core/base/json.h"
#include "core/base/text.h"
#include "core/model/cuda_terms.h"
#include "core/output/report/csv_writer.h"
#include "core/output/report/group_titles.h"
#include "core/output/report/problems_report.h"

namespace wg {
namespace {

constexpr std::string_view kSimulatedNotice = "This session is simulated: no GPU ran it, and its times are made up.";

std::span<const SummaryRow> topRows(const Summary& summary, SummaryGroup group, std::size_t maxRows) {
    const std::span<const SummaryRow> rows = summary.rows(group);
    return maxRows == 0 ? rows : rows.first(std::min(maxRows, rows.size()));
}

Problems problemsOf(const Session& session) {
    SessionReader reader(SessionPtr(SessionPtr(), &session));
    return findProblems(reader);
}

void writeHeading(std::ostream& out, const Session& session, const Totals& totals) {
    out << fmt::format("Session  {}{}\n", printable(session.title()),
                       session.catalog.info.complete ? "" : " (incomplete)");
    const std::vector<Process>& processes = session.catalog.processes;
    const std::vector<std::int64_t> events = eventsByProcess(session);
    if (processes.size() == 1 && !processes[0].command.empty()) {
        out << fmt::format("Program  {}\n", printable(processes[0].command));
    }
    if (processes.size() > 1) {
        for (const ProcessId id : session.catalog.processesByRank()) {
            const Process& process = session.catalog.process(id);
            out << fmt::format("Process  {}{}, {}  {:.120}\n", process.key,
                               process.rank ? fmt::format(" (rank {})", *process.rank) : "",
                               counted(events[indexOf(id)], "event"), printable(process.command));
        }
    }
    for (const Row& row : session.index.rows) {
        if (row.kind == RowKind::DeviceBusy) {
            const Track& track = session.catalog.track(row.track);
            const std::string name = session.catalog.device(track.process, track.device).name;
            out << fmt::format("GPU {:<4} {}busy {}\n", track.device.value_or(0),
                               name.empty() ? "" : printable(name) + ", ", formatDuration(row.totalNs));
        }
    }
    if (!session.hasTimeline()) {
        out << "Time     Counters, with no timeline. 'warpglass metrics' prints them.\n";
        return;
    }
    const std::optional<double> busyShare = session.gpuBusyShare();
    out << fmt::format("Time     {} wall, GPU busy {} ({})\n", formatDuration(totals.wallNs),
                       formatDuration(totals.gpuBusyNs),
                       busyShare ? formatShare(*busyShare) : "part of the run was not recorded");
    out << fmt::format(
        "Events   {}, {} ({}), {}, {}, {}\n", counted(totals.kernels, "kernel"), counted(totals.memcpys, "memcpy"),
        totals.knownMemcpyBytes() ? formatBytes(totals.memcpyBytes) : "size unknown", counted(totals.memsets, "memset"),
        counted(totals.apiCalls, "API call"), counted(totals.ranges, "range"));
    if (totals.migrations + totals.pageFaults > 0) {
        out << fmt::format("Managed  {} ({}), {}\n", counted(totals.migrations, "migration"),
                           formatBytes(totals.migrationBytes), counted(totals.pageFaults, "page fault"));
    }
}

void writeTable(std::ostream& out, const Session& session, const Summary& summary, std::size_t maxRows) {
    constexpr std::string_view kLine = "{:>7} {:>10} {:>9} {:>10} {:>10} {:>10} {:>10}{}  {:.120}\n";

    writeHeading(out, session, summary.totals);
    for (const SummaryGroup group : kSummaryGroups) {
        const std::span<const SummaryRow> rows = topRows(summary, group, maxRows);
        if (rows.empty()) {
            continue;
        }
        out << '\n' << titleOf(group) << '\n';
        const auto launched = [&](const std::string& self, const std::string& time, const std::string& kernels) {
            return (group == SummaryGroup::Operators ? fmt::format(" {:>10}", self) : "") +
                   (launchesWork(group) && session.index.gpuSpan ? fmt::format(" {:>10} {:>9}", time, kernels) : "");
        };
        out << fmt::format(kLine, "Share", "Total", "Calls", "Mean", "Median", "Min", "Max",
                           launched("Self", "GPU time", "Kernels"), "Name");
        for (const SummaryRow& row : rows) {
            out << fmt::format(kLine, formatShare(row.share), formatDuration(row.totalNs), formatCount(row.calls),
                               formatDuration(row.meanNs()), formatDuration(row.medianNs), formatDuration(row.minNs),
                               formatDuration(row.maxNs),
                               launched(formatDuration(row.selfNs()), formatDuration(row.launchedNs),
                                        formatCount(row.launchedKernels)),
                               printable(session.catalog.name(row.name).brief));
        }
        if (const std::size_t hidden = summary.rows(group).size() - rows.size(); hidden > 0) {
            out << fmt::format("{:>7} and {} more\n", "", hidden);
        }
    }
    writeProblems(out, session.catalog, problemsOf(session), maxRows);
}

void writeCsv(std::ostream& out, const Session& session, const Summary& summary, std::size_t maxRows) {
    std::vector<SummaryRow> rows;
    for (const SummaryGroup group : kSummaryGroups) {
        std::ranges::copy(topRows(summary, group, maxRows), std::back_inserter(rows));
    }
    writeSummaryCsv(out, session.catalog, rows);
}

Json jsonOf(const SummaryRow& row, const Name& name) {
    Json json{{"name", name.full},         {"kind", keyOf(name.kind)}, {"share", row.share},
              {"total_ns", row.totalNs},   {"calls", row.calls},       {"mean_ns", row.meanNs()},
              {"median_ns", row.medianNs}, {"min_ns", row.minNs},      {"max_ns", row.maxNs}};
    if (name.kind == EventKind::Kernel) {
        json["short_name"] = name.brief;
        json["mangled_name"] = name.recorded;
    } else if (hasAmount(name.kind)) {
        json[hasBytes(name.kind) ? "bytes" : "faults"] = wg::jsonOf(unlessZero(row.bytes));
    } else if (name.kind == EventKind::Range || name.kind == EventKind::Operator) {
        json["gpu_ns"] = row.launchedNs;
        json["kernels"] = row.launchedKernels;
    }
    if (name.kind == EventKind::Operator) {
        json["self_ns"] = row.selfNs();
    }
    return json;
}

void writeJson(std::ostream& out, const Session& session, const Summary& summary, std::size_t maxRows) {
    const SessionInfo& info = session.catalog.info;
    const Totals& totals = summary.totals;
    Json json{{"title", session.title()},
              {"source", info.source},
              {"simulated", info.simulated},
              {"complete", info.complete},
              {"exit_status", wg::jsonOf(info.exitStatus)},
              {"totals",
               {{"kernels", totals.kernels},
                {"kernel_ns", totals.kernelNs},
                {"memcpys", totals.memcpys},
                {"memcpy_ns", totals.memcpyNs},
                {"memcpy_bytes", wg::jsonOf(totals.knownMemcpyBytes())},
                {"memsets", totals.memsets},
                {"api_calls", totals.apiCalls},
                {"ranges", totals.ranges},
                {"graphs", totals.graphs},
                {"operators", totals.operators},
                {"migrations", totals.migrations},
                {"migration_bytes", totals.migrationBytes},
                {"page_faults", totals.pageFaults},
                {"untimed", totals.untimed},
                {"gpu_busy_ns", session.hasTimeline() ? Json(totals.gpuBusyNs) : Json()},
                {"wall_ns", session.hasTimeline() ? Json(totals.wallNs) : Json()}}}};
    constexpr auto kLists = std::to_array({"transfers", "api_calls", "ranges", "operators", "unified_memory"});
    for (const char* list :
         {"warnings", "diagnostics", "kernels", "graphs", kLists[0], kLists[1], kLists[2], kLists[3], kLists[4]}) {
        json[list] = Json::array();
    }
    json["warnings"] = warningMessages(session);
    json["failed_calls"] = wg::jsonOf(session.catalog, problemsOf(session));
    json["processes"] = Json::array();
    for (std::size_t id = 0; const std::int64_t events : eventsByProcess(session)) {
        const Process& process = session.catalog.processes[id++];
        json["processes"].push_back({{"process", process.key},
                                     {"rank", wg::jsonOf(process.rank)},
                                     {"command", process.command},
                                     {"events", events}});
    }
    for (const Diagnostic& diagnostic : session.catalog.diagnostics) {
        json["diagnostics"].push_back({{"severity", diagnostic.severity == Severity::Warning ? "warning" : "note"},
                                       {"code", diagnostic.code},
                                       {"message", diagnostic.message},
                                       {"count", diagnostic.count}});
    }
    for (const SummaryGroup group : kSummaryGroups) {
        for (const SummaryRow& row : topRows(summary, group, maxRows)) {
            const Name& name = session.catalog.name(row.name);
            const char* list = name.kind == EventKind::Kernel  ? "kernels"
                               : name.kind == EventKind::Graph ? "graphs"
                                                               : kLists.at(indexOf(group));
            json[list].push_back(jsonOf(row, name));
        }
    }
    out << dump(json, 2) << '\n';
}

} // namespace

void writeSummary(std::ostream& out, const Session& session, ReportFormat format, std::size_t maxRows) {
    const Summary summary = summarise(session);
    switch (format) {
    case ReportFormat::Table: writeTable(out, session, summary, maxRows); break;
    case ReportFormat::Csv: writeCsv(out, session, summary, maxRows); break;
    case ReportFormat::Json: writeJson(out, session, summary, maxRows); break;
    }
}

void writeSummaryCsv(std::ostream& out, const Catalog& catalog, std::span<const SummaryRow> rows) {
    out << "kind,name,share_percent,total_ns,calls,mean_ns,median_ns,min_ns,max_ns,bytes,gpu_ns,kernels,self_ns\n";
    CsvWriter csv(out);
    for (const SummaryRow& row : rows) {
        const Name& name = catalog.name(row.name);
        csv.text(keyOf(name.kind)).text(name.full).real(row.share * 100).number(row.totalNs).number(row.calls);
        csv.real(row.meanNs()).real(row.medianNs).number(row.minNs).number(row.maxNs);
        csv.number(hasBytes(name.kind) ? unlessZero(row.bytes) : std::nullopt);
        const bool isOperator = name.kind == EventKind::Operator && row.knowsNesting;
        for (const std::int64_t launched : {row.launchedNs, row.launchedKernels}) {
            csv.number(isOperator || (name.kind == EventKind::Range && row.knowsNesting) ? MaybeInt(launched)
                                                                                         : std::nullopt);
        }
        csv.number(isOperator ? MaybeInt(row.selfNs()) : std::nullopt).endRow();
    }
}

std::vector<std::string> warningMessages(const Session& session) {
    std::vector<std::string> messages(session.catalog.info.simulated ? 1 : 0, std::string(kSimulatedNotice));
    for (const Diagnostic& diagnostic : session.catalog.diagnostics) {
        if (diagnostic.severity == Severity::Warning) {
            messages.push_back(diagnostic.message);
        }
    }
    return messages;
}

void writeWarnings(std::ostream& out, const Session& session) {
    if (session.catalog.info.simulated) {
        out << "warning: " << kSimulatedNotice << '\n';
    }
    for (const Diagnostic& diagnostic : session.catalog.diagnostics) {
        out << (diagnostic.severity == Severity::Warning ? "warning: " : "note: ") << printable(diagnostic.message)
            << '\n';
    }
}

} // namespace wg
