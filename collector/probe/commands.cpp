#include "collector/probe/commands.h"

#include "collector/common/counter_host.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <memory>

namespace wg::collector {

void printChips(const ProfilerApi& api) {
    constexpr std::size_t kMaxDevices = 256;
    for (std::size_t device = 0; device < kMaxDevices; ++device) {
        try {
            const std::string chip = chipOfDevice(api, device);
            std::cout << "chip\t" << chip << '\n';
        } catch (const CuptiFailure&) {
            if (device == 0) {
                throw;
            }
            break;
        }
    }
}

#ifdef WG_HAS_RANGE_PROFILER

void printCounters(const ProfilerApi& api, const std::string& chip, std::span<const std::string> counters) {
    CounterHost host(api, chip);
    const std::vector<const char*> chosen = host.choose(counters);
    for (const char* counter : chosen) {
        CounterHost::Description description = host.describe(counter);
        std::ranges::replace(description.meaning, '\n', ' ');
        std::cout << "counter\t" << counter << '\t' << description.unit << '\t' << description.meaning << '\n';
    }
    const std::size_t passes = chosen.empty() ? 0 : host.passes();
    std::cout << "passes\t" << passes << '\n';
}

void printNames(const ProfilerApi& api, const std::string& chip) {
    for (const std::string& name : CounterHost(api, chip).names()) {
        std::cout << "name\t" << name << '\n';
    }
}

#else

void printNames(const ProfilerApi&, const std::string&) {
    throw CuptiFailure(CUPTI_ERROR_API_NOT_IMPLEMENTED, "Warpglass was built with an older CUDA Toolkit");
}

void printCounters(const ProfilerApi& api, const std::string& chip, std::span<const std::string>) {
    printNames(api, chip);
}

#endif

void printLines(const ProfilerApi& api, const std::string& cubin, const std::string& places) {
    std::ifstream module(cubin, std::ios::binary);
    const std::string bytes(std::istreambuf_iterator<char>(module), {});
    std::ifstream wanted(places);
    std::string function;
    for (std::uint64_t offset = 0; wanted >> offset >> function;) {
        CUpti_GetSassToSourceCorrelationParams place{
            CUpti_GetSassToSourceCorrelationParamsSize, bytes.data(), function.c_str(), bytes.size(), 0, offset};
        WG_CUPTI_CALL(api, cuptiGetSassToSourceCorrelation, &place);
        using Owned = std::unique_ptr<char, void (*)(void*)>;
        const Owned file(place.fileName, std::free);
        const Owned folder(place.dirName, std::free);
        // With no line information CUPTI still reports success.
        if (file && place.lineNumber != 0) {
            std::cout << "line\t" << offset << '\t' << function << '\t' << place.lineNumber << '\t'
                      << (std::filesystem::path(folder ? folder.get() : "") / file.get()).lexically_normal().string()
                      << '\n';
        }
    }
}

} // namespace wg::collector
