#include "core/analysis/compare/baseline.h"

#include "core/analysis/compare/comparison.h"
#include "core/model/kernel_names.h"

namespace wg {
namespace {

NameProfile profileOf(SessionReader& reader, const KernelEntry& kernel) {
    const std::optional<EventId> first = kernel.timed != nullptr ? std::optional(kernel.timed->first) : std::nullopt;
    const KernelReport report = reportOnKernel(reader, kernel.name, kernel.timed, first);
    NameProfile profile{
        .launch = report.launch, .gpu = report.gpu, .metrics = readKernelMetrics(reader, kernel.name).metrics};
    if (const Summary summary = summarise(reader.session()); const SummaryRow* row = summary.find(kernel.name)) {
        profile.calls = row->calls;
        profile.totalNs.value = static_cast<double>(row->totalNs);
        profile.medianNs = row->medianNs;
    }
    return profile;
}

} // namespace

BaselineChanges compareToBaseline(SessionReader& reader, NameId kernel, const SessionPtr& baseline) {
    const Both<const Session*> sessions{baseline.get(), &reader.session()};
    Both<std::vector<KernelEntry>> kernels;
    Both<std::vector<std::string_view>> names;
    for (const std::size_t side : {kBase, kNext}) {
        kernels[side] = listKernels(*sessions[side]);
        for (const KernelEntry& entry : kernels[side]) {
            names[side].push_back(sessions[side]->catalog.name(entry.name).full);
        }
    }
    BaselineChanges changes{baseline->title()};
    const auto own = static_cast<std::size_t>(std::ranges::find(kernels[kNext], kernel, &KernelEntry::name) -
                                              kernels[kNext].begin());
    if (own == kernels[kNext].size()) {
        return changes;
    }
    const bool areLone =
        names[kBase].size() + names[kNext].size() == 2 && !baseline->hasTimeline() && !reader.session().hasTimeline();
    const std::optional<std::size_t> twin = areLone ? 0 : matchKernelNames(names[kNext], names[kBase])[own];
    if (!twin) {
        return changes;
    }
    SessionReader baselineReader(baseline);
    const NameProfile base = profileOf(baselineReader, kernels[kBase][*twin]);
    const NameProfile next = profileOf(reader, kernels[kNext][own]);
    const Standard standard{1, kLeastEffectOfOneRun};
    changes.baselineKernel = baseline->catalog.name(kernels[kBase][*twin].name).brief;
    changes.calls = {base.calls, next.calls};
    changes.medianNs =
        changeBetween(std::array{Observation{base.medianNs}}, std::array{Observation{next.medianNs}}, standard);
    changes.totalNs = changeBetween(std::array{base.totalNs}, std::array{next.totalNs}, standard);
    changes.launch = launchChangesBetween(base, next);
    changes.metrics = metricChangesBetween({{&base}}, {{&next}}, standard);
    return changes;
}

} // namespace wg
