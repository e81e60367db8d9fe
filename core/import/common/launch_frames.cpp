#include "core/import/common/launch_frames.h"

#include "core/base/text.h"
#include "core/model/frame_origin.h"
#include "core/model/kernel_names.h"

namespace wg {

bool isLaunchMachinery(const SourceFrame& frame) {
    return startsWithAny(frame.library(),
                         {"libwarpglass-collector", "libToolsInjection", "libcupti", "libcuda.", "libcudart"}) ||
           startsWithAny(bareKernelName(frame.function),
                         {"cudaLaunch", "cudaGraphLaunch", "__cudaLaunch", "__cudart", "libcudart_static_",
                          "__device_stub_", "__wrapper__device_stub_"});
}

void dropPlumbing(std::vector<SourceFrame>& frames) {
    // A forked worker still has the frames in which its parent made it, but never returns to them.
    const auto start = std::ranges::find_if(frames, [](const SourceFrame& frame) {
        return frame.function.ends_with("_bootstrap") && frame.file.ends_with("multiprocessing/process.py");
    });
    frames.erase(start == frames.end() ? start : std::next(start), frames.end());
    const bool hasPython = std::ranges::count(frames, Language::Python, &SourceFrame::language) > 0;
    std::erase_if(frames, [hasPython](const SourceFrame& frame) {
        // These say what the interpreter itself spends time on, or what a wait is for.
        const bool isOwnCost = startsWithAny(frame.function, {"take_gil", "PyEval_RestoreThread",
                                                              "PyEval_AcquireThread", "gc_collect_main", "time_sleep"});
        return frame.library().starts_with("libwarpglass-timers") ||
               (hasPython && isOfInterpreter(frame) && !isOwnCost);
    });
    const auto repeats = std::ranges::unique(frames, [](const SourceFrame& inner, const SourceFrame& outer) {
        return inner.function.empty() && inner == outer;
    });
    frames.erase(repeats.begin(), repeats.end());
}

void dropUpToLauncher(std::vector<SourceFrame>& frames, std::ptrdiff_t count, const KernelNames& kernels) {
    // A kernel whose every launch failed is not among the session's, so only its stub gives it away.
    const auto isOfKernel = [&](auto frame) {
        return kernels.contains(bareKernelName(frame->function)) ||
               (frame != frames.begin() && isKernelsHostSide(*frame, *std::prev(frame)));
    };
    auto launcher = frames.begin() + count;
    if (frames.end() - launcher > 1 && isOfKernel(launcher)) {
        ++launcher;
    }
    frames.erase(frames.begin(), launcher);
}

KernelNames kernelNamesOf(const Catalog& catalog) {
    KernelNames kernels;
    for (const Name& name : catalog.names) {
        if (name.kind == EventKind::Kernel) {
            kernels.emplace(bareKernelName(name.full));
        }
    }
    return kernels;
}

} // namespace wg
