#include "core/run/sample/method.h"

#include "collector/spool/memory_cache.h"
#include "core/base/installation.h"

#include <fmt/format.h>
#include <unistd.h>

#include <fstream>

namespace fs = std::filesystem;

namespace wg::sample {
namespace {

/// Empty if there is none.
std::string firstWordOf(const fs::path& file) {
    std::string word;
    std::ifstream(file) >> word;
    return word;
}

} // namespace

std::string Method::shortfall() const {
    switch (kind) {
    case Kind::WithTimers: return {};
    case Kind::FromOutside:
        return fmt::format("Samples of running native code lack their inner frames, because {}.", reason);
    default: return fmt::format("The CPU is not sampled, because {}.", reason);
    }
}

Method methodHere(const fs::path& root) {
    using Kind = Method::Kind;
    if (std::array<std::byte, 1> byte{}; spool::readMemory(getpid(), spool::addressOf(&root), byte) == 0) {
        return {Kind::None, "the system call process_vm_readv is refused here, or this is no x86-64 machine"};
    }
    if (firstWordOf(root / "proc/self/syscall").empty() || firstWordOf(root / "proc/self/schedstat").empty()) {
        return {Kind::None, "this kernel has no /proc/PID/syscall or /proc/PID/schedstat, as under gVisor"};
    }
    if (const std::string scope = firstWordOf(root / "proc/sys/kernel/yama/ptrace_scope");
        scope == "3" || (scope == "2" && geteuid() != 0)) {
        return {Kind::None,
                fmt::format("kernel.yama.ptrace_scope is {}, so no process may read its child's memory", scope)};
    }
    if (const std::string cores = firstWordOf(root / "sys/devices/system/cpu/nohz_full");
        !cores.empty() && cores != "(null)") {
        return {Kind::FromOutside, "the kernel runs with nohz_full, where a timer could interrupt a system call"};
    }
    if (std::error_code ignored; !fs::exists(installation::timers(), ignored)) {
        return {Kind::FromOutside, fmt::format("{} is missing", installation::timers().filename().string())};
    }
    return {};
}

} // namespace wg::sample
