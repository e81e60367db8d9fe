#include "core/output/report/check_report.h"

#include "core/base/json.h"
#include "core/base/text.h"
#include "core/model/cuda_terms.h"
#include "core/output/report/csv_writer.h"

#include <fmt/core.h>

namespace wg {
namespace {

using debug::Fault;

constexpr std::size_t kListedFrames = 6;

std::string describe(const SourceFrame& frame) {
    const std::string place = frame.line > 0 ? fmt::format("{}:{}", frame.file, frame.line) : frame.place();
    return printable(
        fmt::format("{}{}{:.160}", place, place.empty() || frame.function.empty() ? "" : ", in ", frame.function));
}

void writeTable(std::ostream& out, const Fault& fault) {
    const auto line = [&](std::string_view label, const std::string& text) {
        out << (text.empty() ? "" : fmt::format("  {:<8} {}\n", label, printable(text)));
    };
    out << fmt::format("{}: {} ({})\n", fault.isWarning ? "warning" : "error", printable(fault.title),
                       counted(fault.count, "time"));
    line("At", describe(fault.place));
    line("And at", describe(fault.otherPlace.value_or(SourceFrame())));
    line("Kernel", fault.kernel == fault.place.function ? "" : fault.kernel);
    line("First", fault.thread.empty() ? "" : fmt::format("thread {} of block {}", fault.thread, fault.block));
    line("Access", fault.access);
    for (std::size_t depth = 0; depth < std::min(fault.hostStack.size(), kListedFrames); ++depth) {
        line(depth == 0 ? "Host" : "", describe(fault.hostStack[depth]));
    }
    out << '\n';
}

Json unlessEmpty(const std::string& text) {
    return text.empty() ? Json() : Json(text);
}

Json jsonOf(const SourceFrame& frame) {
    return {{"function", unlessEmpty(frame.function)},
            {"file", unlessEmpty(frame.file)},
            {"line", wg::jsonOf(unlessZero(frame.line))},
            {"module", unlessEmpty(frame.module)}};
}

Json jsonOf(const Fault& fault) {
    Json json{{"title", fault.title},
              {"level", fault.isWarning ? "warning" : "error"},
              {"count", fault.count},
              {"kernel", unlessEmpty(fault.kernel)},
              {"file", unlessEmpty(fault.place.file)},
              {"line", wg::jsonOf(unlessZero(fault.place.line))},
              {"other", fault.otherPlace ? jsonOf(*fault.otherPlace) : Json()},
              {"thread", unlessEmpty(fault.thread)},
              {"block", unlessEmpty(fault.block)},
              {"access", unlessEmpty(fault.access)}};
    for (const auto& [key, stack] : {std::pair("device_stack", &fault.deviceStack), {"host_stack", &fault.hostStack}}) {
        json[key] = Json::array();
        for (const SourceFrame& frame : *stack) {
            json[key].push_back(jsonOf(frame));
        }
    }
    return json;
}

} // namespace

void writeCheckResult(std::ostream& out, std::string_view checker, const debug::CheckResult& result,
                      ReportFormat format) {
    Json faults = Json::array();
    out << (format == ReportFormat::Csv ? "level,title,count,kernel,file,line,thread,block,access\n" : "");
    for (const Fault& fault : result.faults) {
        if (format == ReportFormat::Table) {
            writeTable(out, fault);
        } else if (format == ReportFormat::Json) {
            faults.push_back(jsonOf(fault));
        } else {
            CsvWriter csv(out);
            csv.text(fault.isWarning ? "warning" : "error").text(fault.title).number(fault.count).text(fault.kernel);
            csv.text(fault.place.file).number(unlessZero(fault.place.line));
            csv.text(fault.thread).text(fault.block).text(fault.access).endRow();
        }
    }
    if (format == ReportFormat::Table) {
        out << checker << ": " << printable(result.summary) << '\n';
    } else if (format == ReportFormat::Json) {
        constexpr std::array kVerdicts{"clean", "faulty", "not_checked"};
        out << dump({{"tool", checker},
                     {"verdict", kVerdicts.at(indexOf(result.verdict))},
                     {"summary", result.summary},
                     {"notes", result.notes},
                     {"findings", faults}},
                    2)
            << '\n';
    }
}

} // namespace wg
