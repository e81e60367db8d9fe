#include "core/storage/tables/run_settings_json.h"

#include <nlohmann/json.hpp>

namespace wg {
namespace {

template <typename Settings, typename Visitor>
void visitSettings(Settings& settings, Visitor visit) {
    visit("executable", settings.executable);
    visit("arguments", settings.arguments);
    visit("directory", settings.directory);
    visit("environment", settings.environment);
    visit("timeout_seconds", settings.timeoutSeconds);
    visit("trace_gpu", settings.traceGpu);
    visit("trace_api", settings.traceApi);
    visit("trace_nvtx", settings.traceNvtx);
    visit("profile_from_start", settings.profileFromStart);
    visit("cupti_path", settings.cuptiPath);
    visit("trace_memory", settings.traceMemory);
    visit("trace_unified_memory", settings.traceUnifiedMemory);
    visit("trace_power", settings.tracePower);
    visit("call_stacks", settings.traceCallStacks);
    visit("delay_seconds", settings.delaySeconds);
    visit("duration_seconds", settings.durationSeconds);
    visit("capture_range", settings.captureRange);
    visit("host", settings.host);
    visit("wait_for_children", settings.waitsForChildren);
    visit("trace_cpu", settings.traceCpu);
    visit("sample_rate_hz", settings.sampleRateHz);
    visit("trace_pytorch", settings.tracePyTorch);
    visit("trace_mpi", settings.traceMpi);
}

} // namespace

std::string toJson(const RunSettings& settings) {
    nlohmann::json object;
    visitSettings(settings, [&](const char* key, const auto& value) { object[key] = value; });
    return object.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::optional<RunSettings> runSettingsFromJson(std::string_view json) {
    try {
        const auto object = nlohmann::json::parse(json);
        RunSettings settings;
        visitSettings(settings, [&](const char* key, auto& value) { value = object.value(key, value); });
        return settings;
    } catch (const nlohmann::json::exception&) {
        return std::nullopt;
    }
}

} // namespace wg
