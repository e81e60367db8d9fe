#pragma once

#include "core/import/common/closed_reports.h"
#include "core/import/common/file_format.h"
#include "core/import/nsys/nsys_importer.h"

namespace wg {

inline constexpr FileFormat kNsysExportFormat{
    .source = "nsys",
    .recognises = [](const FileProbe& file) { return file.hasTable("StringIds"); },
    .read = [](const ImportJob& job) { importNsys(job.input, job); },
    .whyEmpty = "nsys needs 'cuda' in --trace",
};

inline constexpr FileFormat kNsysReportFormat{
    .source = "nsys",
    .recognises = [](const FileProbe& file) { return file.head.starts_with("NVIDIA Tegra Profiler Report"); },
    .read = [](const ImportJob& job) { importNsys(exportNsysReport(job.input, job.scratchFolder, job.progress), job); },
    .whyEmpty = kNsysExportFormat.whyEmpty,
};

} // namespace wg
