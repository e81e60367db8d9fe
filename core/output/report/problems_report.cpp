#include "core/output/report/problems_report.h"

#include "core/base/text.h"

namespace wg {

void writeProblems(std::ostream& out, const Catalog& catalog, const Problems& problems, std::size_t maxRows) {
    const std::span<const Problem> all = problems.groups;
    const std::span<const Problem> shown = maxRows == 0 ? all : all.first(std::min(maxRows, all.size()));
    out << (all.empty() ? "" : "\nFailed calls\n");
    for (const Problem& problem : shown) {
        out << fmt::format("  {} returned {} at {} s{}\n", printable(catalog.name(problem.first.name).full),
                           problem.error.name, formatSeconds(problem.first.span.startNs),
                           problem.calls == 1 ? ""
                                              : fmt::format(", and so did {} more", formatCount(problem.calls - 1)));
        for (const std::string& text : {problem.error.meaning, problem.explanation}) {
            out << (text.empty() ? "" : "    " + printable(text) + '\n');
        }
    }
    if (shown.size() < all.size()) {
        out << fmt::format("  and {} more\n", all.size() - shown.size());
    }
}

Json jsonOf(const Catalog& catalog, const Problems& problems) {
    Json list = Json::array();
    for (const Problem& problem : problems.groups) {
        Json kernels = Json::array();
        for (const StoredEvent& kernel : problem.inFlight) {
            kernels.push_back(catalog.name(kernel.name).full);
        }
        list.push_back({{"name", catalog.name(problem.first.name).full},
                        {"error", problem.error.name},
                        {"code", problem.error.code},
                        {"meaning", problem.error.meaning},
                        {"calls", problem.calls},
                        {"first_ns", problem.first.span.startNs},
                        {"late", problem.error.isLate},
                        {"kernels_in_flight", kernels},
                        {"explanation", problem.explanation.empty() ? Json() : Json(problem.explanation)}});
    }
    return list;
}

} // namespace wg
