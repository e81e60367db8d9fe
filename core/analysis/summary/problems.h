#pragma once

#include "core/model/cuda_errors.h"
#include "core/storage/session.h"

namespace wg {

/// The calls of one name that gave one error; or, for a late error, all calls of a process that gave it.
struct Problem {
    CudaError error;
    StoredEvent first;
    std::int64_t calls = 0;
    /// The user's line that made the first call, where its stack was recorded.
    std::optional<SourceFrame> place;
    /// For a late error: the last launch of each kernel that had not been seen to succeed, latest first.
    std::vector<StoredEvent> inFlight;
    /// For a late error: who may be to blame, and what to do next.
    std::string explanation;
};

struct Problems {
    static constexpr std::size_t kMostListedCalls = 10'000;

    /// Late errors first, and otherwise by their first call.
    std::vector<Problem> groups;
    /// The first of all failed calls, in time order.
    std::vector<StoredEvent> calls;
};

/// False for the formats that leave out what calls returned.
bool hasReturnCodes(const Catalog& catalog);
/// Empty unless it is an API call that failed.
std::optional<CudaError> failureOf(const Catalog& catalog, const Event& event);

Problems findProblems(SessionReader& reader);

} // namespace wg
