#include "collector/inject/stack_recorder.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>

#include <filesystem>
#include <utility>

namespace wg::collector {
namespace {

constexpr int kMaxFrames = 96;
/// Forgetting known stacks only writes some of them twice, and keeps the program's memory flat.
constexpr std::size_t kMaxRememberedStacks = 10'000;

std::string programPath() {
    std::error_code ignored;
    return std::filesystem::read_symlink("/proc/self/exe", ignored);
}

} // namespace

StackRecorder::StackRecorder(SpoolFile& file) : m_programPath(programPath()), m_writer(file) {
    // The first call loads the unwinder, which should not happen under the driver's locks.
    std::array<void*, 1> unused{};
    backtrace(unused.data(), 1);
}

void StackRecorder::noteLaunch(std::uint32_t correlation) {
    // A runtime call shares its correlation with the driver call inside it.
    thread_local std::uint32_t lastCorrelation = 0;
    if (std::exchange(lastCorrelation, correlation) == correlation) {
        return;
    }
    std::vector<void*> addresses(kMaxFrames);
    addresses.resize(static_cast<std::size_t>(backtrace(addresses.data(), kMaxFrames)));
    std::unique_lock lock(m_mutex);
    if (m_stacks.size() >= kMaxRememberedStacks) {
        m_stacks.clear();
    }
    // A stack is known by the first launch that had it.
    const auto [known, isNew] = m_stacks.try_emplace(addresses, correlation);
    m_writer.write(spool::LaunchStack{correlation, known->second});
    lock.unlock();
    if (isNew) {
        writeFrames(correlation, addresses);
    }
}

void StackRecorder::writeFrames(std::uint32_t stack, std::span<void* const> returnAddresses) {
    for (void* const address : returnAddresses) {
        Dl_info symbol{};
        link_map* module = nullptr;
        // Not under our lock: it takes the loader's, whose holder may be launching from a constructor.
        if (dladdr1(address, &symbol, reinterpret_cast<void**>(&module), RTLD_DL_LINKMAP) != 0) {
            std::error_code ignored;
            const std::string path =
                *module->l_name == '\0' ? m_programPath : std::filesystem::absolute(module->l_name, ignored).string();
            const std::lock_guard lock(m_mutex);
            // One byte back lies in the call itself, and so on its line.
            m_writer.write(spool::StackFrame{reinterpret_cast<std::uintptr_t>(address) - module->l_addr - 1, stack},
                           path);
        }
    }
}

} // namespace wg::collector
