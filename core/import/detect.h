#pragma once

#include <cstdint>
#include <filesystem>

namespace wg {

enum class Format : std::uint8_t {
    Session,
    Nvprof,
    VisualProfilerXml,
    NsysExport,
    NsysReport,
    ChromeTrace,
    NcuCsv,
    NcuReport,
    SpoolFolder
};

/// Goes by content, never by name. For anything else it throws an `Error` that says what the file is and what to do.
Format detectFormat(const std::filesystem::path& path);

} // namespace wg
