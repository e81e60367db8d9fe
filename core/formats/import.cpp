#include "core/formats/import.h"

#include "core/formats/chrome_importer.h"
#include "core/formats/detect.h"
#include "core/formats/nsys_importer.h"
#include "core/formats/nsys_report.h"
#include "core/formats/nvprof_importer.h"
#include "core/formats/nvvp_xml.h"
#include "core/formats/session_importer.h"
#include "core/formats/spool_importer.h"
#include "core/model/text.h"
#include "core/store/files.h"

namespace fs = std::filesystem;

namespace wg {
namespace {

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
    case Format::SpoolFolder: {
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
    if (writer.hasGpuWork() || source == "warpglass" || (source == "chrome" && writer.count() > 0) ||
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

/// A file's clock is known only once it has been read, so each is first made a session of its own.
void merge(const std::vector<fs::path>& inputs, const std::vector<Format>& formats, const fs::path& scratchFolder,
           SessionWriter& writer, const Progress& progress) {
    const auto stepProgress = [&](std::size_t step) {
        return [&, step](Stage stage, double share) {
            progress(stage, (static_cast<double>(step) + share) / static_cast<double>(2 * inputs.size()));
        };
    };
    std::vector<fs::path> sessions;
    std::vector<SessionInfo> infos;
    MaybeInt earliestEpochNs;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
        sessions.push_back(formats[i] == Format::Session ? inputs[i] : scratchFolder / fmt::format("part-{}.wgdb", i));
        if (formats[i] != Format::Session) {
            const TempFolder scratch(scratchFolder / "part-", inputs[i]);
            SessionWriter part(sessions[i],
                               {.scratchFolder = scratch.path(), .displayName = sessions[i], .isIndexed = false});
            importOne(inputs[i], formats[i], scratch.path(), part, stepProgress(i));
            part.finish(ignoreProgress);
        }
        const Catalog catalog = readCatalog(Database(sessions[i], Database::Mode::Read, inputs[i].string()));
        infos.push_back(catalog.info);
        if (const MaybeInt startNs = catalog.info.epochStartNs(); startNs && !catalog.tracks.empty()) {
            earliestEpochNs = std::min(earliestEpochNs.value_or(*startNs), *startNs);
        }
    }
    for (std::size_t i = 0; i < inputs.size(); ++i) {
        importSession(sessions[i], writer, stepProgress(inputs.size() + i),
                      {infos[i].epochStartNs().value_or(earliestEpochNs.value_or(infos[i].originNs)),
                       {},
                       inputs[i].filename().string() + ": "});
    }
    const std::int64_t undated = std::ranges::count(infos, MaybeInt(), &SessionInfo::epochStartNs);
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
    writer.report({Severity::Note, "merged", fmt::format("Merged from {} files. {}", inputs.size(), method)});
}

} // namespace

void importFiles(const std::vector<fs::path>& inputs, const fs::path& output, bool force, const Progress& progress) {
    std::vector<Format> formats;
    for (const fs::path& input : inputs) {
        formats.push_back(detectFormat(input));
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
