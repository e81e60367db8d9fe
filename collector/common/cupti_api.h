#pragma once

#include <cupti.h>
#include <dlfcn.h>

#include <string>

namespace wg::collector {

/// Looks a function up by name, with the type that the headers declare. Null if this CUPTI lacks it.
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define WG_CUPTI_FUNCTION(name) decltype(&::name) name = reinterpret_cast<decltype(&::name)>(dlsym(library, #name))

/// The functions of a CUPTI that was loaded at run time. Linking one would break programs that bring their own.
struct CuptiApi {
    void* library = nullptr;

    WG_CUPTI_FUNCTION(cuptiGetVersion);
    WG_CUPTI_FUNCTION(cuptiGetResultString);
    WG_CUPTI_FUNCTION(cuptiGetCallbackName);
    WG_CUPTI_FUNCTION(cuptiGetStreamIdEx);
    WG_CUPTI_FUNCTION(cuptiSubscribe);
    WG_CUPTI_FUNCTION(cuptiEnableCallback);
    WG_CUPTI_FUNCTION(cuptiEnableDomain);
    WG_CUPTI_FUNCTION(cuptiSetThreadIdType);
    WG_CUPTI_FUNCTION(cuptiActivityRegisterTimestampCallback);
    WG_CUPTI_FUNCTION(cuptiActivitySetAttribute);
    WG_CUPTI_FUNCTION(cuptiActivityRegisterCallbacks);
    WG_CUPTI_FUNCTION(cuptiActivityEnable);
    WG_CUPTI_FUNCTION(cuptiActivityConfigureUnifiedMemoryCounter);
    WG_CUPTI_FUNCTION(cuptiActivityFlushAll);
    WG_CUPTI_FUNCTION(cuptiActivityGetNextRecord);
    WG_CUPTI_FUNCTION(cuptiActivityGetNumDroppedRecords);
#if CUPTI_API_VERSION >= 130000
    /// From 13.0; the only optional one.
    WG_CUPTI_FUNCTION(cuptiSubscribe_v2);
#endif

    /// "cuptiSubscribe gave CUPTI_ERROR_UNKNOWN".
    [[nodiscard]] std::string describe(std::string_view action, CUptiResult result) const {
        const char* name = nullptr;
        if (cuptiGetResultString != nullptr) {
            cuptiGetResultString(result, &name);
        }
        return std::string(action) + " gave " + (name == nullptr ? "an unknown error" : name);
    }

    [[nodiscard]] bool isComplete() const {
        const auto all = [](auto... functions) { return ((functions != nullptr) && ...); };
        return all(cuptiGetVersion, cuptiGetResultString, cuptiGetCallbackName, cuptiGetStreamIdEx, cuptiSubscribe,
                   cuptiEnableCallback, cuptiEnableDomain, cuptiActivityConfigureUnifiedMemoryCounter,
                   cuptiSetThreadIdType, cuptiActivityRegisterTimestampCallback, cuptiActivitySetAttribute,
                   cuptiActivityRegisterCallbacks, cuptiActivityEnable, cuptiActivityFlushAll,
                   cuptiActivityGetNextRecord, cuptiActivityGetNumDroppedRecords);
    }
};

#undef WG_CUPTI_FUNCTION

} // namespace wg::collector
