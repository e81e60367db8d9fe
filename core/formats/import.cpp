#include "core/formats/import.h"

#include "core/formats/chrome_importer.h"
#include "core/formats/closed_reports.h"
#include "core/formats/detect.h"
#include "core/formats/ncu_importer.h"
#include "core/formats/nsys_importer.h"
#include "core/formats/nvprof_importer.h"
#include "core/formats/nvvp_xml.h"
#include "core/formats/session_importer.h"
#include "core/formats/spool_importer.h"
#include "core/model/text.h"
#include "core/store/files.h"

namespace fs = std::filesystem;

namespace wg {
namespace {

void recover(const fs::path& session, const fs::path& spoolFolder, SessionWriter& writer, const Progress& progress) {
    try {
        const SessionInfo old = readCatalog(Database(session, Database::Mode::Read)).info;
        writer.info().run = old.run;
        writer.info().driverVersion = old.driverVersion;
    } catch (const Error&) { // NOLINT(bugprone-empty-catch)
        // Only Run Again is lost with them.
    }
    writer.info().source = "warpglass";
    writer.info().complete = false;
    writer.report(
        {Severity::Warning, "unfinished",
         fmt::format("This recording was never finished: it is still running, or Warpglass was ended. Its events were "
                     "read from '{}'. Import or save it under a new name to keep them in one file.",
                     spoolFolder.filename().string())});
    SpoolImporter spools(spoolFolder, writer);
    spools.poll(progress);
    spools.finish();
}

void importOne(const fs::path& input, Format format, const fs::path& scratchFolder, SessionWriter& writer,
               const Progress& progress) {
    switch (format) {
    case Format::Session: importSession(input, writer, progress); break;
    case Format::Nvprof:
        writer.info().source = "nvprof";
        importNvprof(input, input.string(), writer, progress);
        break;
    case Format::VisualProfilerXml:
        writer.info().source = "nvvp";
        importVisualProfilerXml(input, scratchFolder, writer, progress);
        break;
    case Format::NsysExport:
    case Format::NsysReport:
        writer.info().source = "nsys";
        importNsys(format == Format::NsysExport ? input : exportNsysReport(input, scratchFolder, progress),
                   input.string(), writer, progress);
        break;
    case Format::ChromeTrace: importChromeTrace(input, writer, progress); break;
    case Format::NcuCsv:
    case Format::NcuReport:
        writer.info().source = "ncu";
        importNcuCsv(format == Format::NcuCsv ? input : exportNcuReport(input, scratchFolder, progress), input.string(),
                     writer, progress);
        break;
    case Format::SpoolFolder: {
        if (const std::optional<fs::path> folder = leftoverSpoolsOf(input)) {
            recover(input, *folder, writer, progress);
            break;
        }
        writer.info().source = "warpglass";
        SpoolImporter spools(input, writer);
        spools.poll(progress);
        spools.finish();
        break;
    }
    }
}

void explainIfEmpty(SessionWriter& writer) {
    const std::string& source = writer.info().source;
    if (writer.hasGpuWork() || writer.hasMeasurements() || source == "warpglass" ||
        (source == "chrome" && writer.count() > 0) ||
        std::ranges::count(writer.catalog().diagnostics, Severity::Warning, &Diagnostic::severity) > 0) {
        return;
    }
    const char* hint = source == "nsys"           ? "; nsys needs 'cuda' in --trace"
                       : source == "pytorch"      ? "; torch.profiler needs ProfilerActivity.CUDA"
                       : source.starts_with("nv") ? "; nvprof cannot from compute capability 8.0 on"
                                                  : "";
    writer.report({Severity::Warning, "no_gpu_work",
                   fmt::format("The file holds no kernels, copies or memsets. Either the program ran none, or the "
                               "profiler did not trace its GPU{}.",
                               hint)});
}

struct MergePart {
    fs::path session;
    SessionInfo info;
    bool hasEvents = false;
    /// A run that only served to read counters.
    bool isMetricRun = false;
    std::string messagePrefix;
};

/// A file's clock is known only once it has been read, so each is first made a session of its own.
MergePart readPart(const fs::path& input, Format format, const fs::path& session, const Progress& progress) {
    if (format != Format::Session) {
        const TempFolder scratch(session.parent_path() / "part-", input);
        SessionWriter part(session, {.scratchFolder = scratch.path(), .displayName = session, .isIndexed = false});
        importOne(input, format, scratch.path(), part, progress);
        part.finish(ignoreProgress);
    }
    const Database database(session, Database::Mode::Read, input.string());
    const Catalog catalog = readCatalog(database);
    const bool isSerialised = std::ranges::count(catalog.diagnostics, "serialised_kernels", &Diagnostic::code) > 0;
    return {session, catalog.info, !catalog.tracks.empty(),
            (catalog.tracks.empty() || isSerialised) && !measuredKernels(database, catalog).empty(),
            input.filename().string() + ": "};
}

/// `stepProgress` is called once for each part.
void mergeTimelines(std::span<const MergePart> parts, SessionWriter& writer,
                    const std::function<Progress()>& stepProgress) {
    if (parts.size() == 1) {
        importSession(parts[0].session, writer, stepProgress());
        return;
    }
    MaybeInt earliestEpochNs;
    std::int64_t undated = 0;
    for (const MergePart& part : parts) {
        const MaybeInt startNs = part.info.epochStartNs();
        if (startNs && part.hasEvents) {
            earliestEpochNs = std::min(earliestEpochNs.value_or(*startNs), *startNs);
        }
        undated += startNs ? 0 : 1;
    }
    for (const MergePart& part : parts) {
        importSession(
            part.session, writer, stepProgress(),
            {part.info.epochStartNs().value_or(earliestEpochNs.value_or(part.info.originNs)), {}, part.messagePrefix});
    }
    writer.info().source = "merge";
    writer.info().run.reset();
    writer.info().exitStatus.reset();
    writer.info().clockToEpochNs = earliestEpochNs ? MaybeInt(0) : std::nullopt;
    const std::string method =
        !earliestEpochNs
            ? "None gives the time of day, so they are aligned by their raw timestamps, which agree only within one "
              "boot of one machine."
            : fmt::format("They are aligned by the time of day, so any difference between their machines' clocks shows "
                          "as an offset.{}",
                          undated == 0 ? ""
                                       : fmt::format(" Without a time of day, and so placed at the start: {}.",
                                                     counted(undated, "file")));
    writer.report({Severity::Note, "merged", fmt::format("Merged from {} files. {}", parts.size(), method)});
}

void merge(const std::vector<fs::path>& inputs, const std::vector<Format>& formats, const fs::path& scratchFolder,
           SessionWriter& writer, const Progress& progress) {
    double steps = 0;
    const auto stepProgress = [&]() -> Progress {
        return [&, step = steps++](Stage stage, double share) {
            progress(stage, (step + share) / static_cast<double>(2 * inputs.size()));
        };
    };
    std::vector<MergePart> parts;
    parts.reserve(inputs.size());
    for (std::size_t i = 0; i < inputs.size(); ++i) {
        parts.push_back(
            readPart(inputs[i], formats[i],
                     formats[i] == Format::Session ? inputs[i] : scratchFolder / fmt::format("part-{}.wgdb", i),
                     stepProgress()));
    }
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

} // namespace

void importFiles(const std::vector<fs::path>& inputs, const fs::path& output, bool force, const Progress& progress) {
    std::vector<Format> formats;
    for (const fs::path& input : inputs) {
        formats.push_back(leftoverSpoolsOf(input) ? Format::SpoolFolder : detectFormat(input));
        checkIsNotInput(output, input);
    }
    const StagedFile staged(output, force);
    {
        SessionWriter writer(staged.path(), {staged.scratchFolder(), output.string(), false, {}});
        if (inputs.size() == 1) {
            importOne(inputs[0], formats[0], staged.scratchFolder(), writer, progress);
        } else {
            merge(inputs, formats, staged.scratchFolder(), writer, progress);
        }
        explainIfEmpty(writer);
        writer.finish(progress);
    }
    staged.commit();
}

} // namespace wg
