#pragma once

#include "core/model/source_frame.h"
#include "core/run/debug/line_buffer.h"

#include <map>
#include <optional>
#include <vector>

namespace wg::debug {

/// The reports of one kind from one line of one kernel. All but the count is from the first of them.
struct Fault {
    /// "Invalid __global__ write of size 4 bytes".
    std::string title;
    bool isWarning = false;
    std::int64_t count = 0;
    /// Empty for a fault of the host's, such as a failed call.
    std::string kernel;
    /// The innermost place in the user's own code.
    SourceFrame place;
    /// The other access of a race.
    std::optional<SourceFrame> otherPlace;
    /// "(3,0,0)", or empty.
    std::string thread;
    std::string block;
    /// The address, and what is wrong with it.
    std::string access;
    std::vector<SourceFrame> deviceStack;
    std::vector<SourceFrame> hostStack;
};

enum class Verdict : std::uint8_t { Clean, Faulty, NotChecked };

struct CheckResult {
    Verdict verdict = Verdict::NotChecked;
    /// One sentence.
    std::string summary;
    std::vector<Fault> faults;
    /// What the tool said of itself and of the run, where that limits the result.
    std::vector<std::string> notes;
};

/// Reads compute-sanitizer's text output as it comes.
class SanitizerLog {
public:
    void add(std::string_view bytes);
    [[nodiscard]] const std::vector<Fault>& faults() const { return m_faults; }
    /// `ending` says how the tool ended, for a log that stops short.
    CheckResult finish(const std::string& ending);

private:
    void takeLine(std::string_view line);
    void takeReport(std::vector<std::string> lines);
    bool takeRemark(const std::string& title);
    void takeRaces(const Fault& common, const std::string& title, const std::vector<std::string>& lines);
    void count(Fault fault, bool isTotal);

    LineBuffer m_lines;
    std::vector<std::string> m_report;
    std::vector<Fault> m_faults;
    struct Tally {
        std::size_t position = 0;
        /// A race is reported one by one, and again as totals.
        std::int64_t singles = 0;
        std::int64_t totals = 0;
    };
    std::map<std::string, Tally> m_tallies;
    std::vector<std::string> m_notes;
    /// Why its silence proves nothing.
    std::string m_obstacle;
    bool m_lacksGpu = false;
    bool m_hasSummary = false;
    bool m_summaryHasErrors = false;
};

} // namespace wg::debug
