#pragma once

#include "core/import/common/file_format.h"
#include "core/import/nvprof/nvprof_format.h"
#include "core/import/nvvp/nvvp_xml.h"

namespace wg {

inline constexpr FileFormat kVisualProfilerFormat{
    .source = "nvvp",
    .recognises = [](const FileProbe& file) { return findVisualProfilerXml(file.head).has_value(); },
    .read =
        [](const ImportJob& job) { importVisualProfilerXml(job.input, job.scratchFolder, job.writer, job.progress); },
    .whyEmpty = kNvprofFormat.whyEmpty,
};

} // namespace wg
