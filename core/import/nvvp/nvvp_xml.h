#pragma once

#include "core/storage/session_writer.h"

namespace wg {

/// Where the XML begins in the head of a file that the Visual Profiler saved; empty if it is some other file.
std::optional<std::size_t> findVisualProfilerXml(std::string_view head);

/// Adds the timeline and the metrics of a Visual Profiler session: nvprof databases, gzipped and then base64-encoded
/// inside XML.
void importVisualProfilerXml(const std::filesystem::path& path, const std::filesystem::path& scratchFolder,
                             SessionWriter& writer, const Progress& progress);

} // namespace wg
