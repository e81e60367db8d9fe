#include "collector/inject/reading_writer.h"

namespace wg::collector {

void ReadingWriter::write(const std::string& kernel, std::optional<spool::KernelLaunch> launch,
                          const Reading& reading) {
    const std::lock_guard lock(m_mutex);
    const std::uint32_t kernelId = m_texts.idOf(kernel.c_str());
    if (launch) {
        launch->nameId = kernelId;
        m_writer.write(*launch);
    }
    if (const std::span<const double> values = reading.counterValues; !values.empty()) {
        m_writer.write(spool::CounterValues{}, {reinterpret_cast<const char*>(values.data()), values.size_bytes()});
    }
    if (reading.wasCrowded) {
        m_writer.write(spool::Status{spool::StatusCode::LaunchNotIsolated});
    }
    for (const StallSamples& stall : reading.stalls) {
        m_writer.write(spool::PcSamples{.cubinCrc = stall.cubinCrc,
                                        .offset = stall.offset,
                                        .kernelId = kernelId,
                                        .functionId = m_texts.idOf(stall.function.c_str()),
                                        .reasonId = m_texts.idOf(stall.reason.c_str()),
                                        .samples = stall.samples});
    }
    if (reading.droppedSamples > 0) {
        m_writer.write(spool::Status{.code = spool::StatusCode::RecordsDropped, .number = reading.droppedSamples});
    }
}

void ReadingWriter::writeFailure(CUptiResult result, std::string_view text) {
    const std::lock_guard lock(m_mutex);
    m_writer.write(spool::Status{.code = spool::StatusCode::CuptiFailed, .number = result}, text);
}

} // namespace wg::collector
