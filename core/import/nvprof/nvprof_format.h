#pragma once

#include "core/import/common/file_format.h"
#include "core/import/nvprof/nvprof_importer.h"

namespace wg {

inline constexpr FileFormat kNvprofFormat{
    .source = "nvprof",
    .recognises = [](const FileProbe& file) { return file.hasTable("StringTable"); },
    .read = [](const ImportJob& job) { importNvprof(job.input, job.input.string(), job.writer, job.progress); },
    .whyEmpty = "nvprof cannot from compute capability 8.0 on",
};

} // namespace wg
