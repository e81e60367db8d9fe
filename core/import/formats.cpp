#include "core/import/formats.h"

#include "core/base/error.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "core/import/chrome/chrome_format.h"
#include "core/import/ncu/ncu_format.h"
#include "core/import/nsys/nsys_format.h"
#include "core/import/nvprof/nvprof_database.h"
#include "core/import/nvprof/nvprof_format.h"
#include "core/import/nvvp/nvvp_format.h"
#include "core/import/session/session_format.h"
#include "core/import/spool/spool_format.h"
#include "core/import/xla/xplane_format.h"
#include "core/storage/tables/sqlite_header.h"

namespace fs = std::filesystem;

namespace wg {
namespace {

/// The first that recognises a file reads it, so those with a signature come before those that search text.
constexpr auto kFormats = std::to_array<const FileFormat*>({
    &kSessionFormat,
    &kNvprofFormat,
    &kNsysExportFormat,
    &kNsysReportFormat,
    &kNcuReportFormat,
    &kXplaneFormat,
    &kChromeTraceFormat,
    &kVisualProfilerFormat,
    &kNcuCsvFormat,
});

FileProbe probe(const fs::path& path) {
    FileProbe file{.path = path, .head = readHead(path, FileProbe::kHeadBytes)};
    if (file.head.starts_with(SqliteHeader::kMagic)) {
        // A newer session is named as that, whatever else is wrong with it.
        kSessionFormat.recognises(file);
        checkDatabaseIsWhole(path, path.string());
    } else {
        file.unpackedHead.resize(FileProbe::kHeadBytes);
        file.unpackedHead.resize(GzipReader(path).read(file.unpackedHead));
    }
    return file;
}

/// Logs are often saved by a Windows shell as UTF-16, so NULs are dropped before looking for their phrases.
bool containsAny(std::string head, std::initializer_list<std::string_view> phrases) {
    std::erase(head, '\0');
    return holdsAny(head, phrases);
}

[[noreturn]] void refuse(const std::string& name, const std::string& head) {
    constexpr std::size_t kLongestBom = 4;
    if (head.empty()) {
        throw NotARecording("'{}' is empty.", name);
    }
    if (head.starts_with(SqliteHeader::kMagic)) {
        throw NotARecording("'{}' is an SQLite database, but not a profiler's recording. {}", name, kWhatOpens);
    }
    if (head.find("version https://git-lfs.github.com/spec/") < kLongestBom) {
        throw Error("'{}' is a Git LFS pointer, not the recording that it stands for. Fetch that with 'git lfs pull'.",
                    name);
    }
    if (head.starts_with(kOldNvprofMagic)) {
        throwOldNvprofFormat(name);
    }
    if (containsAny(head, {"NVPROF is profiling", "== Profiling result", "== Profiling application", "== Metric result",
                           "== Event result", "Time(%)", "Registers Per Thread\",\"Static SMem"})) {
        throw NotARecording(
            "'{}' is a printed nvprof log, not a recording: its numbers are rounded and it has no timeline. "
            "Record again with 'warpglass record -- PROGRAM', or open the file that 'nvprof -o FILE' writes.",
            name);
    }
    if (containsAny(head, {"traceEvents", R"("ph")"}) && head.find('\0') < 4) {
        throw Error("'{}' is a trace in UTF-16. Save it as UTF-8, for example with 'iconv -f UTF-16 -t UTF-8'.", name);
    }
    if (containsAny(head, {"ERR_NVGPUCTRPERM"})) {
        throw NotARecording(
            "'{}' is the output of an Nsight Compute run that was refused the GPU's counters (ERR_NVGPUCTRPERM), so it "
            "holds no metrics. Run ncu as root; 'warpglass record' needs no privilege for a timeline and occupancy.",
            name);
    }
    if (containsAny(head, {"==PROF==", "\"Kernel Name\"", "Section: GPU Speed Of Light"})) {
        throw NotARecording(
            "'{}' is Nsight Compute output with no CSV table of metrics. Open the report that 'ncu -o FILE' "
            "writes, or run ncu with --csv --page raw.",
            name);
    }
    throw NotARecording("'{}' is not in a known format. {}", name, kWhatOpens);
}

} // namespace

const FileFormat& detectFormat(const fs::path& path) {
    // Only these may be a folder, or a database that was cut off in the middle of a write.
    if (kSpoolFormat.recognises({.path = path})) {
        return kSpoolFormat;
    }
    std::error_code ignored;
    const fs::file_status status = fs::status(path, ignored);
    if (fs::exists(status) && !fs::is_regular_file(status)) {
        throw NotARecording("'{}' is not a regular file. {}", path.string(), kWhatOpens);
    }
    const FileProbe file = probe(path);
    for (const FileFormat* format : kFormats) {
        if (format->recognises(file)) {
            return *format;
        }
    }
    refuse(path.string(), file.head);
}

} // namespace wg
