#include "core/import/session/merge.h"

#include "core/base/text.h"
#include "core/import/session/session_importer.h"
#include "core/storage/tables/migration.h"

#include <set>

namespace fs = std::filesystem;

namespace wg {
namespace {

struct MergePart {
    fs::path session;
    SessionInfo info;
    bool hasEvents = false;
    /// A run that only served to read counters.
    bool isMetricRun = false;
    std::string messagePrefix;
};

MergePart partOf(const MergeInput& input) {
    const MigratedDatabase database(input.session, input.original.string());
    const Catalog catalog = readCatalog(database);
    const bool isSerialised = std::ranges::count(catalog.diagnostics, "serialised_kernels", &Diagnostic::code) > 0;
    return {input.session, catalog.info, !catalog.tracks.empty(),
            (catalog.tracks.empty() || isSerialised) && !measuredKernels(database, catalog).empty(),
            input.original.filename().string() + ": "};
}

void mergeTimelines(std::span<const MergePart> parts, SessionWriter& writer,
                    const std::function<Progress()>& stepProgress) {
    if (parts.size() == 1) {
        importSession(parts[0].session, writer, stepProgress());
        return;
    }
    MaybeInt earliestEpochNs;
    std::int64_t undated = 0;
    std::set<std::string> profilers;
    for (const MergePart& part : parts) {
        const MaybeInt startNs = part.info.epochStartNs();
        if (startNs && part.hasEvents) {
            earliestEpochNs = std::min(earliestEpochNs.value_or(*startNs), *startNs);
        }
        undated += startNs ? 0 : 1;
        std::ranges::move(part.info.profilers(), std::inserter(profilers, profilers.end()));
    }
    for (const MergePart& part : parts) {
        importSession(
            part.session, writer, stepProgress(),
            {part.info.epochStartNs().value_or(earliestEpochNs.value_or(part.info.originNs)), {}, part.messagePrefix});
    }
    writer.info().source = "merge";
    writer.info().mergedFrom.assign(profilers.begin(), profilers.end());
    writer.info().run.reset();
    writer.info().exitStatus.reset();
    writer.info().clockToEpochNs = earliestEpochNs ? MaybeInt(0) : std::nullopt;
    const std::string method =
        !earliestEpochNs
            ? "None gives the time of day, so they are aligned by their raw timestamps, which agree only within one "
              "boot of one machine."
            : fmt::format("They are aligned by the time of day.{}",
                          undated == 0 ? ""
                                       : fmt::format(" Without a time of day, and so placed at the start: {}.",
                                                     counted(undated, "file")));
    writer.report({Severity::Note, "merged", fmt::format("Merged from {} files. {}", parts.size(), method)});
}

} // namespace

void mergeSessions(const std::vector<MergeInput>& inputs, SessionWriter& writer,
                   const std::function<Progress()>& stepProgress) {
    std::vector<MergePart> parts;
    std::ranges::transform(inputs, std::back_inserter(parts), partOf);
    // Metric runs lend their counters to the timelines. With no timeline, those that have events stand in for one.
    auto attached = std::ranges::stable_partition(parts, std::logical_not(), &MergePart::isMetricRun).begin();
    if (attached == parts.begin()) {
        attached = std::max(std::ranges::stable_partition(parts, &MergePart::hasEvents).begin(), parts.begin() + 1);
    }
    mergeTimelines({parts.begin(), attached}, writer, stepProgress);
    for (const MergePart& part : std::span(attached, parts.end())) {
        attachMeasurements(part.session, writer, part.messagePrefix);
    }
}

} // namespace wg
