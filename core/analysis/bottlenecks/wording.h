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

/// "GPU 0", or "Rank 1, GPU 0" where there are several processes.
std::string deviceTitle(const Catalog& catalog, TrackId id);
/// Its label, or what stands for no name.
std::string titleOf(const Catalog& catalog, std::optional<NameId> name);
/// How busy the GPU is, and what it mostly waits for.
std::string headlineOf(const Analysis& analysis, const Catalog& catalog);
/// "Saves up to 360.0 ms (33.8%)".
std::string savingText(const Finding& finding, const Analysis& analysis);
/// Empty if there are none.
std::string describe(const IterationTimes& iterations);

} // namespace wg::bottlenecks
