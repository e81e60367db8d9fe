#include "core/model/cuda_terms.h"

#include <fmt/core.h>

#include <span>

namespace wg {
namespace {

struct ApiEntry {
    std::int64_t callbackId;
    std::string_view name;
};

constexpr ApiEntry kRuntimeApis[] = {
#include "core/model/runtime_api_ids.inc"
};
constexpr ApiEntry kDriverApis[] = {
#include "core/model/driver_api_ids.inc"
};

std::string_view wordOf(std::span<const std::string_view> words, MaybeInt number) {
    return number && *number >= 0 && *number < std::ssize(words) ? words[static_cast<std::size_t>(*number)] : words[0];
}

bool isApiSuffix(std::string_view word) {
    return word == "ptsz" || word == "ptds" ||
           (word.size() > 1 && word[0] == 'v' && word.find_first_not_of("0123456789", 1) == std::string_view::npos);
}

} // namespace

std::string_view copyDirectionName(MaybeInt direction) {
    return wordOf(kCopyDirections, direction);
}

std::string_view memoryKindName(MaybeInt kind) {
    return wordOf(kMemoryKinds, kind);
}

std::string memcpyName(MaybeInt direction) {
    return fmt::format("Memcpy {}", copyDirectionName(direction));
}

std::string_view syncName(std::int64_t type) {
    constexpr auto kNames = std::to_array<std::string_view>(
        {"Synchronize", "Event synchronize", "Stream wait event", "Stream synchronize", "Context synchronize"});
    return type == kEventRecordSync ? "Event record" : wordOf(kNames, type);
}

std::string_view overheadName(std::int64_t kind) {
    constexpr auto kNames = std::to_array<std::string_view>(
        {"Profiler overhead", "Activity buffer flush", "Instrumentation", "Profiler resources", "Module loading",
         "Lazy function loading", "Command buffer full", "Activity buffer request", "Unified memory set-up"});
    return kind == 1 ? "Driver compiler" : wordOf(kNames, kind >> 16);
}

std::string apiName(EventKind kind, std::int64_t callbackId) {
    const bool isRuntime = kind == EventKind::RuntimeCall;
    const auto entries = isRuntime ? std::span<const ApiEntry>(kRuntimeApis) : std::span<const ApiEntry>(kDriverApis);
    const auto found = std::ranges::lower_bound(entries, callbackId, {}, &ApiEntry::callbackId);
    if (found == entries.end() || found->callbackId != callbackId) {
        return fmt::format("Unknown {} call {}", keyOf(kind), callbackId);
    }
    return std::string(withoutApiSuffixes(found->name));
}

std::string_view withoutApiSuffixes(std::string_view name) {
    for (auto cut = name.rfind('_'); cut != std::string_view::npos && isApiSuffix(name.substr(cut + 1));
         cut = name.rfind('_')) {
        name = name.substr(0, cut);
    }
    return name;
}

} // namespace wg
