#include "core/import/common/launch_frames.h"

#include "core/model/kernel_names.h"

namespace wg {

bool isLaunchMachinery(const SourceFrame& frame) {
    const auto startsWithAny = [](std::string_view text, std::initializer_list<std::string_view> starts) {
        return std::ranges::any_of(starts, [&](std::string_view start) { return text.starts_with(start); });
    };
    const std::string_view library = std::string_view(frame.module).substr(frame.module.rfind('/') + 1);
    return startsWithAny(library,
                         {"libwarpglass-collector", "libToolsInjection", "libcupti", "libcuda.", "libcudart"}) ||
           startsWithAny(bareKernelName(frame.function),
                         {"cudaLaunch", "cudaGraphLaunch", "__cudaLaunch", "__cudart", "libcudart_static_",
                          "__device_stub_", "__wrapper__device_stub_"});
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
