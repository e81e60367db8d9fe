#pragma once

#include "collector/common/cupti_api.h"
#include "collector/common/environment.h"
#include "collector/inject/capture_windows.h"
#include "collector/inject/takeover_watch.h"
#include "collector/inject/text_table.h"

#include <span>
#include <unordered_map>

namespace wg::collector {

/// Copies CUPTI's activity records into the spool. It reads only the structs of CUDA 12.0, to which later versions
/// have only appended, and lets the loaded library find each record, since their sizes differ under one soname.
class ActivityDecoder {
public:
    ActivityDecoder(const CuptiApi& cupti, const CaptureWindows& windows, TakeoverWatch& takeover, SpoolWriter& writer)
        : m_cupti(cupti), m_windows(windows), m_takeover(takeover), m_writer(writer) {}

    /// Returns what stopped the walk: CUPTI_ERROR_MAX_LIMIT_REACHED at the end of the buffer.
    CUptiResult decode(std::span<std::uint8_t> buffer);

private:
    void decodeRecord(const CUpti_Activity& record);
    void writeKernel(const CUpti_ActivityKernel9& kernel);
    void writeCall(const CUpti_ActivityAPI& call);
    void writeDevice(const CUpti_ActivityDevice4& device);
    void writeOverhead(const CUpti_ActivityOverhead& overhead);
    void writeMemory(const CUpti_ActivityMemory3& memory);
    void writeUnifiedMemory(const CUpti_ActivityUnifiedMemoryCounter2& counter);
    void writeSensors(const CUpti_ActivityEnvironment& environment);
    template <typename Record>
    void writeIfKept(Record record);
    /// These two give 0, which is no time, for one that lies far outside the life of the process. With a clock
    /// callback, CUPTI 12.6 to 13.0 may give a time of day, which would stretch the session over decades.
    [[nodiscard]] std::int64_t checkedNs(std::uint64_t time) const;
    [[nodiscard]] std::pair<std::int64_t, std::int64_t> checkedSpan(std::uint64_t start, std::uint64_t end) const;

    const CuptiApi& m_cupti;
    const CaptureWindows& m_windows;
    TakeoverWatch& m_takeover;
    SpoolWriter& m_writer;
    const std::int64_t m_startNs = nowNs();
    /// When the present buffer came.
    std::int64_t m_nowNs = 0;
    std::uint32_t m_version = 0;
    TextTable m_texts{m_writer};
    std::unordered_map<std::uint64_t, std::uint32_t> m_callNameIds;
};

} // namespace wg::collector
