#pragma once

#include "core/analysis/bottlenecks/analysis.h"
#include "core/storage/tables/catalog.h"

// How the command line, the page and the window all put an analysis.
namespace wg::bottlenecks {

struct CauseTerms {
    /// As JSON spells it.
    std::string_view key;
    std::string_view title;
    /// 0xRRGGBB. Busy causes have the colours of their work on the timeline.
    std::uint32_t colour;
};
const CauseTerms& termsOf(Cause cause);
/// "Idle: Host code".
std::string labelOf(Cause cause);

/// "GPU 0", or "Rank 1, GPU 0" where several processes have GPUs.
std::string deviceTitle(const Catalog& catalog, TrackId id);
/// Its label; for a Python frame, "load (data.py:41)".
std::string titleOf(const Name& name);
/// The same, or what stands for no name, or for a series of them.
std::string titleOf(const Analysis& analysis, const Catalog& catalog, std::optional<NameId> name);
/// The same, but a range is told apart from GPU work of the same name.
std::string titleOnPath(const Analysis& analysis, const Catalog& catalog, std::optional<NameId> name);
/// The same for a headline: a DataLoader's range loses the class of its iterator.
std::string shortTitleOf(const Analysis& analysis, const Catalog& catalog, std::optional<NameId> name);
/// "the steady state".
std::string_view nameOf(const Focus& focus);
/// What the shares are of: the same, unless a part of it was not recorded.
std::string_view nameOfRecorded(const Focus& focus);
/// "360.0 ms (33.8% of the steady state)".
std::string describeShare(std::int64_t ns, const Focus& focus);
/// "The GPU is", or for several, "A GPU is on average".
std::string_view gpuIs(const Analysis& analysis);
/// How busy the GPU is within the focus, and what it mostly waits for.
std::string headlineOf(const Analysis& analysis, const Catalog& catalog);
/// "86% of the steady state", as in the headline.
std::string describeCompute(const Focus& focus);
/// What lies outside the focus. Empty if that is next to nothing.
std::string describeRest(const Analysis& analysis, const Catalog& catalog);
/// For where there are no findings.
std::string describeNoFindings(const Analysis& analysis);
/// Empty if there are none.
std::string describe(const IterationTimes& iterations);

} // namespace wg::bottlenecks
