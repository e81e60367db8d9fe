#pragma once

#include "collector/spool/reader.h"
#include "core/import/common/cupti_events.h"
#include "core/import/spool/memory_ledger.h"
#include "core/import/spool/spool_importer.h"
#include "core/import/spool/spooled_annotations.h"
#include "core/import/spool/spooled_mpi.h"
#include "core/import/spool/spooled_pytorch.h"
#include "core/import/spool/spooled_stacks.h"
#include "core/import/spool/sync_matcher.h"

namespace wg {

/// Turns the records in one process's spool into events.
class SpooledProcess {
public:
    SpooledProcess(const std::filesystem::path& path, const spool::FileHeader& header, SessionWriter& writer,
                   ProcessMatcher& processes, CollectorState& state);

    void poll(const std::function<void(double share)>& onProgress);
    /// Adds the pushed ranges that have not been popped yet, as far as they have come.
    void listOpenRanges(std::vector<Event>& ranges) const;
    void finish(SymbolFinder& symbols);
    /// Once every process has finished: if its GPU work stopped being recorded, marks the session from there on.
    void markUntracedRest();

    /// These two hold once it has finished.
    [[nodiscard]] ProcessId id() const { return m_events.process(); }
    [[nodiscard]] bool isTracingCuda() const { return m_header.isTracingCuda != 0; }

private:
    void take(const spool::Record& record);
    void takeStatus(const spool::Status& status, std::string_view text);
    void takeDevice(const spool::Device& device, std::string_view name);
    void takeKernel(const spool::Kernel& kernel);
    void takeTransfer(const spool::Transfer& transfer);
    void takeCall(const spool::Call& call);
    void reportLosses();
    void takeUnifiedMemory(const spool::UnifiedMemory& activity);
    void takeSensor(const spool::Sensor& sensor);
    void takeName(const spool::ObjectName& object, std::string_view name);
    void reportLoss(std::string code, std::string message);
    NameId nameOf(EventKind kind, std::uint32_t textId);
    TimeSpan seen(std::int64_t startNs, std::int64_t endNs);
    GpuWork workOf(const spool::Work& work);

    spool::Reader m_reader;
    spool::FileHeader m_header;
    SessionWriter& m_writer;
    CollectorState& m_state;
    CuptiEvents m_events;
    SyncMatcher m_syncs{m_events};
    SpooledAnnotations m_annotations{m_writer, m_events};
    SpooledPyTorch m_pyTorch{m_writer, m_events};
    SpooledMpi m_mpi{m_writer, m_events, m_state};
    MemoryLedger m_memory{m_writer, m_events};
    SpooledStacks m_callStacks{m_writer, m_events.process()};
    std::unordered_map<std::uint64_t, std::string> m_texts;
    std::array<std::unordered_map<std::uint32_t, NameId>, kEventKindCount> m_names;
    std::int64_t m_lastNs = 0;
    /// Its GPU work is known up to here at least.
    std::int64_t m_tracedUntilNs = 0;
    bool m_hasLostCupti = false;
    std::int64_t m_droppedRecords = 0;
};

} // namespace wg
