#include "core/run/remote/wire.h"

#include "core/base/error.h"
#include "core/base/json.h"
#include "core/storage/tables/run_settings_json.h"

namespace wg::remote {
namespace {

// CBOR, since arguments and paths are bytes that JSON could not carry unchanged.
std::string packed(const Json& json) {
    std::string bytes;
    Json::to_cbor(json, bytes);
    return bytes;
}

template <typename Read>
auto unpacked(std::string_view bytes, Read read) try {
    return read(Json::from_cbor(bytes));
} catch (const Json::exception& failure) {
    throw Error("A message between the two machines was damaged: {}.", failure.what());
}

/// A recording that waits to be fetched may have been made by an earlier release.
Json itemOr(const Json& list, std::size_t position, const Json& otherwise) {
    return position < list.size() ? list.at(position) : otherwise;
}

} // namespace

std::string encode(const RunSettings& run) {
    return packed(Json::array({toJson(run), run.executable, run.arguments, run.directory, run.environment}));
}

RunSettings decodeRun(std::string_view bytes) {
    return unpacked(bytes, [](const Json& json) {
        RunSettings run = runSettingsFromJson(json.at(0).get<std::string>()).value_or(RunSettings());
        json.at(1).get_to(run.executable);
        json.at(2).get_to(run.arguments);
        json.at(3).get_to(run.directory);
        json.at(4).get_to(run.environment);
        run.host.clear();
        return run;
    });
}

std::string encode(const RunningJob& job) {
    return packed(Json::array(
        {job.id, encode(job.start.run), job.start.pid, job.start.driverVersion, job.start.rank.value_or(-1)}));
}

RunningJob decodeJob(std::string_view bytes) {
    return unpacked(bytes, [](const Json& json) {
        const auto rank = itemOr(json, 4, Json(-1)).get<std::int64_t>();
        return RunningJob{json.at(0),
                          {decodeRun(json.at(1).get<std::string>()), json.at(2), json.at(3),
                           rank < 0 ? std::nullopt : MaybeInt(rank)}};
    });
}

std::string encode(const TargetEnd& end) {
    const ExitStatus status = end.status.value_or(ExitStatus());
    Json diagnostics = Json::array();
    for (const Diagnostic& each : end.diagnostics) {
        diagnostics.push_back(Json::array({each.severity, each.code, each.message, each.count}));
    }
    return packed(Json::array(
        {status.code, status.signal, end.loss, end.stopReason, end.wasInterrupted, end.driverProblem, diagnostics}));
}

TargetEnd decodeEnd(std::string_view bytes) {
    return unpacked(bytes, [](const Json& json) {
        TargetEnd end{ExitStatus{json.at(0), json.at(1)}, json.at(2), json.at(3), json.at(4), json.at(5)};
        end.status = end.loss.empty() ? end.status : std::nullopt;
        for (const Json& each : itemOr(json, 6, Json::array())) {
            end.diagnostics.push_back(
                {std::min(each.at(0).get<Severity>(), Severity::Warning), each.at(1), each.at(2), each.at(3)});
        }
        return end;
    });
}

std::string encode(const std::vector<Check>& checks) {
    Json list = Json::array();
    for (const Check& check : checks) {
        list.push_back(Json::array({check.code, check.result, check.finding, check.fix}));
    }
    return packed(list);
}

std::vector<Check> decodeChecks(std::string_view bytes) {
    return unpacked(bytes, [](const Json& list) {
        std::vector<Check> checks;
        for (const Json& json : list) {
            checks.push_back({json.at(0), std::min(json.at(1).get<Check::Result>(), Check::Result::Problem), json.at(2),
                              json.at(3)});
        }
        return checks;
    });
}

} // namespace wg::remote
