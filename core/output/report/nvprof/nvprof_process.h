#pragma once

#include "core/output/report/nvprof/nvprof_report.h"

namespace wg::nvprof {

/// What the tables of one process are made from.
struct ProcessReport {
    std::ostream& out;
    SessionReader& reader;
    const Options& options;
    ProcessId process;
    /// "==1234==" or "========".
    std::string prefix;

    [[nodiscard]] const Catalog& catalog() const { return reader.session().catalog; }
    /// Whether an event is this process's, and is not left out by --devices or --profile-api-trace.
    [[nodiscard]] bool includes(EventKind kind, TrackId track) const;
    /// "[CUDA memcpy HtoD]", or a kernel's or a call's own.
    [[nodiscard]] std::string nameOf(NameId id) const;
};

void writeSummaries(const ProcessReport& report);
void writeTraces(const ProcessReport& report);

} // namespace wg::nvprof
