#include "core/output/report/memory_report.h"

#include "core/analysis/operators/wording.h"
#include "core/base/text.h"
#include "core/output/report/summary_report.h"
#include "core/output/table/text_page.h"

#include <fmt/format.h>

namespace wg {
namespace {

using operators::MemoryHolder;
using operators::MemoryPool;

constexpr std::size_t kPrintedHolders = 15;

void writeMemoryPage(table::TextPage page, const Session& session, std::span<const MemoryPool> pools,
                     const MemoryPool& pool, std::size_t maxRows) {
    std::vector<table::Fact> facts{{.label = "Session", .text = session.title()},
                                   {.label = "Memory", .text = titleOf(pool, session.catalog)},
                                   {.label = "Peak", .text = describePeak(pool)}};
    for (std::string label = "Others"; const MemoryPool& other : pools.first(std::min(pools.size(), kPrintedHolders))) {
        if (&other != &pool) {
            facts.push_back({.label = std::exchange(label, ""),
                             .text = fmt::format("{} peaks at {}.", titleOf(other, session.catalog),
                                                 formatBytes(other.peak.allocatedBytes))});
        }
    }
    page.facts(facts, {.labelWidth = 8});
    const std::span<const MemoryHolder> shown = table::topRows(pool.atPeak, maxRows);
    page.heading("What holds the memory at the peak");
    page.rows(holderColumns(pool), shown, {.indent = 2});
    page.more(pool.atPeak.size() - shown.size(), 2);
}

Json poolJson(const MemoryPool& pool, const Catalog& catalog) {
    return {{"process", catalog.process(pool.process).key},
            {"device", jsonOf(pool.device)},
            {"allocator", pool.isPyTorchs ? "pytorch" : "cuda"},
            {"peak_bytes", pool.peak.allocatedBytes},
            {"peak_ns", pool.peak.ns},
            {"reserved_bytes", jsonOf(pool.peak.reservedBytes)},
            {"peak_reserved_bytes", jsonOf(pool.mostReservedBytes)}};
}

} // namespace

table::Columns<MemoryHolder> holderColumns(const MemoryPool& pool) {
    using table::Quantity;
    const auto text = [&](const char* key, const char* title, auto get) {
        const bool isKnown =
            std::ranges::any_of(pool.atPeak, [&](const MemoryHolder& each) { return !get(each).empty(); });
        return table::Column<MemoryHolder>{
            .key = key, .title = isKnown ? title : "", .value = [get](const MemoryHolder& each) {
                return table::textOrNull(get(each));
            }};
    };
    table::Columns<MemoryHolder> columns{
        {.key = "name", .value = [](const MemoryHolder& each) { return table::textOrNull(each.name); }},
        {.title = "Operator and inputs",
         .quantity = Quantity::Name,
         .value =
             [](const MemoryHolder& each) { return titleOf(each) + (each.shape.empty() ? "" : "  " + each.shape); }},
        {.title = "% of peak",
         .quantity = Quantity::Share,
         .value = [peak = pool.peak](const MemoryHolder& each) { return shareOf(each.bytes, peak.allocatedBytes); }},
        {.key = "bytes", .title = "Size", .quantity = Quantity::Bytes, .value = &MemoryHolder::bytes},
        {.key = "blocks",
         .title = "Blocks",
         .quantity = Quantity::Count,
         .value = [](const MemoryHolder& each) { return each.blocks > 0 ? MaybeInt(each.blocks) : std::nullopt; }},
        text("module", "Module", [](const MemoryHolder& each) { return each.module; }),
        text("line", "Line", [](const MemoryHolder& each) { return operators::lineOf(each.place); }),
        text("shape", "", [](const MemoryHolder& each) { return each.shape; }),
        {.key = "origin",
         .value =
             [](const MemoryHolder& each) {
                 return std::to_array<std::string_view>({"traced", "before_trace", "not_recorded"})
                     .at(indexOf(each.origin));
             }},
    };
    table::columnOf(columns, "line").shown = [](const MemoryHolder& each) { return each.place.place(); };
    return columns;
}

void writeMemory(std::ostream& out, const Session& session, std::span<const MemoryPool> pools, const MemoryPool& pool,
                 ReportFormat format, std::size_t maxRows) {
    if (isForPeople(format)) {
        writeMemoryPage({out, format}, session, pools, pool, maxRows > 0 ? maxRows : kPrintedHolders);
        return;
    }
    Json fields{{"title", session.title()},
                {"simulated", session.catalog.info.simulated},
                {"warnings", warningMessages(session)}};
    fields.update(poolJson(pool, session.catalog));
    fields["pools"] = Json::array();
    for (const MemoryPool& each : pools) {
        fields["pools"].push_back(poolJson(each, session.catalog));
    }
    table::write(out, format, holderColumns(pool), table::topRows(pool.atPeak, maxRows),
                 {.jsonFields = std::move(fields), .jsonKey = "at_peak"});
}

} // namespace wg
