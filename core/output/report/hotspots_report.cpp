#include "core/output/report/hotspots_report.h"

#include "core/analysis/host/wording.h"
#include "core/base/text.h"
#include "core/output/report/summary_report.h"
#include "core/output/table/text_page.h"

#include <fmt/format.h>

namespace wg {
namespace {

constexpr std::size_t kPrintedFunctions = 15;

table::Column<host::Function> timeColumn(const char* key, const char* title, host::Times host::Function::*part,
                                         std::int64_t host::Times::*ns = &host::Times::ns) {
    return {.key = key,
            .title = title,
            .quantity = table::Quantity::Duration,
            .value = [part, ns](const host::Function& function) { return function.*part.*ns; }};
}

table::Columns<host::Function> functionColumns() {
    using host::Function;
    return {
        {.key = "name", .value = [](const Function& each) { return each.source.label(); }},
        {.key = "language", .value = [](const Function& each) { return kLanguages.at(indexOf(each.source.language)); }},
        {.key = "file", .value = [](const Function& each) { return table::textOrNull(each.source.file); }},
        {.key = "line",
         .quantity = table::Quantity::Number,
         .value = [](const Function& each) { return each.source.lineIfKnown(); }},
        {.key = "module", .value = [](const Function& each) { return table::textOrNull(each.source.module); }},
        {.key = "self_samples",
         .quantity = table::Quantity::Count,
         .value = [](const Function& each) { return each.self.samples; }},
        timeColumn("self_ns", "", &Function::self),
        timeColumn("total_ns", "", &Function::total),
        timeColumn("idle_ns", "", &Function::total, &host::Times::idleNs),
        timeColumn("waiting_ns", "", &Function::total, &host::Times::waitingNs),
        timeColumn("own_ns", "", &Function::own),
        {.key = "waits",
         .value =
             [](const Function& each) {
                 return table::textOrNull(host::describeWait(each.awaitedIn(each.own.ns > 0 ? each.own : each.self)));
             }},
    };
}

/// `part` is what the rows are sorted by, and `line` its hottest.
table::Columns<host::Function> printedColumns(const char* title, host::Times host::Function::*part,
                                              SourceFrame host::Function::*line, std::int64_t allNs, bool showsIdle) {
    using host::Function;
    table::Columns<Function> columns{
        {.title = "% of time",
         .quantity = table::Quantity::Share,
         .value = [part, allNs](const Function& each) { return shareOf((each.*part).ns, allNs); }},
        timeColumn("", title, part),
        timeColumn("", "GPU idle", part, &host::Times::idleNs),
        timeColumn("", "Total", &Function::total),
        {.title = "Function",
         .quantity = table::Quantity::Name,
         .width = 160,
         .value = [part, line](const Function& each) { return host::titleOf(each.*line, each.awaitedIn(each.*part)); }},
    };
    return showsIdle ? columns : table::without(std::move(columns), {"GPU idle"});
}

void writeHotspotsPage(table::TextPage page, const Session& session, const host::Question& question,
                       const host::HostProfile& profile, std::size_t maxRows) {
    page.facts(
        {{.label = "Session", .text = session.title()}, {.label = "Time", .text = describeTime(profile, question)}},
        {.labelWidth = 8});
    const bool showsIdle = session.index.gpuSpan && !question.isOnlyWhileIdle;
    const auto writeList = [&](std::string_view heading, const std::vector<host::Function>& functions, auto columns) {
        if (const std::span<const host::Function> shown = table::topRows(functions, maxRows); !shown.empty()) {
            page.heading(heading);
            page.rows(std::move(columns), shown, {.indent = 2});
            page.more(functions.size() - shown.size(), 2);
        }
    };
    writeList("Your own functions. Own time includes the library code that they call", profile.usersFunctions(),
              printedColumns("Own", &host::Function::own, &host::Function::ownSource, profile.all.ns, showsIdle));
    std::vector<host::Function> innermost = profile.functions;
    std::erase_if(innermost, [](const host::Function& function) { return function.self.ns == 0; });
    writeList("All functions. Self time leaves out the functions that they call", innermost,
              printedColumns("Self", &host::Function::self, &host::Function::source, profile.all.ns, showsIdle));
}

} // namespace

std::string describeTime(const host::HostProfile& profile, const host::Question& question) {
    const std::string_view when = question.isOnlyWhileIdle ? " while the GPU is idle" : "";
    if (profile.all.ns == 0) {
        return fmt::format("No stacks were recorded here{}.", when);
    }
    return fmt::format(
        "{}{}, summed over threads{}.{}", formatDuration(profile.all.ns), when,
        profile.all.waitingNs > 0
            ? fmt::format(", which wait for {} of it", formatShare(shareOf(profile.all.waitingNs, profile.all.ns)))
            : "",
        profile.parkedNs > 0 ? fmt::format(" That leaves out {} in which library threads are waiting for work.",
                                           formatDuration(profile.parkedNs))
                             : "");
}

void writeHotspots(std::ostream& out, const Session& session, const host::Question& question,
                   const host::HostProfile& profile, ReportFormat format, std::size_t maxRows) {
    if (isForPeople(format)) {
        writeHotspotsPage({out, format}, session, question, profile, maxRows > 0 ? maxRows : kPrintedFunctions);
        return;
    }
    if (format == ReportFormat::Csv) {
        table::write(out, format, functionColumns(), table::topRows(profile.functions, maxRows));
        return;
    }
    // What has no name in a library may be any number of functions.
    std::vector<host::Function> named;
    std::vector<host::Function> nameless;
    std::ranges::partition_copy(profile.functions, std::back_inserter(nameless), std::back_inserter(named),
                                [](const host::Function& function) { return function.source.function.empty(); });
    Json threads = Json::array();
    for (const auto& [thread, times] : profile.threads) {
        const auto name = session.catalog.threadNames.find(thread);
        threads.push_back({{"process", session.catalog.process(thread.first).key},
                           {"thread", thread.second},
                           {"name", name == session.catalog.threadNames.end() ? Json() : Json(name->second)},
                           {"total_ns", times.ns},
                           {"waiting_ns", times.waitingNs}});
    }
    table::write(out, format, functionColumns(), table::topRows(named, maxRows),
                 {.jsonFields = {{"title", session.title()},
                                 {"simulated", session.catalog.info.simulated},
                                 {"warnings", warningMessages(session)},
                                 {"total_ns", profile.all.ns},
                                 {"parked_ns", profile.parkedNs},
                                 {"threads", threads},
                                 {"unnamed", table::jsonRows(functionColumns(), table::topRows(nameless, maxRows))}},
                  .jsonKey = "functions"});
}

void writeFoldedStacks(std::ostream& out, const host::HostProfile& profile) {
    std::map<std::string, std::int64_t> nsByPath;
    for (std::size_t number = 0; number < profile.times.size(); ++number) {
        std::string path;
        const host::Stack& stack = profile.table.stacks[number];
        for (std::size_t depth = stack.frames.size(); depth-- > 0;) {
            path += replaced(printable(profile.table.frameAt(stack, depth).source.label()), ";", ",") +
                    (depth > 0 ? ";" : "");
        }
        nsByPath[path] = saturatingAdd(nsByPath[path], profile.times[number].ns);
    }
    for (const auto& [path, ns] : nsByPath) {
        if (const std::int64_t microseconds = ns / 1000; microseconds > 0) {
            out << path << ' ' << microseconds << '\n';
        }
    }
}

} // namespace wg
