#include "core/base/text.h"
#include "core/model/cuda_terms.h"
#include "core/output/report/nvprof/nvprof_process.h"

#include <fmt/format.h>

namespace wg::nvprof {

bool ProcessReport::includes(EventKind kind, TrackId track) const {
    const Track& place = catalog().track(track);
    return place.process == process && (kind != EventKind::RuntimeCall || options.showsRuntimeCalls) &&
           (kind != EventKind::DriverCall || options.showsDriverCalls) &&
           (!place.device || options.devices.empty() || options.devices.contains(*place.device));
}

std::string ProcessReport::nameOf(NameId id) const {
    const Name& name = catalog().name(id);
    switch (name.kind) {
    case EventKind::Memcpy: return fmt::format("[CUDA memcpy {}]", copyDirectionName(name.meaning.direction));
    case EventKind::Memset: return "[CUDA memset]";
    case EventKind::Graph: return "[CUDA graph]";
    default: return options.isDemangled ? name.full : name.recorded;
    }
}

void writeReport(std::ostream& out, SessionReader& reader, const Options& options) {
    const Session& session = reader.session();
    const bool namesProcess = options.namesProcess || session.tracedProcessCount() > 1;
    for (const ProcessId id : session.tracedProcesses.empty() ? std::vector{ProcessId()} : session.tracedProcesses) {
        const Process process = session.catalog.processes.empty() ? Process() : session.catalog.process(id);
        const ProcessReport report{out, reader, options, id,
                                   namesProcess ? fmt::format("=={}==", process.pid.value_or(0)) : "========"};
        if (namesProcess) {
            out << report.prefix << " Profiling application: " << printable(process.command) << '\n';
        }
        out << report.prefix << " Profiling result:\n";
        options.isTrace ? writeTraces(report) : writeSummaries(report);
    }
}

} // namespace wg::nvprof
