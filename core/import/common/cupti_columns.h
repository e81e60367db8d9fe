#pragma once

#include "core/import/common/cupti_events.h"
#include "core/import/common/foreign_table.h"

#include <utility>

// nvprof and Nsight Systems both name their columns after the fields of CUPTI's records.
namespace wg {

class SpanColumns {
public:
    explicit SpanColumns(ForeignTable& table) : m_start(table.column("start")), m_end(table.column("end")) {}

    [[nodiscard]] TimeSpan read(const ForeignRow& row) const { return {row.integer(m_start), row.integer(m_end)}; }
    /// Nothing if either end is NULL, or both are 0.
    [[nodiscard]] std::optional<TimeSpan> readIfTimed(const ForeignRow& row) const {
        const TimeSpan span = read(row);
        return row.isNull(m_start) || row.isNull(m_end) || span == TimeSpan() ? std::nullopt : std::optional(span);
    }

private:
    Column m_start;
    Column m_end;
};

class WorkColumns {
public:
    explicit WorkColumns(ForeignTable& table)
        : m_span(table), m_device(table.column("deviceId")), m_context(table.column("contextId")),
          m_stream(table.column("streamId")), m_correlation(table.column("correlationId")) {}

    [[nodiscard]] GpuWork read(const ForeignRow& row) const {
        return {.span = m_span.read(row),
                .device = row.uint32(m_device),
                .context = row.uint32(m_context),
                .stream = row.uint32(m_stream),
                .correlation = row.uint32(m_correlation)};
    }

private:
    SpanColumns m_span;
    Column m_device;
    Column m_context;
    Column m_stream;
    Column m_correlation;
};

/// Fills the members of a record from the columns that `fields` name.
template <typename Record>
class RecordColumns {
public:
    RecordColumns(ForeignTable& table, std::span<const Field<Record>> fields) {
        for (const auto& [name, member] : fields) {
            if (table.has(name)) {
                m_sources.emplace_back(table.column(name), member);
            }
        }
    }

    [[nodiscard]] Record read(const ForeignRow& row) const {
        Record record;
        for (const auto& [column, member] : m_sources) {
            record.*member = row.maybeInteger(column);
        }
        return record;
    }

private:
    std::vector<std::pair<Column, MaybeInt Record::*>> m_sources;
};

/// Columns of whole numbers that become arguments under their own names, which must outlast this.
class ArgumentColumns {
public:
    ArgumentColumns(ForeignTable& table, const std::vector<std::string_view>& names) {
        for (const std::string_view name : names) {
            m_columns.emplace_back(name, table.column(name));
        }
    }

    void addTo(Arguments& arguments, const ForeignRow& row) const {
        for (const auto& [name, column] : m_columns) {
            if (const MaybeInt value = row.maybeInteger(column)) {
                arguments.add(name, *value);
            }
        }
    }

private:
    std::vector<std::pair<std::string_view, Column>> m_columns;
};

/// A number too large for SQL's integers becomes text, where a double would round it.
inline void addUnsignedArgument(Arguments& arguments, std::string_view key, std::uint64_t value) {
    if (std::in_range<std::int64_t>(value)) {
        arguments.add(key, static_cast<std::int64_t>(value));
    } else {
        arguments.add(key, std::string_view(std::to_string(value)));
    }
}

inline constexpr auto kLaunchColumns = std::to_array<Field<Launch>>({
    {"gridX", &Launch::gridX},
    {"gridY", &Launch::gridY},
    {"gridZ", &Launch::gridZ},
    {"blockX", &Launch::blockX},
    {"blockY", &Launch::blockY},
    {"blockZ", &Launch::blockZ},
    {"registersPerThread", &Launch::registers},
    {"staticSharedMemory", &Launch::staticSharedBytes},
    {"dynamicSharedMemory", &Launch::dynamicSharedBytes},
    {"localMemoryPerThread", &Launch::localBytesPerThread},
    {"clusterX", &Launch::clusterX},
    {"clusterY", &Launch::clusterY},
    {"clusterZ", &Launch::clusterZ},
    {"graphId", &Launch::graph},
    {"graphNodeId", &Launch::graphNode},
});

inline constexpr auto kMemcpyColumns = std::to_array<Field<Transfer>>({
    {"copyKind", &Transfer::direction},
    {"srcKind", &Transfer::sourceKind},
    {"dstKind", &Transfer::destinationKind},
    {"srcDeviceId", &Transfer::sourceDevice},
    {"dstDeviceId", &Transfer::destinationDevice},
    {"graphId", &Transfer::graph},
    {"graphNodeId", &Transfer::graphNode},
});

} // namespace wg
