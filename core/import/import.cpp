#include "core/import/import.h"

#include "core/base/error.h"
#include "core/base/files.h"
#include "core/import/input_list.h"
#include "core/import/session/copies.h"
#include "core/import/session/merge.h"
#include "core/import/session/session_format.h"
#include "core/import/session/session_importer.h"
#include "core/storage/preview/import_preview.h"

namespace fs = std::filesystem;

namespace wg {
namespace {

void importOne(const ImportInput& input, const fs::path& scratchFolder, SessionWriter& writer,
               const Progress& progress) try {
    writer.info().source = input.format->source;
    input.format->read({input.path, scratchFolder, writer, progress});
    writer.updatePreview();
} catch (const Error& failure) {
    throw Error("{}", input.describe(failure));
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

bool isSessionInput(const ImportInput& input) {
    return input.format == &kSessionFormat;
}

/// `preview` is given the files that are no sessions yet, as each is read.
void merge(InputList& list, const fs::path& scratchFolder, SessionWriter& writer, const Progress& progress,
           ImportPreview* preview) {
    double steps = 0;
    const auto stepProgress = [&]() -> Progress {
        return [&, step = steps++](Stage stage, double share) {
            progress(stage, (step + share) / static_cast<double>(2 * list.inputs.size()));
        };
    };
    std::vector<MergeInput> parts;
    for (const ImportInput& input : list.inputs) {
        const Progress reading = stepProgress();
        if (isSessionInput(input)) {
            parts.push_back({input.path, input.name, input.isFound});
            continue;
        }
        // A file's clock is known only once it has been read, so each is first made a session of its own.
        const fs::path session = scratchFolder / fmt::format("part-{}.wgdb", &input - list.inputs.data());
        const TempFolder scratch(scratchFolder / "part-", input.name);
        SessionWriter part(session, {.scratchFolder = scratch.path(),
                                     .displayName = session,
                                     .isIndexed = false,
                                     .preview = preview,
                                     .progress = reading});
        try {
            importOne(input, scratch.path(), part, reading);
        } catch (const Error& failure) {
            const bool isLastHope = parts.empty() && &input == &list.inputs.back();
            if (!input.isFound || isLastHope) {
                throw;
            }
            list.diagnostics.push_back(warnOfUnreadFile(failure.what()));
            list.isComplete = false;
            if (preview != nullptr) {
                preview->dropPart();
            }
            continue;
        }
        part.finish(ignoreProgress);
        parts.push_back({session, input.name, input.isFound});
    }
    if (preview != nullptr && std::ranges::none_of(list.inputs, isSessionInput)) {
        preview->markWhole();
    }
    dropCopies(parts, writer);
    mergeSessions(parts, writer, stepProgress);
    writer.updatePreview();
}

} // namespace

void importFiles(const std::vector<fs::path>& inputs, const fs::path& output, bool force, const Progress& progress,
                 const ClockFinder& findClocks, ImportPreview* preview) {
    checkIsNotAmong(output, inputs);
    const StagedFile staged(output, force);
    InputList list = listInputs(inputs, staged.scratchFolder(), progress);
    const bool isReadInParts = list.inputs.size() > 1 && !std::ranges::all_of(list.inputs, isSessionInput);
    if (preview != nullptr && !preview->expectParts(isReadInParts ? list.inputs.size() : 1)) {
        preview = nullptr;
    }
    {
        SessionWriter writer(staged.path(), {.scratchFolder = staged.scratchFolder(),
                                             .displayName = output.string(),
                                             .preview = isReadInParts ? nullptr : preview,
                                             .progress = progress});
        if (list.inputs.size() == 1) {
            importOne(list.inputs.front(), staged.scratchFolder(), writer, progress);
        } else {
            merge(list, staged.scratchFolder(), writer, progress, isReadInParts ? preview : nullptr);
        }
        if (preview != nullptr && !isReadInParts) {
            preview->markWhole();
        }
        for (Diagnostic& diagnostic : list.diagnostics) {
            writer.report(std::move(diagnostic));
        }
        writer.info().complete = writer.info().complete && list.isComplete;
        explainIfEmpty(writer, list.inputs.size() == 1 ? list.inputs.front().format->whyEmpty : "");
        writer.finish(progress);
    }
    if (const ClockShift clocks = findClocks ? findClocks(loadSession(staged.path(), output)) : ClockShift();
        !clocks.offsetsNs.empty()) {
        const fs::path asRecorded = staged.scratchFolder() / "as-recorded.wgdb";
        fs::rename(staged.path(), asRecorded);
        importShifted(asRecorded, clocks, staged.path(), staged.scratchFolder(), progress);
    }
    staged.commit();
}

void importInput(const ImportInput& input, const fs::path& output, const fs::path& scratchFolder,
                 const Progress& progress) {
    SessionWriter writer(output, {.scratchFolder = scratchFolder, .displayName = output.string()});
    importOne(input, scratchFolder, writer, progress);
    writer.finish(progress);
}

void importShifted(const fs::path& session, const ClockShift& clocks, const fs::path& output,
                   const fs::path& scratchFolder, const Progress& progress) {
    SessionWriter writer(output, {.scratchFolder = scratchFolder, .displayName = output.string()});
    importSession(session, writer, progress, {.clocks = clocks});
    writer.finish(progress);
}

} // namespace wg
