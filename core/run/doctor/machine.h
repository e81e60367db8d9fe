#pragma once

#include "core/base/progress.h"
#include "core/model/entities.h"

#include <filesystem>

namespace wg {

struct Gpu {
    std::string name;
    /// As CUDA_VISIBLE_DEVICES takes it.
    std::string uuid;
    /// 86 for 8.6.
    int capability = 0;
    std::int64_t memoryBytes = 0;
    bool hasWatchdog = false;
    /// False if unknown.
    bool drivesDisplay = false;
    bool forbidsCompute = false;
};

struct Toolkit {
    /// "CUDA_HOME", "CUDA_PATH" or "PATH".
    std::string selector;
    std::filesystem::path root;
    /// 13000 for 13.0. Empty if the folder holds none.
    MaybeInt version;
};

/// What a program run with some settings would find.
struct Machine {
    /// The newest CUDA that the driver supports, such as 13000.
    MaybeInt driverCudaVersion;
    /// Why CUDA cannot start, or nothing.
    std::string driverProblem;
    std::vector<Gpu> gpus;
    std::vector<Toolkit> toolkits;
    std::filesystem::path cupti;
    /// Why there is none.
    std::string cuptiProblem;
};

/// Asks the driver in a process of its own, and gives up on one that hangs.
Machine surveyMachine(const RunSettings& run, const Progress& progress);

} // namespace wg
