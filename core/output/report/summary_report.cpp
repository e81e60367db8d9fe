#include "core/output/report/summary_report.h"

#include "core/analysis/host/host_stacks.h"
#include "core/base/json.h"
#include "core/base/text.h"
#include "core/model/routine_notes.h"
#include "core/output/report/group_titles.h"
#include "core/output/report/problems_report.h"
#include "core/output/report/summary_columns.h"

namespace wg {
namespace {

/// Whether a short-lived shell has a sample is chance, so those with nothing else are left out, unless all are.
std::vector<ProcessId> listedProcessesOf(const Session& session) {
    std::vector<ProcessId> listed =
        session.tracedProcesses.empty() ? session.catalog.processesByRank() : session.tracedProcesses;
    std::ranges::sort(listed);
    return listed;
}

constexpr std::string_view kSimulatedNotice = "This session is simulated: no GPU ran it, and its times are made up.";

Problems problemsOf(const Session& session) {
    SessionReader reader(SessionPtr(SessionPtr(), &session));
    return findProblems(reader);
}

/// One for each GPU of each process, by rank.
std::vector<table::Fact> gpuFacts(const Session& session) {
    const Catalog& catalog = session.catalog;
    const auto processOf = [&catalog](const Row* row) { return &catalog.process(catalog.track(row->track).process); };
    std::vector<const Row*> rows;
    for (const Row& row : session.index.rows) {
        if (row.kind == RowKind::DeviceBusy) {
            rows.push_back(&row);
        }
    }
    std::ranges::stable_sort(rows, {}, [&](const Row* row) { return processOf(row)->rank; });
    const bool hasSeveralUsers = std::ranges::adjacent_find(rows, std::not_equal_to(), processOf) != rows.end();
    std::vector<table::Fact> facts;
    for (const Row* row : rows) {
        const Track& track = catalog.track(row->track);
        const std::string name = catalog.device(track.process, track.device).name;
        std::string text = fmt::format("{}busy {}", name.empty() ? "" : name + ", ", formatDuration(row->totalNs));
        if (const Process* user = processOf(row); hasSeveralUsers) {
            text += user->rank ? fmt::format(" for rank {}", *user->rank) : fmt::format(" for process {}", user->key);
        }
        facts.push_back({.label = fmt::format("GPU {}", track.device.value_or(0)), .text = std::move(text)});
    }
    return facts;
}

std::vector<table::Fact> sessionFacts(const Session& session, const Totals& totals) {
    std::vector<table::Fact> facts;
    const auto add = [&facts](std::string label, std::string text) {
        facts.push_back({.label = std::move(label), .text = std::move(text)});
    };
    add("Session", session.title() + (session.catalog.info.complete ? "" : " (incomplete)"));
    const std::vector<ProcessId> listed = listedProcessesOf(session);
    const std::vector<std::int64_t> events = eventsByProcess(session);
    for (const ProcessId id : session.catalog.processesByRank()) {
        const Process& process = session.catalog.process(id);
        if (listed == std::vector{id}) {
            add("Program", process.command);
        } else if (std::ranges::binary_search(listed, id)) {
            add("Process", fmt::format("{}{}, {}  {:.120}", process.key,
                                       process.rank ? fmt::format(" (rank {})", *process.rank) : "",
                                       counted(events[indexOf(id)], "event"), printable(process.command)));
        }
    }
    if (host::hasSamples(session)) {
        const std::size_t others = session.catalog.processes.size() - listed.size();
        add("CPU",
            fmt::format(
                "Sampled{}. 'warpglass hotspots' lists the functions.",
                others == 0 ? "" : fmt::format(", also in {} more {}", others, others == 1 ? "process" : "processes")));
    }
    std::ranges::move(gpuFacts(session), std::back_inserter(facts));
    if (!session.hasTimeline()) {
        add("Time", "This file has kernel counters but no timeline. 'warpglass metrics' prints them.");
        return facts;
    }
    const std::optional<double> busyShare = session.gpuBusyShare();
    const char* whyUnknown =
        session.untraced.empty() ? "GPU work was not recognised" : "part of the run was not recorded";
    add("Time",
        fmt::format("{} wall, GPU busy {} ({})", formatDuration(totals.wallNs), formatDuration(totals.gpuBusyNs),
                    busyShare ? formatShare(*busyShare) + " of the wall time" : whyUnknown));
    add("Events",
        fmt::format("{}, {} ({}), {}, {}, {}", counted(totals.kernels, "kernel"), counted(totals.memcpys, "memcpy"),
                    totals.knownMemcpyBytes() ? formatBytes(totals.memcpyBytes) : "size unknown",
                    counted(totals.memsets, "memset"), counted(totals.apiCalls, "API call"),
                    counted(totals.ranges, "range")));
    if (totals.migrations + totals.pageFaults > 0) {
        add("Managed", fmt::format("{} ({}), {}", counted(totals.migrations, "migration"),
                                   formatBytes(totals.migrationBytes), counted(totals.pageFaults, "page fault")));
    }
    return facts;
}

table::Columns<SummaryRow> groupColumns(const Session& session, SummaryGroup group) {
    table::Columns<SummaryRow> columns = table::without(summaryColumns(session.catalog), {"Size"});
    if (group != SummaryGroup::Operators) {
        columns = table::without(std::move(columns), {"self_ns"});
    }
    if (!launchesWork(group) || !session.index.gpuSpan) {
        columns = table::without(std::move(columns), {"gpu_ns", "kernels"});
    }
    return columns;
}

void writePage(table::TextPage page, const Session& session, const Summary& summary, std::size_t maxRows) {
    constexpr std::size_t kLabelWidth = 8;
    page.facts(sessionFacts(session, summary.totals), {.labelWidth = kLabelWidth});
    for (const SummaryGroup group : kSummaryGroups) {
        const std::span<const SummaryRow> rows = table::topRows(summary.rows(group), maxRows);
        if (!rows.empty()) {
            page.heading(fmt::format("{}, as shares of their summed time", titleOf(group)));
            page.rows(groupColumns(session, group), rows);
            page.more(summary.rows(group).size() - rows.size(), kLabelWidth);
        }
    }
    writeProblems(page, session.catalog, problemsOf(session), maxRows);
}

void writeCsv(std::ostream& out, const Session& session, const Summary& summary, std::size_t maxRows) {
    std::vector<SummaryRow> rows;
    for (const SummaryGroup group : kSummaryGroups) {
        std::ranges::copy(table::topRows(summary.rows(group), maxRows), std::back_inserter(rows));
    }
    writeSummaryCsv(out, session.catalog, rows);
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
    json["warnings"] = warningMessages(session);
    json["diagnostics"] = Json::array();
    for (const std::string& list : listKeys()) {
        json[list] = Json::array();
    }
    json["failed_calls"] = wg::jsonOf(session.catalog, problemsOf(session));
    json["processes"] = Json::array();
    const std::vector<std::int64_t> events = eventsByProcess(session);
    for (const ProcessId id : listedProcessesOf(session)) {
        const Process& process = session.catalog.process(id);
        json["processes"].push_back({{"process", process.key},
                                     {"rank", wg::jsonOf(process.rank)},
                                     {"command", process.command},
                                     {"events", events[indexOf(id)]}});
    }
    for (const Diagnostic& diagnostic : session.catalog.diagnostics) {
        json["diagnostics"].push_back({{"severity", diagnostic.severity == Severity::Warning ? "warning" : "note"},
                                       {"code", diagnostic.code},
                                       {"message", diagnostic.message},
                                       {"count", diagnostic.count}});
    }
    const table::Columns<SummaryRow> columns = table::without(summaryColumns(session.catalog), {"share_percent"});
    for (const SummaryGroup group : kSummaryGroups) {
        for (const SummaryRow& row : table::topRows(summary.rows(group), maxRows)) {
            json[listKeyOf(session.catalog.name(row.name).kind)].push_back(table::jsonRow(columns, row));
        }
    }
    out << dump(json, 2) << '\n';
}

} // namespace

void writeSummary(std::ostream& out, const Session& session, ReportFormat format, std::size_t maxRows) {
    const Summary summary = summarise(session);
    switch (format) {
    case ReportFormat::Table:
    case ReportFormat::Html:
    case ReportFormat::Markdown: writePage({out, format}, session, summary, maxRows); break;
    case ReportFormat::Csv: writeCsv(out, session, summary, maxRows); break;
    case ReportFormat::Json: writeJson(out, session, summary, maxRows); break;
    }
}

void writeSummaryCsv(std::ostream& out, const Catalog& catalog, std::span<const SummaryRow> rows) {
    const table::Columns<SummaryRow> columns = table::pick(
        summaryColumns(catalog), {"kind", "name", "share_percent", "total_ns", "calls", "mean_ns", "median_ns",
                                  "min_ns", "max_ns", "bytes", "gpu_ns", "kernels", "self_ns"});
    table::write(out, ReportFormat::Csv, columns, rows);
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

void writeWarnings(std::ostream& out, std::span<const std::string> warnings, bool isSimulated) {
    if (isSimulated) {
        out << "warning: " << kSimulatedNotice << '\n';
    }
    for (const std::string& warning : warnings) {
        out << "warning: " << printable(warning) << '\n';
    }
}

void writeWarnings(std::ostream& out, const Session& session, RoutineNotes routine) {
    writeWarnings(out, {}, session.catalog.info.simulated);
    for (const Diagnostic& diagnostic : session.catalog.diagnostics) {
        if (routine == RoutineNotes::Omit && isRoutine(diagnostic)) {
            continue;
        }
        out << (diagnostic.severity == Severity::Warning ? "warning: " : "note: ") << printable(diagnostic.message)
            << '\n';
    }
}

} // namespace wg
