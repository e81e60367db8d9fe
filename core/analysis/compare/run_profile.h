#pragma once

#include "core/analysis/bottlenecks/analysis.h"
#include "core/analysis/compare/statistics.h"
#include "core/analysis/host/host_profile.h"
#include "core/analysis/kernel/kernel_report.h"
#include "core/analysis/summary/scope.h"

namespace wg {

/// What the events of one name did within a scope.
struct NameProfile {
    NameId name{};
    EventKind kind = EventKind::Kernel;
    /// What it is matched by, and what labels show. The running number of a range is left out of both.
    std::string full;
    std::string brief;
    std::int64_t calls = 0;
    /// The part of an event that lies outside the scope is left out.
    Observation totalNs;
    /// Of a range or operator: the time of the GPU work that it launched.
    Observation launchedNs;
    double medianNs = 0;
    /// Of GPU work: its share of the busy time, each moment of which is split evenly among what runs in it.
    double busyNs = 0;
    /// Empty where there is no timeline.
    std::optional<EventId> first;
    std::int64_t firstStartNs = 0;
    /// Of a kernel: its first launch, and its counters.
    Launch launch;
    GpuModel gpu;
    std::vector<MetricStats> metrics;
};

/// All that a comparison needs of one run.
struct RunProfile {
    SessionPtr session;
    Scope scope;
    Observation wallNs;
    Observation busyNs;
    Observation kernelNs;
    /// Empty with no GPU work, and for a very large session that has not been analysed.
    std::optional<bottlenecks::Breakdown> causes;
    std::vector<NameProfile> names;
    /// The user's own on the host, and the time of all stacks.
    std::vector<host::Function> functions;
    host::Times hostTimes;
    /// Of `hostTimes`: samples that have no stack, and so may be of any function.
    std::int64_t stacklessNs = 0;
};

/// Reads the scope's events several times.
RunProfile profileRun(SessionReader& reader, Scope scope, const Progress& progress);

/// The durations of one name within the scope: all of them, or an even random choice of about 20,000.
std::vector<double> sampleDurations(SessionReader& reader, const Scope& scope, const NameProfile& name,
                                    const Progress& progress);

} // namespace wg
