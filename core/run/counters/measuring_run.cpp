#include "core/run/counters/measuring_run.h"

#include "collector/spool/reader.h"
#include "core/import/spool/spool_importer.h"

namespace wg {
namespace {

class ProcessReader {
public:
    ProcessReader(MeasuringRun& run, std::size_t counters) : m_run(run), m_counters(counters) {}

    void take(const spool::Record& record) {
        switch (record.type) {
        case spool::RecordType::Text: m_texts[record.as<spool::Text>().id] = record.text; break;
        case spool::RecordType::Status: takeStatus(record.as<spool::Status>(), std::string(record.text)); break;
        case spool::RecordType::KernelLaunch: takeLaunch(record.as<spool::KernelLaunch>()); break;
        case spool::RecordType::CounterValues:
            if (m_kernel != nullptr && m_counters > 0 && record.text.size() == m_counters * sizeof(double)) {
                std::vector<double>& values = m_kernel->counted.emplace_back(m_launch).values;
                values.resize(m_counters);
                std::memcpy(values.data(), record.text.data(), record.text.size());
            }
            break;
        case spool::RecordType::PcSamples: {
            const auto found = record.as<spool::PcSamples>();
            m_run.kernels[m_texts[found.kernelId]]
                .samples[{found.cubinCrc, m_texts[found.functionId], found.offset}][m_texts[found.reasonId]] +=
                found.samples;
            break;
        }
        default: break;
        }
    }

private:
    void takeLaunch(const spool::KernelLaunch& launch) {
        m_kernel = &m_run.kernels[m_texts[launch.nameId]];
        m_launch = {{launch.grid[0], launch.grid[1], launch.grid[2], launch.block[0], launch.block[1], launch.block[2]},
                    m_launches[launch.nameId]++};
        ++m_kernel->launches;
        m_kernel->processes += m_launch.occurrence == 0 ? 1 : 0;
    }

    void takeStatus(const spool::Status& status, const std::string& text) {
        switch (status.code) {
        case spool::StatusCode::CuptiLoaded: m_run.cuptiPath = text; break;
        case spool::StatusCode::CuptiNotFound: m_run.refusal = {0, "CUPTI was not found: " + text}; break;
        case spool::StatusCode::OtherProfiler: m_run.refusal = {0, "another profiler is attached"}; break;
        case spool::StatusCode::CuptiFailed:
            m_run.refusal = m_run.refusal.value_or(CuptiRefusal{status.number, text});
            break;
        case spool::StatusCode::LaunchNotIsolated: ++m_run.launchesNotIsolated; break;
        case spool::StatusCode::RecordsDropped:
            m_run.droppedSamples = saturatingAdd(m_run.droppedSamples, std::max<std::int64_t>(status.number, 0));
            break;
        default: break;
        }
    }

    MeasuringRun& m_run;
    std::size_t m_counters;
    std::map<std::uint64_t, std::string> m_texts;
    std::map<std::uint32_t, std::int64_t> m_launches;
    MeasuredKernel* m_kernel = nullptr;
    CountedLaunch m_launch;
};

} // namespace

MeasuringRun readMeasuringRun(const std::filesystem::path& spoolFolder, const spool::MeasurePlan& plan) {
    MeasuringRun run;
    for (const std::filesystem::path& path : listSpools(spoolFolder)) {
        spool::Reader spool(path);
        ProcessReader process(run, plan.counters.size());
        const std::optional<spool::FileHeader> header = spool.readHeader();
        spool.poll([&](const spool::Record& record) { process.take(record); }, [](double) {});
        run.isSpoolDamaged = run.isSpoolDamaged || spool.isDamaged() || !header || header->writeError != 0;
    }
    return run;
}

} // namespace wg
