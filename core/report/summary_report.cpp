#include "core/report/summary_report.h"

#include "core/analysis/summary.h"
#include "core/model/text.h"
#include "core/report/csv_writer.h"
#include "core/report/json.h"

#include <set>

namespace wg {
namespace {

constexpr std::string_view kSimulatedNotice = "This session is simulated: no GPU ran it, and its times are made up.";

std::span<const SummaryRow> topRows(const Summary& summary, SummaryGroup group, std::size_t maxRows) {
    const std::span<const SummaryRow> rows = summary.rows(group);
    return maxRows == 0 ? rows : rows.first(std::min(maxRows, rows.size()));
}

void writeHeading(std::ostream& out, const Session& session, const Totals& totals) {
    out << fmt::format("Session  {}{}\n", printable(session.title()),
                       session.catalog.info.complete ? "" : " (incomplete)");
    std::set<std::string> commands;
    for (const Process& process : session.catalog.processes) {
        if (!process.command.empty() && commands.insert(process.command).second && commands.size() <= 3) {
            out << fmt::format("Program  {}\n", printable(process.command));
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
    out << fmt::format("Time     {} wall, GPU busy {} ({})\n", formatDuration(totals.wallNs),
                       formatDuration(totals.gpuBusyNs), formatShare(shareOf(totals.gpuBusyNs, totals.wallNs)));
    out << fmt::format("Events   {}, {} ({}), {}, {}, {}\n", counted(totals.kernels, "kernel"),
                       counted(totals.memcpys, "memcpy"), formatBytes(totals.memcpyBytes),
                       counted(totals.memsets, "memset"), counted(totals.apiCalls, "API call"),
                       counted(totals.ranges, "range"));
}

void writeTable(std::ostream& out, const Session& session, const Summary& summary, std::size_t maxRows) {
    constexpr std::string_view kLine = "{:>7} {:>10} {:>9} {:>10} {:>10} {:>10} {:>10}{}  {:.120}\n";
    constexpr auto kTitles = std::to_array<std::string_view>({"GPU activities", "API calls", "NVTX ranges"});
    writeHeading(out, session, summary.totals);
    for (const SummaryGroup group : {SummaryGroup::Gpu, SummaryGroup::Api, SummaryGroup::Ranges}) {
        const std::span<const SummaryRow> rows = topRows(summary, group, maxRows);
        if (rows.empty()) {
            continue;
        }
        out << '\n' << kTitles.at(indexOf(group)) << '\n';
        const auto launched = [&](const std::string& time, const std::string& kernels) {
            return group == SummaryGroup::Ranges && session.index.gpuSpan ? fmt::format(" {:>10} {:>9}", time, kernels)
                                                                          : "";
        };
        out << fmt::format(kLine, "Share", "Total", "Calls", "Mean", "Median", "Min", "Max",
                           launched("GPU time", "Kernels"), "Name");
        for (const SummaryRow& row : rows) {
            out << fmt::format(kLine, formatShare(row.share), formatDuration(row.totalNs), formatCount(row.calls),
                               formatDuration(row.meanNs()), formatDuration(row.medianNs), formatDuration(row.minNs),
                               formatDuration(row.maxNs),
                               launched(formatDuration(row.launchedNs), formatCount(row.launchedKernels)),
                               printable(session.catalog.name(row.name).brief));
        }
        if (const std::size_t hidden = summary.rows(group).size() - rows.size(); hidden > 0) {
            out << fmt::format("{:>7} and {} more\n", "", hidden);
        }
    }
}

void writeCsv(std::ostream& out, const Session& session, const Summary& summary, std::size_t maxRows) {
    out << "kind,name,share_percent,total_ns,calls,mean_ns,median_ns,min_ns,max_ns,bytes,gpu_ns,kernels\n";
    CsvWriter csv(out);
    for (const SummaryGroup group : {SummaryGroup::Gpu, SummaryGroup::Api, SummaryGroup::Ranges}) {
        for (const SummaryRow& row : topRows(summary, group, maxRows)) {
            const Name& name = session.catalog.name(row.name);
            const bool hasBytes = name.kind == EventKind::Memcpy || name.kind == EventKind::Memset;
            csv.text(keyOf(name.kind)).text(name.full).real(row.share * 100).number(row.totalNs).number(row.calls);
            csv.real(row.meanNs()).real(row.medianNs).number(row.minNs).number(row.maxNs);
            csv.number(hasBytes ? MaybeInt(row.bytes) : std::nullopt);
            for (const std::int64_t launched : {row.launchedNs, row.launchedKernels}) {
                csv.number(group == SummaryGroup::Ranges ? MaybeInt(launched) : std::nullopt);
            }
            csv.endRow();
        }
    }
}

Json jsonOf(const SummaryRow& row, const Name& name) {
    Json json{{"name", name.full},         {"kind", keyOf(name.kind)}, {"share", row.share},
              {"total_ns", row.totalNs},   {"calls", row.calls},       {"mean_ns", row.meanNs()},
              {"median_ns", row.medianNs}, {"min_ns", row.minNs},      {"max_ns", row.maxNs}};
    if (name.kind == EventKind::Kernel) {
        json["short_name"] = name.brief;
        json["mangled_name"] = name.recorded;
    } else if (isGpuWork(name.kind)) {
        json["bytes"] = row.bytes;
    } else if (name.kind == EventKind::Range) {
        json["gpu_ns"] = row.launchedNs;
        json["kernels"] = row.launchedKernels;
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
                {"memcpy_bytes", totals.memcpyBytes},
                {"memsets", totals.memsets},
                {"api_calls", totals.apiCalls},
                {"ranges", totals.ranges},
                {"untimed", totals.untimed},
                {"gpu_busy_ns", totals.gpuBusyNs},
                {"wall_ns", totals.wallNs}}}};
    for (const char* list : {"warnings", "diagnostics", "kernels", "transfers", "api_calls", "ranges"}) {
        json[list] = Json::array();
    }
    if (info.simulated) {
        json["warnings"].push_back(kSimulatedNotice);
    }
    for (const Diagnostic& diagnostic : session.catalog.diagnostics) {
        const bool isWarning = diagnostic.severity == Severity::Warning;
        if (isWarning) {
            json["warnings"].push_back(diagnostic.message);
        }
        json["diagnostics"].push_back({{"severity", isWarning ? "warning" : "note"},
                                       {"code", diagnostic.code},
                                       {"message", diagnostic.message},
                                       {"count", diagnostic.count}});
    }
    for (const SummaryGroup group : {SummaryGroup::Gpu, SummaryGroup::Api, SummaryGroup::Ranges}) {
        for (const SummaryRow& row : topRows(summary, group, maxRows)) {
            const Name& name = session.catalog.name(row.name);
            const char* list = name.kind == EventKind::Kernel ? "kernels"
                               : group == SummaryGroup::Gpu   ? "transfers"
                               : group == SummaryGroup::Api   ? "api_calls"
                                                              : "ranges";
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
