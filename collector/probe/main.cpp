// Asks NVIDIA's libraries what Warpglass needs to know. It is a process of its own so that none of them is ever loaded
// into Warpglass, where it could crash it.
//
// With no arguments it says whether CUDA can start here. Exit status 0: a GPU is usable. 1: none is, and standard
// output says why. For the rest see commands.h and machine.h; a failure prints "error CUPTI_RESULT TEXT" and exits
// with 1.
#include "collector/common/cupti_locator.h"
#include "collector/common/profiler_api.h"
#include "collector/probe/commands.h"
#include "collector/probe/driver.h"
#include "collector/probe/machine.h"

#include <iostream>
#include <vector>

namespace wg::collector {
namespace {

int run(std::span<const std::string> words) {
    if (words.empty()) {
        const std::string problem = startDriver();
        std::cout << problem << (problem.empty() ? "" : "\n");
        return problem.empty() ? 0 : 1;
    }
    if (words[0] == "machine") {
        printMachine();
        return 0;
    }
    if (words[0] == "chips") {
        // If it fails, so does CUPTI.
        startDriver();
    } else {
        // The driver's version decides which CUPTI is taken.
        dlopen("libcuda.so.1", RTLD_NOW);
    }
    const LoadedCupti cupti = locateCupti();
    if (cupti.handle == nullptr) {
        throw CuptiFailure(CUPTI_ERROR_NOT_INITIALIZED, "CUPTI was not found: " + cupti.detail);
    }
    const ProfilerApi api(cupti.handle);
    if (words[0] == "chips") {
        printChips(api);
    } else if (words[0] == "counters" && words.size() >= 2) {
        printCounters(api, words[1], words.subspan(2));
    } else if (words[0] == "names" && words.size() == 2) {
        printNames(api, words[1]);
    } else if (words[0] == "lines" && words.size() == 3) {
        printLines(api, words[1], words[2]);
    } else {
        return 2;
    }
    return 0;
}

} // namespace
} // namespace wg::collector

int main(int argc, char** argv) try {
    return wg::collector::run(std::vector<std::string>(argv + 1, argv + argc));
} catch (const wg::collector::CuptiFailure& failure) {
    std::cout << "error\t" << failure.result << '\t' << failure.what() << '\n';
    return 1;
}
