#include "core/formats/import.h"

#include "core/formats/detect.h"
#include "core/formats/nvprof_importer.h"
#include "core/formats/nvvp_xml.h"
#include "core/formats/session_importer.h"
#include "core/formats/spool_importer.h"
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
    const auto& diagnostics = writer.catalog().diagnostics;
    if (!writer.hasGpuWork() && std::ranges::count(diagnostics, Severity::Warning, &Diagnostic::severity) == 0) {
        writer.report({Severity::Warning, "no_gpu_work",
                       "The file holds no kernels, copies or memsets. Either the program ran none, or the profiler "
                       "could not trace its GPU; nvprof cannot from compute capability 8.0 on."});
    }
}

} // namespace

void importFiles(const std::vector<fs::path>& inputs, const fs::path& output, bool force, const Progress& progress) {
    std::vector<Format> formats;
    for (const fs::path& input : inputs) {
        formats.push_back(detectFormat(input));
        if (std::error_code ignored; fs::equivalent(input, output, ignored)) {
            throw Error("'{}' is both an input and the output. Choose another name for the output.", input.string());
        }
    }
    const StagedFile staged(output, force);
    {
        SessionWriter writer(staged.path(), {staged.scratchFolder(), output.string(), false, {}});
        for (std::size_t i = 0; i < inputs.size(); ++i) {
            importOne(inputs[i], formats[i], staged.scratchFolder(), writer, [&](Stage stage, double share) {
                progress(stage, (static_cast<double>(i) + share) / static_cast<double>(inputs.size()));
            });
        }
        if (inputs.size() > 1) {
            writer.info().source = "merge";
            writer.info().run.reset();
            writer.info().exitStatus.reset();
            writer.report({Severity::Note, "merged",
                           fmt::format("Merged from {} files by their own timestamps. Any difference between the "
                                       "clocks of their machines shows as an offset between processes.",
                                       inputs.size())});
        }
        if (writer.info().source != "warpglass") {
            explainIfEmpty(writer);
        }
        writer.finish(progress);
    }
    staged.commit();
}

} // namespace wg
