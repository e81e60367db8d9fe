#pragma once

#include "core/analysis/summary/scope.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/model/time_text.h"

#include <CLI/CLI.hpp>

namespace wg::cli {

/// --from, --to and --range.
struct PartOptions {
    std::string from;
    std::string to;
    std::string range;

    void addTo(CLI::App& command, const std::string& rangeHelp) {
        command.add_option("--from", from, "Start at this time in the session, such as 1.5s or 200ms");
        command.add_option("--to", to, "End at this time in the session");
        command.add_option("--range", range, rangeHelp);
    }
    [[nodiscard]] Limits limits() const { return {.time = parseTimeRange(from, to), .range = range}; }
};

inline void requireTimeIn(const SpanSet& part, const std::string& title, std::int64_t wallNs) {
    if (part.overlapNs({0, wallNs}) == 0) {
        throw Error("The time that you chose is outside '{}', which runs from 0 to {}.", title, formatDuration(wallNs));
    }
}

inline void requireTimeIn(const SpanSet& part, const Session& session) {
    requireTimeIn(part, session.title(), session.index.wallNs);
}

} // namespace wg::cli
