#include "core/import/nsys/nsys_python_samples.h"

#include "core/base/text.h"
#include "core/model/cuda_terms.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace wg {
namespace {

using nlohmann::ordered_json;

/// Null if `object` is none, or lacks the key.
const ordered_json& memberOf(const ordered_json& object, const char* key) {
    static const ordered_json kNull;
    const auto found = object.find(key);
    return found != object.end() ? *found : kNull;
}

/// nsys stores "<module>" as "&lt;module&gt;".
std::string withoutHtmlEscapes(std::string text) {
    if (text.find('&') == std::string::npos) {
        return text;
    }
    return replaced(replaced(replaced(std::move(text), "&lt;", "<"), "&gt;", ">"), "&amp;", "&");
}

} // namespace

/// An export in JSON gives only the id of a registered text.
std::string NsysPythonSamples::textOf(const ordered_json& frame, const char* key) {
    const ordered_json& value = memberOf(frame, key);
    if (!value.is_number_integer()) {
        return value.is_string() ? value.get<std::string>() : "";
    }
    const auto [found, isNew] = m_texts.try_emplace(value.get<std::int64_t>());
    if (isNew) {
        found->second = m_job.strings.text(found->first);
    }
    return found->second;
}

void NsysPythonSamples::add(GlobalId thread, std::int64_t timeNs, const ordered_json& payloads) {
    if (payloads.empty()) {
        ++m_withoutPayload;
        return;
    }
    std::vector<SourceFrame> frames;
    for (const ordered_json& frame : memberOf(payloads.front(), "Frames")) {
        const ordered_json& line = memberOf(frame, "Line");
        frames.push_back({.function = withoutHtmlEscapes(textOf(frame, "Function")),
                          .file = withoutHtmlEscapes(textOf(frame, "File")),
                          .line = line.is_number_integer() ? std::max<std::int64_t>(line.get<std::int64_t>(), 0) : 0,
                          .language = Language::Python});
    }
    if (frames.empty()) {
        frames.push_back({.function = std::string(kUnnamed), .language = Language::Python});
    }
    const bool isNamed = !frames.front().function.empty();
    // Its "Thread state" is not read. It calls a sleeping thread running, and one that holds the GIL blocked.
    m_job.writer.add({.kind = EventKind::CpuSample,
                      .span = {timeNs, timeNs},
                      .track = m_job.processes.threadTrack(thread),
                      .name = m_job.writer.name(EventKind::CpuSample, isNamed ? frames.front().function : kUnnamed),
                      .stack = m_job.writer.stack(frames)});
}

void NsysPythonSamples::finish() const {
    if (m_withoutPayload > 0) {
        m_job.writer.report({Severity::Note, "records_not_read",
                             fmt::format("Left out: {}, exported with no stack. To get the stacks, run 'nsys export "
                                         "--type sqlite --include-blobs true' on the report.",
                                         counted(m_withoutPayload, "Python sample")),
                             m_withoutPayload});
    }
}

} // namespace wg
