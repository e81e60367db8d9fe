#include "app/cli/trace_words.h"

#include "core/base/error.h"
#include "core/base/text.h"

#include <fmt/format.h>

namespace wg::cli {
namespace {

struct TraceWord {
    std::vector<std::string_view> spellings;
    std::vector<bool RunSettings::*> switches;
    std::string_view note;
};

std::vector<TraceWord> traceWords() {
    constexpr auto kGpu = &RunSettings::traceGpu;
    constexpr auto kApi = &RunSettings::traceApi;
    constexpr auto kNvtx = &RunSettings::traceNvtx;
    constexpr auto kMemory = &RunSettings::traceMemory;
    constexpr auto kCpu = &RunSettings::traceCpu;
    constexpr auto kUnifiedMemory = &RunSettings::traceUnifiedMemory;
    constexpr auto kPower = &RunSettings::tracePower;
    return {
        {{"gpu"}, {kGpu}},
        {{"api"}, {kApi}},
        {{"nvtx"}, {kNvtx}},
        {{"memory"}, {kMemory}},
        {{"cpu"}, {kCpu}},
        {{"unified-memory"}, {kUnifiedMemory}},
        {{"power"}, {kPower}},
        {{"mpi"}, {&RunSettings::traceMpi}},
        // It leaves MPI out: that library shows MPI's names to programs that look for them to see if they have MPI.
        {{"all"}, {kGpu, kApi, kNvtx, kMemory, kCpu, kUnifiedMemory, kPower}},

        // Nsight Systems' words.
        {{"cuda", "cuda-sw", "cuda-hw"}, {kGpu, kApi}},
        {{"nccl"}, {kGpu, kApi, kNvtx}},
        // Nsight Systems still samples the CPU then.
        {{"none"}, {kCpu}},
        {{"osrt", "python-gil", "openmp"}, {kCpu}, "its calls are not traced, but CPU samples show where threads wait"},
        {{"cublas", "cublas-verbose", "cudnn", "cudnn-verbose", "cuDNN", "cuDNN-verbose", "cusolver",
          "cusolver-verbose", "cusparse", "cusparse-verbose", "openacc"},
         {kGpu, kApi},
         "its own calls are not traced, but its kernels and CUDA calls are"},
        {{"opengl", "opengl-annotations", "vulkan", "vulkan-annotations", "nvvideo", "oshmem", "ucx", "gds"},
         {},
         "Warpglass does not record this"},
    };
}

} // namespace

std::vector<std::string> applyTraceWords(std::string_view list, RunSettings& run) {
    const std::vector<TraceWord> known = traceWords();
    for (const TraceWord& word : known) {
        std::ranges::for_each(word.switches, [&](auto isOn) { run.*isOn = false; });
    }
    std::vector<std::string> notes;
    for (const std::string& given : split(list, ',')) {
        if (given.empty()) {
            continue;
        }
        const auto word = std::ranges::find_if(
            known, [&](const TraceWord& each) { return std::ranges::count(each.spellings, given) > 0; });
        if (word == known.end()) {
            throw Error("--trace takes a list of gpu, api, nvtx, memory, cpu, unified-memory, power, mpi and all, or "
                        "of Nsight Systems' words such as cuda and osrt; not '{}'.",
                        given);
        }
        std::ranges::for_each(word->switches, [&](auto isOn) { run.*isOn = true; });
        if (!word->note.empty()) {
            notes.push_back(fmt::format("--trace {}: {}.", given, word->note));
        }
    }
    return notes;
}

} // namespace wg::cli
