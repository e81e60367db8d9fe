#pragma once

#include "core/analysis/host/wording.h"
#include "tests/support/harness.h"

#include <nlohmann/json.hpp>

namespace wg::test {

inline nlohmann::json reportOf(std::vector<std::string> words) {
    words.insert(words.end(), {"--format", "json"});
    const Outcome outcome = warpglass(words);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return nlohmann::json::parse(outcome.out);
}

inline nlohmann::json hotspotsOf(const fs::path& session, std::vector<std::string> options = {}) {
    options.insert(options.begin(), {"hotspots", session});
    return reportOf(options);
}

inline std::string bareNameOf(const std::string& function) {
    return host::nameOf({.function = function});
}

/// From `hotspots` or `compare`. Throws `Error` if there is none.
inline nlohmann::json functionIn(const nlohmann::json& report, std::string_view name) {
    for (const nlohmann::json& function : report["functions"]) {
        if (host::isCalled({.function = function["name"]}, name)) {
            return function;
        }
    }
    throw Error("No function is called {} in {}", name, report["functions"].dump());
}

} // namespace wg::test
