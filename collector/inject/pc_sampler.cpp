#include "collector/inject/instrument.h"

#include <map>

namespace wg::collector {
namespace {

/// A sample from each SM every 2^11 cycles: about a microsecond apart, so that short kernels are seen too.
constexpr std::uint32_t kLog2PeriodCycles = 11;
constexpr std::size_t kPcsAtOnce = 2048;
constexpr std::size_t kScratchBytes = std::size_t{16} << 20U;
/// The default of 512 MB can be more than the program has left.
constexpr std::size_t kHardwareBufferBytes = std::size_t{128} << 20U;
/// A tenth of the default, so that the smaller buffer is drained in time.
constexpr std::uint32_t kDrainPeriodMs = 10;
constexpr std::string_view kStallPrefix = "smsp__pcsamp_warps_issue_stalled_";

/// Samples carry no launch, so the GPU must be idle at both ends. This is one of the few calls allowed in a callback.
void awaitGpu() {
    static void* const driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
    if (driver != nullptr) {
        reinterpret_cast<CUresult (*)()>(dlsym(driver, "cuCtxSynchronize"))();
    }
}

/// Samples between a start and a stop around each launch, which credits a device function to the kernel that called it.
class PcSampler : public Instrument {
public:
    PcSampler(const ProfilerApi& api, CUcontext context, SpoolWriter& writer, TextTable& texts)
        : m_api(api), m_context(context), m_writer(writer), m_texts(texts) {
        std::uint32_t version = 0;
        WG_CUPTI_CALL(m_api, cuptiGetVersion, &version);
        constexpr std::uint32_t kCuda124 = 22;
        // A sample grew in 12.4, and CUPTI steps through our array by its own size.
        if ((version >= kCuda124) != (CUPTI_API_VERSION >= kCuda124)) {
            throw CuptiFailure(CUPTI_ERROR_NOT_COMPATIBLE,
                               "this CUPTI and the one that Warpglass was built with lie on either side of 12.4");
        }
        CUpti_PCSamplingEnableParams enable{CUpti_PCSamplingEnableParamsSize, nullptr, context};
        WG_CUPTI_CALL(m_api, cuptiPCSamplingEnable, &enable);
    }

    void begin() override {
        if (m_pcs.empty()) {
            configure();
        }
        awaitGpu();
        CUpti_PCSamplingStartParams start{CUpti_PCSamplingStartParamsSize, nullptr, m_context};
        WG_CUPTI_CALL(m_api, cuptiPCSamplingStart, &start);
    }

    void end(std::uint32_t kernelId, bool /*wasLaunched*/) override {
        awaitGpu();
        CUpti_PCSamplingStopParams stop{CUpti_PCSamplingStopParamsSize, nullptr, m_context};
        WG_CUPTI_CALL(m_api, cuptiPCSamplingStop, &stop);
        // Stopping fills the buffer once, and may leave more in the hardware's.
        writeSamples(kernelId);
        do {
            CUpti_PCSamplingGetDataParams fetch{CUpti_PCSamplingGetDataParamsSize, nullptr, m_context, &m_data};
            try {
                WG_CUPTI_CALL(m_api, cuptiPCSamplingGetData, &fetch);
            } catch (const CuptiFailure& failure) {
                if (failure.result != CUPTI_ERROR_OUT_OF_MEMORY) {
                    throw;
                }
                // The hardware's buffer ran over. That costs this launch's samples, not those of the next.
                m_data.droppedSamples = std::max<std::uint64_t>(m_data.droppedSamples, 1);
                m_data.remainingNumPcs = 0;
            }
            writeSamples(kernelId);
        } while (m_data.remainingNumPcs > 0);
    }

    void release() override {
        CUpti_PCSamplingDisableParams disable{CUpti_PCSamplingDisableParamsSize, nullptr, m_context};
        WG_CUPTI_CALL(m_api, cuptiPCSamplingDisable, &disable);
    }

private:
    /// Returns how many there are, counting those that only repeat or sum the others.
    std::size_t learnStallReasons() {
        std::size_t count = 0;
        CUpti_PCSamplingGetNumStallReasonsParams counting{CUpti_PCSamplingGetNumStallReasonsParamsSize, nullptr,
                                                          m_context, &count};
        WG_CUPTI_CALL(m_api, cuptiPCSamplingGetNumStallReasons, &counting);
        std::vector<std::array<char, CUPTI_STALL_REASON_STRING_SIZE>> buffers(count);
        std::vector<char*> names;
        names.reserve(count);
        for (auto& buffer : buffers) {
            names.push_back(buffer.data());
        }
        std::vector<std::uint32_t> indices(count);
        CUpti_PCSamplingGetStallReasonsParams listing{
            CUpti_PCSamplingGetStallReasonsParamsSize, nullptr, m_context, count, indices.data(), names.data()};
        WG_CUPTI_CALL(m_api, cuptiPCSamplingGetStallReasons, &listing);
        for (std::size_t number = 0; number < count; ++number) {
            if (const std::string_view name = names[number];
                name.starts_with(kStallPrefix) && !name.ends_with("_not_issued")) {
                m_reasonIds[indices[number]] = m_texts.idOf(names[number] + kStallPrefix.size());
            }
        }
        return count;
    }

    void configure() {
        const std::size_t reasons = learnStallReasons();
        m_stalls.resize(kPcsAtOnce * reasons);
        m_pcs.resize(kPcsAtOnce);
        for (std::size_t number = 0; number < kPcsAtOnce; ++number) {
            m_pcs[number].size = sizeof(CUpti_PCSamplingPCData);
            m_pcs[number].stallReason = m_stalls.data() + number * reasons;
        }
        m_data.size = sizeof(m_data);
        m_data.collectNumPcs = kPcsAtOnce;
        m_data.pPcData = m_pcs.data();

        std::vector<CUpti_PCSamplingConfigurationInfo> settings;
        const auto set = [&](CUpti_PCSamplingConfigurationAttributeType type) -> auto& {
            return settings.emplace_back(CUpti_PCSamplingConfigurationInfo{type}).attributeData;
        };
        set(CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_SAMPLING_PERIOD).samplingPeriodData = {kLog2PeriodCycles};
        set(CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_SCRATCH_BUFFER_SIZE).scratchBufferSizeData = {kScratchBytes};
        set(CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_HARDWARE_BUFFER_SIZE).hardwareBufferSizeData = {
            kHardwareBufferBytes};
        set(CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_WORKER_THREAD_PERIODIC_SLEEP_SPAN)
            .workerThreadPeriodicSleepSpanData = {kDrainPeriodMs};
        set(CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_COLLECTION_MODE).collectionModeData = {
            CUPTI_PC_SAMPLING_COLLECTION_MODE_CONTINUOUS};
        set(CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_ENABLE_START_STOP_CONTROL).enableStartStopControlData = {1};
        set(CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_SAMPLING_DATA_BUFFER).samplingDataBufferData = {&m_data};
        CUpti_PCSamplingConfigurationInfoParams configuration{CUpti_PCSamplingConfigurationInfoParamsSize, nullptr,
                                                              m_context, settings.size(), settings.data()};
        WG_CUPTI_CALL(m_api, cuptiPCSamplingSetConfigurationAttribute, &configuration);
    }

    void writeSamples(std::uint32_t kernelId) {
        for (const CUpti_PCSamplingPCData& pc : std::span(m_pcs).first(m_data.totalNumPcs)) {
            for (const CUpti_PCSamplingStallReason& stall : std::span(pc.stallReason, pc.stallReasonCount)) {
                const auto reason = m_reasonIds.find(stall.pcSamplingStallReasonIndex);
                if (reason != m_reasonIds.end() && stall.samples > 0) {
                    m_writer.write(spool::PcSamples{pc.cubinCrc, pc.pcOffset, kernelId, m_texts.idOf(pc.functionName),
                                                    reason->second, stall.samples});
                }
            }
        }
        if (m_data.droppedSamples > 0) {
            m_writer.write(
                spool::Status{spool::StatusCode::RecordsDropped, 0, static_cast<std::int64_t>(m_data.droppedSamples)});
        }
        m_data.totalNumPcs = 0;
        m_data.droppedSamples = 0;
    }

    const ProfilerApi& m_api;
    CUcontext m_context;
    SpoolWriter& m_writer;
    TextTable& m_texts;
    std::map<std::uint32_t, std::uint32_t> m_reasonIds;
    std::vector<CUpti_PCSamplingStallReason> m_stalls;
    std::vector<CUpti_PCSamplingPCData> m_pcs;
    CUpti_PCSamplingData m_data{};
};

} // namespace

std::unique_ptr<Instrument> makePcSampler(const ProfilerApi& api, CUcontext context, SpoolWriter& writer,
                                          TextTable& texts) {
    return std::make_unique<PcSampler>(api, context, writer, texts);
}

} // namespace wg::collector
