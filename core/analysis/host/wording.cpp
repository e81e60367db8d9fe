#include "core/analysis/host/wording.h"

#include "core/model/kernel_names.h"

#include <fmt/format.h>

namespace wg::host {

std::string nameOf(const SourceFrame& frame) {
    const std::size_t end = frame.language == Language::Native ? frame.function.rfind(')') : std::string::npos;
    if (end == std::string::npos) {
        return frame.label();
    }
    // Up to the parameters' end, which leaves out a `const`.
    const std::string_view function = std::string_view(frame.function).substr(0, end + 1);
    const std::string_view bare = bareKernelName(function);
    std::string_view scope = function.substr(0, static_cast<std::size_t>(bare.data() - function.data()));
    if (!scope.ends_with("::")) {
        return scope.ends_with("::~") || scope.ends_with("operator ") ? frame.function : std::string(bare);
    }
    scope.remove_suffix(2);
    scope.remove_prefix(scope.find_last_of(": >)") + 1);
    return scope.empty() ? std::string(bare) : fmt::format("{}::{}", scope, bare);
}

std::string titleOf(const SourceFrame& frame) {
    const std::string place = frame.function.empty() ? "" : frame.place();
    return fmt::format("{:.120}{}", nameOf(frame), place.empty() ? "" : " (" + place + ')');
}

std::string titleOf(const SourceFrame& frame, std::optional<Awaited> awaited) {
    return titleOf(frame) + (awaited ? ", " : "") + describeWait(awaited);
}

std::string describeWait(std::optional<Awaited> awaited) {
    return std::string(awaited ? describe(*awaited) : "");
}

bool isCalled(const SourceFrame& frame, std::string_view text) {
    const std::string name = nameOf(frame);
    return frame.function == text || name == text || name.ends_with(fmt::format(".{}", text)) ||
           name.ends_with(fmt::format("::{}", text));
}

std::string titleOf(const Catalog& catalog, ScopedId thread) {
    const auto name = catalog.threadNames.find(thread);
    const Process& process = catalog.process(thread.first);
    const bool namesProcess = catalog.processes.size() > 1 && process.pid != thread.second;
    return fmt::format("{} {}{}", name == catalog.threadNames.end() ? "Thread" : name->second, thread.second,
                       namesProcess ? fmt::format(" of process {}", process.key) : "");
}

} // namespace wg::host
