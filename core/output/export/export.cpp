#include "core/output/export/export.h"

#include "core/base/text.h"
#include "core/base/text_file.h"
#include "core/import/session/session_importer.h"
#include "core/output/export/chrome_export.h"
#include "core/output/report/trace_report.h"

namespace fs = std::filesystem;

namespace wg {
namespace {

void writeCutSession(const Session& session, const fs::path& output, std::optional<TimeSpan> range, bool force,
                     const Progress& progress) {
    const StagedFile staged(output, force);
    {
        SessionWriter writer(staged.path(), {staged.scratchFolder(), output.string()});
        importSession(session.storePath, writer, progress, {.range = range});
        if (range) {
            writer.report({Severity::Note, std::string(kCut),
                           fmt::format("Cut from {} to {} s of '{}'. Events that cross either end were kept whole.",
                                       formatSeconds(range->startNs),
                                       formatSeconds(std::min(range->endNs, session.index.wallNs)), session.title())});
        }
        writer.finish(progress);
    }
    staged.commit();
}

} // namespace

ExportFormat exportFormatOf(const fs::path& output) {
    const bool isPacked = output.extension() == ".gz";
    std::string ending = (isPacked ? output.stem() : output).extension();
    std::ranges::transform(ending, ending.begin(), [](unsigned char c) { return std::tolower(c); });
    if (ending != ".json" && ending != ".csv" && (ending != ".wgdb" || isPacked)) {
        throw Error("Cannot tell the format from the name '{}'. End it in .json, .json.gz, .csv, .csv.gz or .wgdb.",
                    output.string());
    }
    if (ending == ".json") {
        return ExportFormat::ChromeTrace;
    }
    return ending == ".csv" ? ExportFormat::Csv : ExportFormat::Session;
}

void exportSession(SessionReader& reader, const fs::path& output, std::optional<TimeSpan> range, bool force,
                   const Progress& progress) {
    const Session& session = reader.session();
    const ExportFormat format = exportFormatOf(output);
    checkIsNotInput(output, session.sourcePath);
    if (range && !findAllowed(reader, {.range = range}, 0, Direction::Later)) {
        throw Error("There are no events in that time range. The session runs from 0 to {}.",
                    formatDuration(session.index.wallNs));
    }
    if (format == ExportFormat::Session) {
        writeCutSession(session, output, range, force, progress);
        return;
    }
    writeTextFile(output, force, [&](std::ostream& out) {
        if (format == ExportFormat::Csv) {
            writeTrace(out, reader, {.range = range}, ReportFormat::Csv, progress);
        } else {
            writeChromeTrace(out, reader, range, progress);
        }
    });
}

} // namespace wg
