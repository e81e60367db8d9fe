#pragma once

#include "core/import/chrome/chrome_importer.h"
#include "core/import/chrome/trace_event_stream.h"
#include "core/import/common/file_format.h"

namespace wg {

inline constexpr FileFormat kChromeTraceFormat{
    .recognises = [](const FileProbe& file) { return looksLikeChromeTrace(file.unpackedHead); },
    .read = [](const ImportJob& job) { importChromeTrace(job.input, job.scratchFolder, job.writer, job.progress); },
    .whyEmpty = "torch.profiler needs ProfilerActivity.CUDA",
};

} // namespace wg
