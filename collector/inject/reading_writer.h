#pragma once

#include "collector/inject/instrument.h"
#include "collector/inject/text_table.h"

#include <optional>

namespace wg::collector {

/// Puts what the instruments read into the spool. Threads may share it, as it never waits for a GPU.
class ReadingWriter {
public:
    SpoolWriter& beforeAnyLaunch() { return m_writer; }

    /// With no `launch`, the reading is the rest of an earlier one.
    void write(const std::string& kernel, std::optional<spool::KernelLaunch> launch, const Reading& reading);
    void writeFailure(CUptiResult result, std::string_view text);

private:
    std::mutex m_mutex;
    SpoolWriter m_writer{SpoolFile::ofProcess()};
    TextTable m_texts{m_writer};
};

} // namespace wg::collector
