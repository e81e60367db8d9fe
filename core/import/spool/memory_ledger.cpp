#include "core/import/spool/memory_ledger.h"

#include "core/base/text.h"
#include "core/model/memory_series.h"
#include "core/model/routine_notes.h"

namespace wg {
namespace {

constexpr std::size_t kMaxWaitingChanges = 500'000;
/// Keeps sums from overflowing, whatever a damaged spool says.
constexpr std::int64_t kLargestAllocationBytes = std::int64_t{1} << 44U;

double mebibytes(std::int64_t bytes) {
    return static_cast<double>(bytes) / kBytesPerMebibyte;
}

} // namespace

void MemoryLedger::add(const spool::MemoryChange& change) {
    if (change.bytes >= 0 && change.bytes <= kLargestAllocationBytes) {
        m_waiting.push(change);
    }
    if (m_waiting.size() > kMaxWaitingChanges) {
        applyEarliest();
    }
}

void MemoryLedger::applyEarliest() {
    spool::MemoryChange change = m_waiting.top();
    m_waiting.pop();
    // Also for an allocation: if its address is taken, a reset of the device has freed that.
    if (const auto held = m_heldByAddress.extract(change.address)) {
        m_bytesByDevice[held.mapped().device] -= held.mapped().bytes;
        change.device = change.isRelease != 0 ? held.mapped().device : change.device;
        change.bytes = change.isRelease != 0 ? held.mapped().bytes : change.bytes;
    } else if (change.isRelease != 0) {
        return;
    }
    std::int64_t& bytes = m_bytesByDevice[change.device];
    if (change.isRelease == 0) {
        m_heldByAddress[change.address] = change;
        bytes = saturatingAdd(bytes, change.bytes);
    }
    if (change.isKept != 0) {
        Arguments arguments;
        arguments.add(kAddressKey, static_cast<std::int64_t>(change.address));
        arguments.add(kChangeKey, change.isRelease != 0 ? -change.bytes : change.bytes);
        m_events.addReading(change.timeNs, change.device, {kMemoryInUse, "MiB"}, mebibytes(bytes), change.correlation,
                            arguments);
    }
}

void MemoryLedger::finish(bool hasExitedNormally) {
    while (!m_waiting.empty()) {
        applyEarliest();
    }
    if (!hasExitedNormally || m_heldByAddress.empty()) {
        return;
    }
    std::int64_t allBytes = 0;
    std::int64_t largestBytes = 0;
    for (const auto& entry : m_heldByAddress) {
        m_waiting.push(entry.second);
        allBytes = saturatingAdd(allBytes, entry.second.bytes);
        largestBytes = std::max(largestBytes, entry.second.bytes);
    }
    const std::int64_t count = std::ssize(m_waiting);
    for (m_bytesByDevice.clear(); !m_waiting.empty(); m_waiting.pop()) {
        const spool::MemoryChange& held = m_waiting.top();
        std::int64_t& bytes = m_bytesByDevice[held.device];
        bytes = saturatingAdd(bytes, held.bytes);
        if (held.isKept != 0) {
            m_events.addReading(held.timeNs, held.device, {"Never freed", "MiB"}, mebibytes(bytes), held.correlation);
        }
    }
    m_writer.report({Severity::Note, std::string(kNeverFreedNote),
                     fmt::format("Process {} never freed {} of device memory, in {}; the largest is {}.",
                                 m_writer.catalog().process(m_events.process()).key, formatBytes(allBytes),
                                 counted(count, "allocation"), formatBytes(largestBytes)),
                     count});
}

} // namespace wg
