#pragma once

#include "tests/support/harness.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

// What `collectives` and `analyze` say of a job.
namespace wg::test::job_report {

using nlohmann::json;

inline json reportOf(std::vector<std::string> words, const std::string& command = "collectives") {
    words.insert(words.begin(), command);
    words.insert(words.end(), {"--format", "json"});
    const Outcome outcome = warpglass(words);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return json::parse(outcome.out);
}

inline std::vector<json> columnIn(const json& rows, const std::string& key) {
    std::vector<json> values;
    std::ranges::transform(rows, std::back_inserter(values), [&](const json& row) { return row[key]; });
    return values;
}

inline std::vector<json> findingsIn(const json& report, const std::string& rule) {
    std::vector<json> found;
    std::ranges::copy_if(report["findings"], std::back_inserter(found),
                         [&](const json& each) { return each["rule"] == rule; });
    return found;
}

inline json stragglerIn(const json& report) {
    const std::vector<json> found = findingsIn(report, "straggler");
    EXPECT_EQ(found.size(), 1) << report["findings"].dump(1);
    return found.at(0);
}

inline std::string textOf(const json& finding) {
    return fmt::format("{} | {}", finding["title"].get<std::string>(), finding["evidence"].get<std::string>());
}

/// The saving of one step.
inline double stepSavingUsOf(const json& report, const json& finding) {
    return finding["saving_ns"].get<double>() / 1000 / report["steady_steps"].get<double>();
}

} // namespace wg::test::job_report
