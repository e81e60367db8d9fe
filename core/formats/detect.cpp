#include "core/formats/detect.h"

#include "core/formats/nvprof_database.h"
#include "core/formats/nvvp_xml.h"
#include "core/formats/spool_importer.h"
#include "core/model/text.h"
#include "core/store/files.h"
#include "core/store/schema.h"
#include "core/store/sqlite_header.h"

namespace fs = std::filesystem;

namespace wg {
namespace {

constexpr std::size_t kHeadBytes = 65536;
constexpr std::string_view kWhatOpens =
    "Warpglass opens its own sessions (.wgdb), files from 'nvprof -o' and sessions saved by the Visual Profiler.";

Format detectDatabase(const fs::path& path, std::string_view head) {
    const std::optional<SqliteHeader> header = SqliteHeader::parse(head);
    const bool isSession = header && header->applicationId == kApplicationId;
    if (isSession && header->userVersion > kFormatVersion) {
        throw Error("'{}' was saved by a newer version of Warpglass, in session format {}; Warpglass {} reads up to "
                    "format {}. Update Warpglass to open it. The file was not changed.",
                    path.string(), header->userVersion, WARPGLASS_VERSION, kFormatVersion);
    }
    checkDatabaseIsWhole(path, path.string());
    if (isSession) {
        return Format::Session;
    }
    const Database database(path, Database::Mode::ReadForeign);
    if (hasTable(database, "StringTable")) {
        return Format::Nvprof;
    }
    if (hasTable(database, "StringIds")) {
        throw Error("'{}' is an Nsight Systems export, which this version cannot open. {}", path.string(), kWhatOpens);
    }
    throw Error("'{}' is an SQLite database, but not a profiler's recording. {}", path.string(), kWhatOpens);
}

/// Logs are often saved by a Windows shell as UTF-16, so NULs are dropped before looking for their phrases.
bool containsAny(std::string head, std::initializer_list<std::string_view> phrases) {
    std::erase(head, '\0');
    return std::ranges::any_of(phrases,
                               [&](std::string_view phrase) { return head.find(phrase) != std::string::npos; });
}

[[noreturn]] void refuse(const std::string& name, const std::string& head) {
    if (head.empty()) {
        throw Error("'{}' is empty.", name);
    }
    if (head.starts_with(kOldNvprofMagic)) {
        throwOldNvprofFormat(name);
    }
    if (containsAny(head, {"NVPROF is profiling", "== Profiling result", "== Profiling application", "== Metric result",
                           "== Event result", "Time(%)", "Registers Per Thread\",\"Static SMem"})) {
        throw Error("'{}' is a printed nvprof log, not a recording: its numbers are rounded and it has no timeline. "
                    "Record again with 'warpglass record -- PROGRAM', or open the file that 'nvprof -o FILE' writes.",
                    name);
    }
    const std::string_view known = containsAny(head, {"NVIDIA Tegra Profiler Report"})   ? "an Nsight Systems report"
                                   : containsAny(head, {"traceEvents", "schemaVersion"}) ? "a PyTorch or Chrome trace"
                                   : containsAny(head, {"==PROF==", "\"Kernel Name\""})  ? "Nsight Compute output"
                                   : head.starts_with("\x1f\x8b")                        ? "a gzip-compressed file"
                                                                                         : "";
    if (!known.empty()) {
        throw Error("'{}' is {}, which this version cannot open. {}", name, known, kWhatOpens);
    }
    throw Error("'{}' is not in a known format. {}", name, kWhatOpens);
}

} // namespace

Format detectFormat(const fs::path& path) {
    std::error_code ignored;
    const fs::file_status status = fs::status(path, ignored);
    if (fs::is_directory(status) && !listSpools(path).empty()) {
        return Format::SpoolFolder;
    }
    if (fs::exists(status) && !fs::is_regular_file(status)) {
        throw Error("'{}' is {}. {}", path.string(), fs::is_directory(status) ? "a folder" : "not a regular file",
                    kWhatOpens);
    }
    const std::string head = readHead(path, kHeadBytes);
    if (head.starts_with(SqliteHeader::kMagic)) {
        return detectDatabase(path, head);
    }
    if (findVisualProfilerXml(head)) {
        return Format::VisualProfilerXml;
    }
    refuse(path.string(), head);
}

} // namespace wg
