#include "core/analysis/compare/histograms.h"

#include "core/analysis/summary/bin_edges.h"

namespace wg {
namespace {

constexpr std::size_t kBins = 40;

} // namespace

Histograms histogramsOf(const Sides& sides, const Match& match, const Progress& progress) {
    Both<std::vector<double>> durationsNs;
    double leastNs = std::numeric_limits<double>::max();
    double greatestNs = 0;
    for (const std::size_t side : {kBase, kNext}) {
        for (std::size_t number = 0; match.sides[side] && number < sides.runs[side].size(); ++number) {
            const RunProfile& run = sides.runs[side][number];
            if (const NameProfile* name = match.sides[side]->runs[number]) {
                SessionReader reader(run.session);
                for (const double ns : sampleDurations(reader, run.scope, *name, progress)) {
                    durationsNs[side].push_back(ns);
                    leastNs = std::min(leastNs, ns);
                    greatestNs = std::max(greatestNs, ns);
                }
            }
        }
    }
    Histograms histograms;
    if (leastNs > greatestNs) {
        return histograms;
    }
    histograms.isLogarithmic = needsLogarithmicBins(leastNs, greatestNs);
    leastNs *= 0.98;
    greatestNs = greatestNs * 1.02 + 1;
    for (std::size_t edge = 0; edge <= kBins; ++edge) {
        const double share = static_cast<double>(edge) / kBins;
        histograms.edgesNs.push_back(binEdge(leastNs, greatestNs, share, histograms.isLogarithmic));
    }
    const std::span<const double> innerEdgesNs = std::span(histograms.edgesNs).subspan(1, kBins - 1);
    for (const std::size_t side : {kBase, kNext}) {
        histograms.shares[side].resize(kBins);
        for (const double ns : durationsNs[side]) {
            const auto bin =
                static_cast<std::size_t>(std::ranges::upper_bound(innerEdgesNs, ns) - innerEdgesNs.begin());
            histograms.shares[side][bin] += 1 / static_cast<double>(durationsNs[side].size());
        }
    }
    return histograms;
}

} // namespace wg
