#pragma once

#include "collector/common/cupti_api.h"

#include <cupti_pcsampling.h>
#include <cupti_profiler_target.h>
#include <cupti_target.h>

#if __has_include(<cupti_range_profiler.h>)
#define WG_HAS_RANGE_PROFILER
#include <cupti_profiler_host.h>
#include <cupti_range_profiler.h>
#endif

#include <mutex>
#include <stdexcept>
#include <string>

namespace wg::collector {

class CuptiFailure : public std::runtime_error {
public:
    CuptiFailure(CUptiResult code, const std::string& what) : std::runtime_error(what), result(code) {}

    CUptiResult result;
};

/// The calls that measure kernels. They came with different versions, so each is looked up as it is made.
class ProfilerApi {
public:
    explicit ProfilerApi(void* library);

    /// Throws `CuptiFailure`, also if this CUPTI lacks the function.
    template <typename Function, typename... Arguments>
    void call(const char* name, Arguments... arguments) const {
        const std::unique_lock lock = lockFor(name);
        check(name, reinterpret_cast<Function*>(find(name))(arguments...));
    }

private:
    [[nodiscard]] void* find(const char* name) const;
    /// The host API fails when two threads use it at once, even on objects of their own. It never waits for a GPU.
    [[nodiscard]] std::unique_lock<std::mutex> lockFor(std::string_view name) const {
        return name.starts_with("cuptiProfilerHost") ? std::unique_lock(m_hostMutex) : std::unique_lock<std::mutex>();
    }
    void check(const char* name, CUptiResult result) const;

    CuptiApi m_cupti;
    mutable std::mutex m_hostMutex;
};

#define WG_CUPTI_CALL(api, name, ...) (api).call<decltype(::name)>(#name, __VA_ARGS__)

/// CUPTI tells the versions of a parameter struct apart by the size in its first member.
#define WG_PARAMETERS(type, ...)                                                                                       \
    type {                                                                                                             \
        type##_STRUCT_SIZE, nullptr, __VA_ARGS__                                                                       \
    }

/// For a struct that later headers lengthen. The program may bring an older CUPTI, which refuses a size beyond its own.
#define WG_PARAMETERS_UP_TO(lastMember, type, ...)                                                                     \
    type {                                                                                                             \
        CUPTI_PROFILER_STRUCT_SIZE(type, lastMember), nullptr, __VA_ARGS__                                             \
    }

/// Such as "GH100". Throws `CuptiFailure` past the last device.
std::string chipOfDevice(const ProfilerApi& api, std::size_t device);

} // namespace wg::collector
