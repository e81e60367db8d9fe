#include "core/import/import.h"

#include "core/base/error.h"
#include "core/base/files.h"
#include "core/import/formats.h"
#include "core/import/session/merge.h"
#include "core/import/session/session_format.h"

namespace fs = std::filesystem;

namespace wg {
namespace {

using Formats = std::vector<const FileFormat*>;

void importOne(const FileFormat& format, const ImportJob& job) {
    job.writer.info().source = format.source;
    format.read(job);
}

void explainIfEmpty(SessionWriter& writer, std::string_view whyEmpty) {
    const std::string& source = writer.info().source;
    if (writer.hasGpuWork() || writer.hasMeasurements() || source == "warpglass" ||
        (source == "chrome" && writer.count() > 0) ||
        std::ranges::count(writer.catalog().diagnostics, Severity::Warning, &Diagnostic::severity) > 0) {
        return;
    }
    const std::string hint = whyEmpty.empty() || source == "chrome" ? "" : fmt::format("; {}", whyEmpty);
    writer.report({Severity::Warning, "no_gpu_work",
                   fmt::format("The file holds no kernels, copies or memsets. Either the program ran none, or the "
                               "profiler did not trace its GPU{}.",
                               hint)});
}

void merge(const std::vector<fs::path>& inputs, const Formats& formats, const fs::path& scratchFolder,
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
        if (formats[i] != &kSessionFormat) {
            session = scratchFolder / fmt::format("part-{}.wgdb", i);
            const TempFolder scratch(scratchFolder / "part-", inputs[i]);
            SessionWriter part(session, {.scratchFolder = scratch.path(), .displayName = session, .isIndexed = false});
            importOne(*formats[i], {inputs[i], scratch.path(), part, reading});
            part.finish(ignoreProgress);
        }
    }
    mergeSessions(parts, writer, stepProgress);
}

} // namespace

void importFiles(const std::vector<fs::path>& inputs, const fs::path& output, bool force, const Progress& progress) {
    Formats formats;
    for (const fs::path& input : inputs) {
        formats.push_back(&detectFormat(input));
        checkIsNotInput(output, input);
    }
    const StagedFile staged(output, force);
    {
        SessionWriter writer(staged.path(), {.scratchFolder = staged.scratchFolder(), .displayName = output.string()});
        if (inputs.size() == 1) {
            importOne(*formats[0], {inputs[0], staged.scratchFolder(), writer, progress});
        } else {
            merge(inputs, formats, staged.scratchFolder(), writer, progress);
        }
        explainIfEmpty(writer, inputs.size() == 1 ? formats[0]->whyEmpty : "");
        writer.finish(progress);
    }
    staged.commit();
}

} // namespace wg
