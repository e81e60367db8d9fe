#include "core/output/report/check_report.h"

#include "core/base/text.h"
#include "core/model/cuda_terms.h"
#include "core/output/table/text_page.h"
#include "core/run/debug/fault_groups.h"

#include <algorithm>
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

/// Dozens of a library's frames may come before the user's, and an interpreter's among them. Of those, only the one
/// that the user's code called is listed.
void addStack(std::vector<table::Fact>& facts, const char* label, std::span<const SourceFrame> stack) {
    const auto firstOwn = std::ranges::find_if(stack, debug::isOwnFrame);
    const bool hasOwn = firstOwn != stack.end();
    auto frame = hasOwn && firstOwn != stack.begin() ? std::prev(firstOwn) : stack.begin();
    for (std::size_t listed = 0; frame != stack.end() && listed < kListedFrames; ++frame) {
        if (!hasOwn || listed == 0 || debug::isOwnFrame(*frame)) {
            facts.push_back({.label = listed++ == 0 ? label : "", .text = describe(*frame)});
        }
    }
}

std::string describeOther(const Fault& fault) {
    const std::string place = describe(fault.otherPlace.value_or(SourceFrame()));
    return fault.otherCall.empty() ? place : fmt::format("{} ({})", place, fault.otherCall);
}

void writeFault(table::TextPage& page, const Fault& fault) {
    page.heading(fmt::format("{}: {} ({})", levelOf(fault), fault.title, counted(fault.count, "time")));
    std::vector<table::Fact> facts{
        {.label = "At", .text = describe(fault.place)},
        {.label = "And at", .text = describeOther(fault)},
        {.label = "Kernel", .text = fault.kernel == fault.place.function ? "" : fault.kernel},
        {.label = "First",
         .text = fault.thread.empty() ? "" : fmt::format("seen in thread {} of block {}", fault.thread, fault.block)},
        {.label = "Access", .text = fault.access},
    };
    // A stack of one frame says no more than the place does.
    if (fault.deviceStack.size() > 1 || (!fault.deviceStack.empty() && fault.deviceStack.front() != fault.place)) {
        addStack(facts, "GPU", fault.deviceStack);
    }
    addStack(facts, "Host", fault.hostStack);
    if (fault.otherStack.size() > 1) {
        addStack(facts, "Other", fault.otherStack);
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
        json["other_call"] = fault.otherCall.empty() ? Json() : Json(fault.otherCall);
        json["other_stack"] = table::jsonRows(ofFrame, fault.otherStack);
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
