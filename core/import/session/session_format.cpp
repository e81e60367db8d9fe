#include "core/import/session/session_format.h"

#include "core/base/error.h"
#include "core/import/session/session_importer.h"
#include "core/storage/tables/schema.h"
#include "core/storage/tables/sqlite_header.h"

namespace wg {
namespace {

bool isSession(const FileProbe& file) {
    const std::optional<SqliteHeader> header = SqliteHeader::parse(file.head);
    if (!header || header->applicationId != kApplicationId) {
        return false;
    }
    if (header->userVersion > kFormatVersion) {
        throw Error("'{}' was saved by a newer version of Warpglass, in session format {}; Warpglass {} reads up to "
                    "format {}. Update Warpglass to open it. The file was not changed.",
                    file.path.string(), header->userVersion, WARPGLASS_VERSION, kFormatVersion);
    }
    return true;
}

} // namespace

const FileFormat kSessionFormat{
    .recognises = isSession,
    .read = [](const ImportJob& job) { importSession(job.input, job.writer, job.progress); },
};

} // namespace wg
