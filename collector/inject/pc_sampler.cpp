#include "collector/inject/driver_calls.h"
#include "collector/inject/instrument.h"

#include <array>
#include <map>

namespace wg::collector {
namespace {

constexpr std::size_t kPcsAtOnce = 2048;
/// The default of 1 MB holds about 5,500 instructions, fewer than a large kernel has.
constexpr std::size_t kScratchBytes = std::size_t{16} << 20U;
constexpr std::string_view kStallPrefix = "smsp__pcsamp_warps_issue_stalled_";

/// Room for CUPTI to put samples in.
class SampleBuffer {
public:
    explicit SampleBuffer(std::size_t reasons) : m_stalls(kPcsAtOnce * reasons), m_pcs(kPcsAtOnce) {
        for (std::size_t number = 0; number < kPcsAtOnce; ++number) {
            m_pcs[number].size = sizeof(CUpti_PCSamplingPCData);
            m_pcs[number].stallReason = m_stalls.data() + number * reasons;
        }
        data.size = sizeof(data);
        data.collectNumPcs = kPcsAtOnce;
        data.pPcData = m_pcs.data();
    }
    SampleBuffer(const SampleBuffer&) = delete;

    [[nodiscard]] std::span<const CUpti_PCSamplingPCData> pcs() const {
        return std::span(m_pcs).first(std::min(data.totalNumPcs, kPcsAtOnce));
    }

    CUpti_PCSamplingData data{};

private:
    std::vector<CUpti_PCSamplingStallReason> m_stalls;
    std::vector<CUpti_PCSamplingPCData> m_pcs;
};

/// Samples between a start and a stop around each launch, which credits a device function to the kernel that called it.
class PcSampler : public Instrument {
public:
    PcSampler(const ProfilerApi& api, CUcontext context) : m_api(api), m_context(context) {
        std::uint32_t version = 0;
        WG_CUPTI_CALL(m_api, cuptiGetVersion, &version);
        // A sample grew in 12.4, and CUPTI steps through our array by its own size.
        if ((version >= cupti_version::kCuda124) != (CUPTI_API_VERSION >= cupti_version::kCuda124)) {
            throw CuptiFailure(CUPTI_ERROR_NOT_COMPATIBLE,
                               "this CUPTI and the one that Warpglass was built with lie on either side of 12.4");
        }
    }

    void begin() override {
        if (!m_isEnabled) {
            enable();
        }
        // Samples carry no launch, so the GPU must be idle at both ends.
        std::ignore = m_driver.synchronise();
        CUpti_PCSamplingStartParams start{CUpti_PCSamplingStartParamsSize, nullptr, m_context};
        WG_CUPTI_CALL(m_api, cuptiPCSamplingStart, &start);
    }

    Reading end() override {
        std::ignore = m_driver.synchronise();
        CUpti_PCSamplingStopParams stop{CUpti_PCSamplingStopParamsSize, nullptr, m_context};
        WG_CUPTI_CALL(m_api, cuptiPCSamplingStop, &stop);
        Reading reading;
        if (!fetchAll(reading)) {
            // No more samples would come, so the next launch starts afresh.
            reading.droppedSamples = std::max<std::int64_t>(reading.droppedSamples, 1);
            disable();
        }
        return reading;
    }

    Reading release() override {
        Reading reading;
        if (m_isEnabled) {
            // Disabling leaves the last samples in the configured buffer.
            const bool wasEmpty = m_configured && m_configured->pcs().empty();
            disable();
            if (wasEmpty) {
                addStalls(*m_configured, reading);
            }
        }
        return reading;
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
                m_reasons[indices[number]] = name.substr(kStallPrefix.size());
            }
        }
        return count;
    }

    void enable() {
        CUpti_PCSamplingEnableParams enable{CUpti_PCSamplingEnableParamsSize, nullptr, m_context};
        WG_CUPTI_CALL(m_api, cuptiPCSamplingEnable, &enable);
        m_isEnabled = true;
        const std::size_t reasons = learnStallReasons();
        m_configured = std::make_unique<SampleBuffer>(reasons);
        m_fetched = std::make_unique<SampleBuffer>(reasons);

        // The period and the hardware's buffer keep their defaults: setting either ends sampling on Blackwell.
        std::vector<CUpti_PCSamplingConfigurationInfo> settings;
        const auto set = [&](CUpti_PCSamplingConfigurationAttributeType type) -> auto& {
            return settings.emplace_back(CUpti_PCSamplingConfigurationInfo{type}).attributeData;
        };
        set(CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_SCRATCH_BUFFER_SIZE).scratchBufferSizeData = {kScratchBytes};
        set(CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_COLLECTION_MODE).collectionModeData = {
            CUPTI_PC_SAMPLING_COLLECTION_MODE_CONTINUOUS};
        set(CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_ENABLE_START_STOP_CONTROL).enableStartStopControlData = {1};
        set(CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_SAMPLING_DATA_BUFFER).samplingDataBufferData = {
            &m_configured->data};
        CUpti_PCSamplingConfigurationInfoParams configuration{CUpti_PCSamplingConfigurationInfoParamsSize, nullptr,
                                                              m_context, settings.size(), settings.data()};
        WG_CUPTI_CALL(m_api, cuptiPCSamplingSetConfigurationAttribute, &configuration);
    }

    void disable() {
        CUpti_PCSamplingDisableParams disable{CUpti_PCSamplingDisableParamsSize, nullptr, m_context};
        WG_CUPTI_CALL(m_api, cuptiPCSamplingDisable, &disable);
        m_isEnabled = false;
    }

    /// False if the hardware's buffer has run over.
    bool fetchAll(Reading& reading) {
        const auto hasMore = [this] {
            const CUpti_PCSamplingData& configured = m_configured->data;
            return m_fetched->data.remainingNumPcs > 0 || configured.totalNumPcs > 0 || configured.remainingNumPcs > 0;
        };
        do {
            m_fetched->data.totalNumPcs = 0;
            m_fetched->data.droppedSamples = 0;
            CUpti_PCSamplingGetDataParams fetch{CUpti_PCSamplingGetDataParamsSize, nullptr, m_context,
                                                &m_fetched->data};
            try {
                WG_CUPTI_CALL(m_api, cuptiPCSamplingGetData, &fetch);
            } catch (const CuptiFailure& failure) {
                if (failure.result != CUPTI_ERROR_OUT_OF_MEMORY) {
                    throw;
                }
                return false;
            }
            addStalls(*m_fetched, reading);
            reading.droppedSamples += static_cast<std::int64_t>(m_fetched->data.droppedSamples);
        } while (!m_fetched->pcs().empty() && hasMore());
        return true;
    }

    void addStalls(const SampleBuffer& buffer, Reading& reading) const {
        for (const CUpti_PCSamplingPCData& pc : buffer.pcs()) {
            for (const CUpti_PCSamplingStallReason& stall : std::span(pc.stallReason, pc.stallReasonCount)) {
                const auto reason = m_reasons.find(stall.pcSamplingStallReasonIndex);
                if (reason != m_reasons.end() && stall.samples > 0) {
                    reading.stalls.push_back({.cubinCrc = pc.cubinCrc,
                                              .offset = pc.pcOffset,
                                              .function = pc.functionName == nullptr ? "" : pc.functionName,
                                              .reason = reason->second,
                                              .samples = stall.samples});
                }
            }
        }
    }

    const ProfilerApi& m_api;
    const DriverCalls m_driver;
    CUcontext m_context;
    bool m_isEnabled = false;
    std::map<std::uint32_t, std::string> m_reasons;
    /// CUPTI's own while sampling is enabled: its workers fill it, and fetching empties it into the other.
    std::unique_ptr<SampleBuffer> m_configured;
    std::unique_ptr<SampleBuffer> m_fetched;
};

} // namespace

std::unique_ptr<Instrument> makePcSampler(const ProfilerApi& api, CUcontext context) {
    return std::make_unique<PcSampler>(api, context);
}

} // namespace wg::collector
