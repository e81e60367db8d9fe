#pragma once

#include "tests/support/harness.h"
#include "tests/support/paged_twin.h"
#include "tests/support/pretend_cuda.h"

namespace wg::test {

/// It also holds each rule to the same answer where the graph does not fit in memory.
inline bottlenecks::Analysis analysisOf(const SessionPtr& session) {
    SessionReader reader(session);
    bottlenecks::Analysis analysis = analysisWith(reader, {});
    EXPECT_EQ(wholeTextOf(analysisWith(reader, kTinyGraph)), wholeTextOf(analysis));
    return analysis;
}

/// Twenty turns of it.
inline bottlenecks::Analysis analysisOf(const Program& turn) {
    return analysisOf(recordProgram("run", [&](PretendCuda& cuda) { repeat(20, [&] { turn(cuda); }); }));
}

inline std::optional<Finding> findingOf(const bottlenecks::Analysis& analysis, std::string_view rule) {
    const auto found = std::ranges::find(analysis.findings, rule, &Finding::rule);
    return found == analysis.findings.end() ? std::nullopt : std::optional(*found);
}

/// The fixed program is the near miss, and its real gain is what the saving must come close to.
inline bottlenecks::Analysis
checkRule(std::string_view rule, const std::function<void(PretendCuda&, bool isFixed)>& turn, double tolerance = 0.05) {
    bottlenecks::Analysis faulty = analysisOf([&](PretendCuda& cuda) { turn(cuda, false); });
    const bottlenecks::Analysis fixed = analysisOf([&](PretendCuda& cuda) { turn(cuda, true); });
    const Finding finding = findingOf(faulty, rule).value_or(Finding());
    EXPECT_FALSE(finding.spans.empty()) << rule;
    EXPECT_FALSE(findingOf(fixed, rule));
    EXPECT_NEAR(shareOf(finding.saving.ns, faulty.wallNs), 1 - shareOf(fixed.wallNs, faulty.wallNs), tolerance);
    return faulty;
}

} // namespace wg::test
