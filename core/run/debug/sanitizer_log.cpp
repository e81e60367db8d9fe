#include "core/run/debug/sanitizer_log.h"

#include "core/base/regex.h"
#include "core/base/text.h"
#include "core/model/event.h"

#include <fmt/core.h>
#include <utility>

namespace wg::debug {
namespace {

constexpr std::string_view kPrefix = "=========";
constexpr std::size_t kLongestLineBytes = 16384;
constexpr std::size_t kMostLinesOfReport = 2000;
constexpr std::size_t kMostNotes = 20;

std::int64_t numberIn(const std::string& text) {
    // It groups digits as the locale does.
    std::string digits;
    std::ranges::copy_if(text, std::back_inserter(digits), [](char c) { return c >= '0' && c <= '9'; });
    return std::strtoll(digits.substr(0, 15).c_str(), nullptr, 10);
}

/// Each version spells a place in its own way.
SourceFrame frameOf(const std::string& text) {
    // "0x70 in /src/a.cu:9:k(int)", "/src/a.cu:9:k(int) [0x70]" and "k(int)+0x70 in /src/a.cu:9".
    static const Regex fileFirst(R"(^(?:0x[0-9a-f]+ in )?([^:()<>]+):(\d+):(.*?)(?: \[0x[0-9a-f]+\])?$)");
    static const Regex fileLast(
        R"(^(.*?)(?:[+:]0x[0-9a-f]+| ?\[0x[0-9a-f]+\])? in ([^<>]+):(\d+)(?: \[0x[0-9a-f]+\])?(?: in (.*))?$)");
    // "main [0x8ae3] in app", "k(int)+0x70" and "0x70 in k(int)".
    static const Regex noFile(R"(^(?:0x[0-9a-f]+(?: in )?)?(.*?)(?:[+:]0x[0-9a-f]+| ?\[0x[0-9a-f]+\](?: in (.*))?)?$)");
    if (const auto parts = fileFirst.capture(text); !parts.empty()) {
        return {parts[3], parts[1], numberIn(parts[2])};
    }
    if (const auto parts = fileLast.capture(text); !parts.empty()) {
        return {parts[1], parts[2], numberIn(parts[3]), parts[4]};
    }
    const auto parts = noFile.capture(text);
    return parts.empty() ? SourceFrame{text} : SourceFrame{parts[1], {}, 0, parts[2]};
}

bool isUsersOwn(const SourceFrame& frame) {
    static const Regex toolkit(
        R"(^/usr/(local/cuda|include)|/targets/[^/]+/include/|(_intrinsics|_functions|cuda_runtime)\.h(pp)?$)");
    return frame.line > 0 && !toolkit.isFoundIn(frame.file);
}

void takeDetail(const std::string& line, Fault& fault) {
    static const Regex frame(R"(^(at |Device Frame: ?|Host Frame: ?|in )(.*))");
    static const Regex who(R"(^by thread (\(.*?\)) in block (\(.*?\)))");
    static const Regex racer(R"(^(Read|Write) Thread (\(.*?\))(?: \(block rank \d+\))? at (.*))");
    if (const auto parts = frame.capture(line); !parts.empty()) {
        if (parts[1] != "in ") {
            (parts[1].starts_with('H') ? fault.hostStack : fault.deviceStack).push_back(frameOf(parts[2]));
        } else if (!fault.hostStack.empty()) {
            fault.hostStack.back().module = parts[2];
        }
    } else if (const auto ids = who.capture(line); !ids.empty()) {
        fault.thread = ids[1];
        fault.block = ids[2];
    } else if (const auto access = racer.capture(line); !access.empty()) {
        const bool isFirst = fault.thread.empty();
        fault.access += fmt::format("{}{} by thread {}", isFirst ? ": " : ", then ", access[1], access[2]);
        if (isFirst) {
            fault.thread = access[2];
            fault.deviceStack.push_back(frameOf(access[3]));
        } else {
            fault.otherPlace = frameOf(access[3]);
        }
    } else if (!line.starts_with("Saved host backtrace") && !line.starts_with("Current Value")) {
        fault.access += (fault.access.empty() ? "" : " ") + line;
    }
}

void locate(Fault& fault) {
    const std::vector<SourceFrame>& stack = fault.deviceStack.empty() ? fault.hostStack : fault.deviceStack;
    if (!stack.empty()) {
        const auto own = std::ranges::find_if(stack, isUsersOwn);
        fault.place = own != stack.end() ? *own : stack.front();
    }
    fault.kernel = fault.deviceStack.empty() ? "" : fault.deviceStack.back().function;
}

std::string keyOf(const SourceFrame& frame) {
    return frame.line > 0 ? fmt::format("{}:{}", frame.file, frame.line) : frame.function;
}

} // namespace

void SanitizerLog::add(std::string_view bytes) {
    m_lines.add(bytes, [this](std::string_view line) { takeLine(line); });
}

void SanitizerLog::takeLine(std::string_view line) {
    // The program's own output may share the file, and even the line.
    const std::size_t start = line.find(kPrefix);
    if (start == std::string_view::npos) {
        return;
    }
    line = line.substr(start + kPrefix.size(), kLongestLineBytes);
    if (!line.starts_with("   ") || trimmed(line).empty()) {
        takeReport(std::exchange(m_report, {}));
    }
    if (!trimmed(line).empty() && m_report.size() < kMostLinesOfReport) {
        m_report.push_back(validUtf8(trimmed(line)));
    }
}

bool SanitizerLog::takeRemark(const std::string& title) {
    static const Regex summary(R"(^(?:ERROR|RACECHECK) SUMMARY: (\d[\d,.]*) (?:error|hazard))");
    static const Regex noGpu(
        "before first instrumented|Device not supported|No attachable process|Unable to find injection|"
        "Failed to initialize|cudaErrorNoDevice|cudaErrorInsufficientDriver|CUDA_ERROR_NO_DEVICE|"
        "cudaErrorNoKernelImageForDevice.*Launch|Target application doesn't exist");
    static const Regex spoilt(
        "Internal Sanitizer Error|Target application returned an error|didn't terminate successfully");
    static const Regex limited("were not printed|Maximum number of hazards|Results might be incorrect");
    const bool lacksGpu = noGpu.isFoundIn(title);
    const bool isObstacle = lacksGpu || spoilt.isFoundIn(title);
    if (isObstacle || limited.isFoundIn(title)) {
        m_obstacle = lacksGpu || (isObstacle && m_obstacle.empty()) ? title : m_obstacle;
        m_lacksGpu = m_lacksGpu || lacksGpu;
        if (m_notes.size() < kMostNotes && std::ranges::count(m_notes, title) == 0) {
            m_notes.push_back(title);
        }
        return true;
    }
    if (const auto parts = summary.capture(title); !parts.empty()) {
        m_hasSummary = true;
        m_summaryHasErrors = m_summaryHasErrors || numberIn(parts[1]) > 0;
        return true;
    }
    return title == "COMPUTE-SANITIZER" || title == "CUDA-MEMCHECK" || title.starts_with("LEAK SUMMARY");
}

void SanitizerLog::takeReport(std::vector<std::string> lines) {
    static const Regex level(R"((?i)^(?:(error|warning|warn|fatal|info): ?)?(.*))");
    static const Regex hazard(R"(^(.*hazard detected at .*?) in block (\(.*?\)))");
    static const Regex barrier(R"(^(.*) called by threads starting at (\(.*?\)) in block (\(.*?\)), (.*?) at (.*))");
    const auto head = lines.empty() ? std::vector<std::string>() : level.capture(lines.front());
    if (head.empty() || takeRemark(head[2]) || containsIgnoringCase(head[1], "info")) {
        return;
    }
    Fault fault{.title = head[2], .isWarning = containsIgnoringCase(head[1], "warn"), .count = 1};
    lines.erase(lines.begin());
    if (fault.title.starts_with("Race reported")) {
        takeRaces(fault, head[2], lines);
        return;
    }
    if (const auto parts = hazard.capture(fault.title); !parts.empty()) {
        fault.title = "Race on shared memory";
        fault.access = parts[1];
        fault.block = parts[2];
    }
    if (const auto parts = barrier.capture(fault.title); !parts.empty()) {
        fault.title = parts[1];
        fault.thread = parts[2];
        fault.block = parts[3];
        fault.access = parts[4];
        fault.deviceStack = {frameOf(parts[5])};
    }
    for (const std::string& line : lines) {
        takeDetail(line, fault);
    }
    // With no place and no detail, it is the tool speaking of itself.
    if (lines.empty() && fault.deviceStack.empty() && !head[1].empty()) {
        m_obstacle = m_obstacle.empty() && !fault.isWarning ? fault.title : m_obstacle;
        if (m_notes.size() < kMostNotes) {
            m_notes.push_back(fault.title);
        }
        return;
    }
    locate(fault);
    count(std::move(fault), false);
}

void SanitizerLog::takeRaces(const Fault& common, const std::string& title, const std::vector<std::string>& lines) {
    static const Regex access(R"((Read|Write) access at (.*?)(?: \[([\d,.]+) hazards?\])?$)");
    const auto first = access.capture(title);
    Fault fault = common;
    fault.title = "Race on shared memory";
    fault.deviceStack = {first.empty() ? SourceFrame() : frameOf(first[2])};
    locate(fault);
    for (const std::string& line : lines) {
        if (const auto second = access.capture(line); !first.empty() && !second.empty()) {
            fault.otherPlace = frameOf(second[2]);
            fault.access = fmt::format("{} against {}", first[1], second[1]);
            fault.count = std::max<std::int64_t>(numberIn(second[3]), 1);
            count(fault, true);
        }
    }
    if (!fault.otherPlace) {
        count(fault, true);
    }
}

void SanitizerLog::count(Fault fault, bool isTotal) {

    const std::string here = keyOf(fault.place);
    const std::string there = keyOf(fault.otherPlace.value_or(fault.place));
    // The analysis of a race knows its function but not its kernel.
    const std::string key =
        fmt::format("{}\n{}\n{}\n{}", fault.title.substr(0, fault.title.find("0x")),
                    fault.otherPlace ? "" : fault.kernel, std::min(here, there), std::max(here, there));
    const auto [entry, isNew] = m_tallies.try_emplace(key, Tally{m_faults.size()});
    Tally& tally = entry->second;
    std::int64_t& sum = isTotal ? tally.totals : tally.singles;
    sum = saturatingAdd(sum, fault.count);
    if (isNew) {
        m_faults.push_back(fault);
    }
    Fault& kept = m_faults[tally.position];
    const bool isWarning = kept.isWarning && fault.isWarning;
    if (kept.thread.empty() && !fault.thread.empty()) {
        kept = std::move(fault);
    }
    kept.isWarning = isWarning;
    kept.count = std::max(tally.singles, tally.totals);
}

CheckResult SanitizerLog::finish(const std::string& ending) {
    add("\n");
    takeReport(std::exchange(m_report, {}));
    CheckResult result{Verdict::NotChecked, {}, m_faults, m_notes};
    // A kernel's fault comes first: the calls that fail after it are its echo.
    std::ranges::stable_partition(result.faults, [](const Fault& fault) { return !fault.kernel.empty(); });
    const bool hasDeviceFaults = !result.faults.empty() && !result.faults.front().kernel.empty();
    const std::string obstacle = m_obstacle.substr(0, m_obstacle.find_last_not_of('.') + 1);
    if (m_lacksGpu && !hasDeviceFaults) {
        result.summary = fmt::format("Nothing was checked, since the program never ran on a GPU: {}.", obstacle);
    } else if (!result.faults.empty()) {
        std::int64_t reports = 0;
        for (const Fault& fault : result.faults) {
            reports = saturatingAdd(reports, fault.count);
        }
        result.verdict = Verdict::Faulty;
        result.summary =
            fmt::format("{}, from {}.", counted(std::ssize(result.faults), "fault"), counted(reports, "report"));
        if (!m_hasSummary) {
            result.notes.push_back("compute-sanitizer did not finish: " + ending);
        }
    } else if (!obstacle.empty()) {
        result.summary = fmt::format("No fault was found, but the check is not whole: {}.", obstacle);
    } else if (!m_hasSummary) {
        result.summary = fmt::format("compute-sanitizer did not finish: {}.", ending);
    } else if (m_summaryHasErrors) {
        result.summary = "compute-sanitizer counted errors, but its reports could not be read. Run it by itself.";
    } else {
        result.verdict = Verdict::Clean;
        result.summary = "No fault was found.";
    }
    return result;
}

} // namespace wg::debug
