#include "core/output/report/check_report.h"

#include "core/base/text.h"
#include "core/model/cuda_terms.h"
#include "core/output/table/text_page.h"

#include <fmt/core.h>

namespace wg {
namespace {

using debug::Fault;

constexpr std::size_t kListedFrames = 6;

std::string describe(const SourceFrame& frame) {
    const std::string place = frame.line > 0 ? fmt::format("{}:{}", frame.file, frame.line) : frame.place();
    return fmt::format("{}{}{:.160}", place, place.empty() || frame.function.empty() ? "" : ", in ",
                       validUtf8(frame.function));
}

std::string_view levelOf(const Fault& fault) {
    return fault.isWarning ? "warning" : "error";
}

template <typename Row>
table::Column<Row> textColumn(const char* key, std::string Row::*member) {
    return {.key = key, .value = [member](const Row& row) { return table::textOrNull(row.*member); }};
}

table::Columns<SourceFrame> frameColumns() {
    return {
        textColumn("function", &SourceFrame::function),
        textColumn("file", &SourceFrame::file),
        {.key = "line",
         .quantity = table::Quantity::Number,
         .value = [](const SourceFrame& frame) { return unlessZero(frame.line); }},
        textColumn("module", &SourceFrame::module),
    };
}

table::Columns<Fault> faultColumns() {
    return {
        {.key = "level", .value = levelOf},
        {.key = "title", .value = &Fault::title},
        {.key = "count", .quantity = table::Quantity::Count, .value = &Fault::count},
        textColumn("kernel", &Fault::kernel),
        {.key = "file", .value = [](const Fault& fault) { return table::textOrNull(fault.place.file); }},
        {.key = "line",
         .quantity = table::Quantity::Number,
         .value = [](const Fault& fault) { return unlessZero(fault.place.line); }},
        textColumn("thread", &Fault::thread),
        textColumn("block", &Fault::block),
        textColumn("access", &Fault::access),
    };
}

void writeFault(table::TextPage& page, const Fault& fault) {
    page.heading(fmt::format("{}: {} ({})", levelOf(fault), fault.title, counted(fault.count, "time")));
    std::vector<table::Fact> facts{
        {.label = "At", .text = describe(fault.place)},
        {.label = "And at", .text = describe(fault.otherPlace.value_or(SourceFrame()))},
        {.label = "Kernel", .text = fault.kernel == fault.place.function ? "" : fault.kernel},
        {.label = "First",
         .text = fault.thread.empty() ? "" : fmt::format("thread {} of block {}", fault.thread, fault.block)},
        {.label = "Access", .text = fault.access},
    };
    for (const char* label = "Host"; const SourceFrame& frame : table::topRows(fault.hostStack, kListedFrames)) {
        facts.push_back({.label = std::exchange(label, ""), .text = describe(frame)});
    }
    page.facts(facts, {.indent = 2, .labelWidth = 8});
}

Json faultsJson(const std::vector<Fault>& faults) {
    const table::Columns<Fault> columns = faultColumns();
    const table::Columns<SourceFrame> ofFrame = frameColumns();
    Json list = Json::array();
    for (const Fault& fault : faults) {
        Json& json = list.emplace_back(table::jsonRow(columns, fault));
        json["other"] = fault.otherPlace ? table::jsonRow(ofFrame, *fault.otherPlace) : Json();
        json["device_stack"] = table::jsonRows(ofFrame, fault.deviceStack);
        json["host_stack"] = table::jsonRows(ofFrame, fault.hostStack);
    }
    return list;
}

} // namespace

void writeCheckResult(std::ostream& out, std::string_view checker, const debug::CheckResult& result,
                      ReportFormat format) {
    if (isForPeople(format)) {
        table::TextPage page(out, format);
        for (const Fault& fault : result.faults) {
            writeFault(page, fault);
        }
        page.paragraph(fmt::format("{}: {}", checker, result.summary));
    } else if (format == ReportFormat::Csv) {
        table::write(out, format, faultColumns(), result.faults);
    } else {
        constexpr std::array kVerdicts{"clean", "faulty", "not_checked"};
        out << dump({{"tool", checker},
                     {"verdict", kVerdicts.at(indexOf(result.verdict))},
                     {"summary", result.summary},
                     {"notes", result.notes},
                     {"findings", faultsJson(result.faults)}},
                    2)
            << '\n';
    }
}

} // namespace wg
