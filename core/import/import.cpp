#include "core/import/import.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/import/chrome/chrome_importer.h"
#include "core/import/common/closed_reports.h"
#include "core/import/detect.h"
#include "core/import/ncu/ncu_importer.h"
#include "core/import/nsys/nsys_importer.h"
#include "core/import/nvprof/nvprof_importer.h"
#include "core/import/nvvp/nvvp_xml.h"
#include "core/import/session/merge.h"
#include "core/import/session/session_importer.h"
#include "core/import/spool/leftover_spools.h"
#include "core/import/spool/spool_importer.h"

namespace fs = std::filesystem;

namespace wg {
namespace {

void markUnfinished(const fs::path& session, const fs::path& spoolFolder, SessionWriter& writer) {
    try {
        const SessionInfo old = readCatalog(Database(session, Database::Mode::Read)).info;
        writer.info().run = old.run;
        writer.info().driverVersion = old.driverVersion;
    } catch (const Error&) { // NOLINT(bugprone-empty-catch)
        // Only Run Again is lost with them.
    }
    writer.info().complete = false;
    writer.report(
        {Severity::Warning, "unfinished",
         fmt::format("This recording was never finished: it is still running, or Warpglass was ended. Its events were "
                     "read from '{}'. Import or save it under a new name to keep them in one file.",
                     spoolFolder.filename().string())});
    if (std::error_code ignored; fs::exists(spoolFolder / kReplacedFileName, ignored)) {
        writer.report({Severity::Warning, "replaced_file",
                       fmt::format("The file that it was to replace is still there, as '{}'.",
                                   (spoolFolder.filename() / kReplacedFileName).string())});
    }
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
        const std::optional<fs::path> leftovers = leftoverSpoolsOf(input);
        if (leftovers) {
            markUnfinished(input, *leftovers, writer);
        }
        writer.info().source = "warpglass";
        SpoolImporter spools(leftovers.value_or(input), writer);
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

void merge(const std::vector<fs::path>& inputs, const std::vector<Format>& formats, const fs::path& scratchFolder,
           SessionWriter& writer, const Progress& progress) {
    double steps = 0;
    const auto stepProgress = [&]() -> Progress {
        return [&, step = steps++](Stage stage, double share) {
            progress(stage, (step + share) / static_cast<double>(2 * inputs.size()));
        };
    };
    std::vector<MergeInput> parts;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
        const Progress reading = stepProgress();
        fs::path& session = parts.emplace_back(MergeInput{inputs[i], inputs[i]}).session;
        // A file's clock is known only once it has been read, so each is first made a session of its own.
        if (formats[i] != Format::Session) {
            session = scratchFolder / fmt::format("part-{}.wgdb", i);
            const TempFolder scratch(scratchFolder / "part-", inputs[i]);
            SessionWriter part(session, {.scratchFolder = scratch.path(), .displayName = session, .isIndexed = false});
            importOne(inputs[i], formats[i], scratch.path(), part, reading);
            part.finish(ignoreProgress);
        }
    }
    mergeSessions(parts, writer, stepProgress);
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
