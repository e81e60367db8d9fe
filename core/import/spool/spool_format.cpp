#include "core/import/spool/spool_format.h"

#include "core/base/error.h"
#include "core/import/spool/leftover_spools.h"
#include "core/import/spool/spool_importer.h"
#include "core/storage/tables/migration.h"

namespace fs = std::filesystem;

namespace wg {
namespace {

void markUnfinished(const fs::path& session, const fs::path& spoolFolder, SessionWriter& writer) {
    try {
        const SessionInfo old = readCatalog(MigratedDatabase(session)).info;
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

void readSpools(const ImportJob& job) {
    const std::optional<fs::path> leftovers = leftoverSpoolsOf(job.input);
    if (leftovers) {
        markUnfinished(job.input, *leftovers, job.writer);
    }
    SpoolImporter spools(leftovers.value_or(job.input), job.writer);
    spools.poll(job.progress);
    spools.finish();
}

} // namespace

const FileFormat kSpoolFormat{
    .source = "warpglass",
    .recognises = [](const FileProbe& file) { return !listSpools(file.path).empty() || leftoverSpoolsOf(file.path); },
    .read = readSpools,
};

} // namespace wg
