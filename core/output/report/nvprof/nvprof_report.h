#pragma once

#include "core/output/report/nvprof/nvprof_table.h"
#include "core/storage/session.h"

#include <set>

namespace wg::nvprof {

/// Whether a part of a table is printed. One that is `Always` says so when it is empty.
enum class Shown : std::uint8_t { Never, IfRecorded, Always };

struct Options {
    TableStyle style;
    /// Every event, instead of totals by name.
    bool isTrace = false;
    bool isPerGpu = false;
    bool showsGpu = true;
    bool showsApi = true;
    bool showsRuntimeCalls = true;
    bool showsDriverCalls = true;
    Shown openAcc = Shown::Never;
    Shown openMp = Shown::Never;
    /// Otherwise a directive's time leaves out those inside it.
    bool isOpenAccInclusive = false;
    bool namesConstructs = false;
    bool isDemangled = true;
    /// Empty for all.
    std::set<std::int64_t> devices;
    /// Those in the tables of metrics; empty for all.
    std::set<std::string> metrics;
    /// For `expandIdPattern`; empty to print ids.
    std::string contextPattern;
    std::string streamPattern;
    /// nvprof names the process when it has just run it.
    bool namesProcess = false;
    Progress progress = ignoreProgress;

    [[nodiscard]] bool showsDevice(MaybeInt device) const {
        return !device || devices.empty() || devices.contains(*device);
    }
    [[nodiscard]] const std::string& nameOfKernel(const Name& name) const {
        return isDemangled ? name.full : name.recorded;
    }
};

/// As `expandNamePattern`, and %i is the id of a context or a stream.
std::string expandIdPattern(std::string_view pattern, std::int64_t id, std::int64_t pid);

/// The tables that nvprof would print of a timeline, for each process in turn.
void writeReport(std::ostream& out, SessionReader& reader, const Options& options);

// The rest are of all processes together, and their headings begin with `prefix`.

/// The "Metric result" table.
void writeMetricTable(std::ostream& out, SessionReader& reader, const Options& options, const std::string& prefix);
/// A line for each measured launch, and a column for each metric. It has no heading of its own.
void writeMetricTrace(std::ostream& out, SessionReader& reader, const Options& options);
/// Stall reasons by instruction. Nothing if no kernel was sampled.
void writePcSamples(std::ostream& out, SessionReader& reader, const Options& options, const std::string& prefix);

/// The time of calls and GPU work on the critical path, and in waiting: by name, or with `isTrace` by event.
void writeDependencies(std::ostream& out, SessionReader& reader, const Options& options, bool isTrace,
                       const std::string& prefix);

} // namespace wg::nvprof
