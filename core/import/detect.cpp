#include "core/import/detect.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/import/chrome/trace_event_stream.h"
#include "core/import/ncu/ncu_table.h"
#include "core/import/nvprof/nvprof_database.h"
#include "core/import/nvvp/nvvp_xml.h"
#include "core/import/spool/spool_importer.h"
#include "core/storage/tables/schema.h"
#include "core/storage/tables/sqlite_header.h"

namespace fs = std::filesystem;

namespace wg {
namespace {

constexpr std::size_t kHeadBytes = 65536;
/// How much a program may have printed above the header of Nsight Compute's CSV.
constexpr std::size_t kMaxPreambleBytes = std::size_t{64} << 20U;
constexpr std::string_view kWhatOpens =
    "Warpglass opens its own sessions (.wgdb), Nsight Systems and Nsight Compute reports and their exports, "
    "PyTorch and Chrome traces, and the files of nvprof and the Visual Profiler.";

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
        return Format::NsysExport;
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
    if (containsAny(head, {"traceEvents", R"("ph")"}) && head.find('\0') < 4) {
        throw Error("'{}' is a trace in UTF-16. Save it as UTF-8, for example with 'iconv -f UTF-16 -t UTF-8'.", name);
    }
    if (containsAny(head, {"ERR_NVGPUCTRPERM"})) {
        throw Error(
            "'{}' is the output of an Nsight Compute run that was refused the GPU's counters (ERR_NVGPUCTRPERM), so it "
            "holds no metrics. Run ncu as root; 'warpglass record' needs no privilege for a timeline and occupancy.",
            name);
    }
    if (containsAny(head, {"==PROF==", "\"Kernel Name\"", "Section: GPU Speed Of Light"})) {
        throw Error("'{}' is Nsight Compute output with no CSV table of metrics. Open the report that 'ncu -o FILE' "
                    "writes, or run ncu with --csv --page raw.",
                    name);
    }
    if (head.starts_with("\x1f\x8b")) {
        throw Error("'{}' is compressed, and is not a JSON trace. Unpack it with gunzip first.", name);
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
    if (head.starts_with("NVIDIA Tegra Profiler Report")) {
        return Format::NsysReport;
    }
    if (head.starts_with(std::string_view("NVR\0", 4))) {
        return Format::NcuReport;
    }

    std::string unpacked(kHeadBytes, '\0');
    unpacked.resize(GzipReader(path).read(unpacked));
    if (looksLikeChromeTrace(unpacked)) {
        return Format::ChromeTrace;
    }
    if (findVisualProfilerXml(head)) {
        return Format::VisualProfilerXml;
    }
    if (NcuTable::isIn(head) ||
        NcuTable::isIn(readHead(path, std::min<std::size_t>(fs::file_size(path), kMaxPreambleBytes)))) {
        return Format::NcuCsv;
    }
    refuse(path.string(), head);
}

} // namespace wg
