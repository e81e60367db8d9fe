#include "core/analysis/kernel/hot_code.h"

#include "core/base/text.h"

namespace wg {

void SampleTally::add(const Instruction& instruction) {
    for (const auto& [reason, count] : instruction.samples) {
        samples = saturatingAdd(samples, count);
        byReason[reason] = saturatingAdd(byReason[reason], count);
    }
}

std::vector<std::pair<std::string, std::int64_t>> SampleTally::reasons() const {
    std::vector<std::pair<std::string, std::int64_t>> sorted(byReason.begin(), byReason.end());
    std::ranges::stable_sort(sorted, std::greater(), [](const auto& entry) { return entry.second; });
    return sorted;
}

HotCode hotCodeOf(SampledCode code) {
    HotCode hot{std::move(code)};
    std::map<std::string, std::map<std::int64_t, SampleTally>> byFile;
    for (const Instruction& instruction : hot.code.instructions) {
        hot.all.add(instruction);
        hot.byInstruction.emplace_back().add(instruction);
        if (instruction.line > 0 && !instruction.samples.empty()) {
            byFile[instruction.file][instruction.line].add(instruction);
        }
    }
    for (const auto& [file, tallies] : byFile) {
        const auto source = hot.code.sources.find(file);
        const std::vector<std::string> lines = split(source == hot.code.sources.end() ? "" : source->second, '\n');
        for (const auto& [line, tally] : tallies) {
            hot.lines.push_back(
                {tally, file, line,
                 line <= std::ssize(lines) ? std::string(trimmed(lines[static_cast<std::size_t>(line - 1)])) : ""});
        }
    }
    std::ranges::stable_sort(hot.lines, std::greater(), &HotLine::samples);
    return hot;
}

} // namespace wg
