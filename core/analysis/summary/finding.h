#pragma once

#include "core/model/event.h"
#include "core/model/source_frame.h"

#include <string>
#include <vector>

namespace wg {

/// A time that depends on how the trace's open dependencies are read.
struct Estimate {
    std::int64_t ns = 0;
    std::int64_t lowNs = 0;
    std::int64_t highNs = 0;

    static Estimate exactly(std::int64_t ns) { return {ns, ns, ns}; }
    [[nodiscard]] Estimate cappedAt(std::int64_t mostNs) const {
        return {std::min(ns, mostNs), std::min(lowNs, mostNs), std::min(highNs, mostNs)};
    }
    void widenTo(std::int64_t otherNs) { *this = {ns, std::min(lowNs, otherNs), std::max(highNs, otherNs)}; }
};

/// A finding must save this share of the part that it is about, and this much time.
inline constexpr double kLeastSavingShare = 0.01;
inline constexpr std::int64_t kLeastSavingNs = 20'000;

/// Gaps and lit intervals closer together than this share of the run may be merged.
inline constexpr std::int64_t kFinestParts = 100'000;

/// The gaps to close between so many spans, so that a bounded number is left.
inline std::int64_t gapNsToBridge(std::size_t spans, std::int64_t wallNs) {
    return static_cast<std::int64_t>(spans) > kFinestParts ? wallNs / kFinestParts : 0;
}

/// A stretch of one thread.
struct ThreadSpan {
    TrackId track{};
    TimeSpan span;
};

struct Finding {
    /// Stable, for scripts.
    std::string rule;
    std::string title;
    std::string evidence;
    /// Empty where no advice is known to fit.
    std::string change;
    /// What the saving is of, as the subject of "would save": "Pinning them".
    std::string remedy;
    /// Savings do not add up.
    Estimate saving;
    /// The kernel or range that it is about.
    std::optional<NameId> name;
    /// The user's own function and line, where they are known.
    SourceFrame place;
    /// The rank that is slow, where the others run the same code.
    std::optional<ProcessId> process;
    std::vector<TimeSpan> spans;
    /// The first of the host's calls that it is about. They serve only to find `place`, and are not kept.
    std::vector<ThreadSpan> calls;
};

/// "Pinning it would save about 360.0 ms (33.8%)", with a range if that is wide.
std::string savingText(const Finding& finding, std::int64_t wholeNs);

} // namespace wg
