#include "collector/timers/snapshot_signal.h"

#include "collector/spool/own_python.h"

#include <ucontext.h>

#include <atomic>
#include <csignal>

// The kernel returns from a handler through this. Unwinders know a signal's frame by exactly these bytes.
asm(".pushsection .text; nop; .hidden warpglassSignalReturn; warpglassSignalReturn: mov $15, %rax; syscall; "
    ".popsection");
extern "C" [[gnu::visibility("hidden")]] void warpglassSignalReturn();

namespace wg::timers {
namespace {

using spool::addressOf;
using spool::systemCall;
using Handler = void (*)(int, siginfo_t*, void*);

struct KernelAction {
    Handler handler = nullptr;
    std::uint64_t flags = 0;
    void (*restorer)() = nullptr;
    std::uint64_t mask = 0;
};
constexpr std::uint64_t kHasRestorer = 0x0400'0000;

constexpr std::uint64_t bitOf(int signal) {
    return std::uint64_t{1} << (signal - 1);
}
/// Runtimes stop one thread with these, and profilers look at it; both expect it in its own code, on its own stack. The
/// others stay open: one that is meant for the whole process would otherwise go to another thread, and interrupt that
/// thread's wait.
constexpr std::uint64_t kHeldSignals = bitOf(SIGUSR2) | bitOf(SIGURG) | bitOf(SIGXCPU) | bitOf(SIGPWR) |
                                       bitOf(SIGPROF) | bitOf(SIGVTALRM) | ~(bitOf(SIGSYS + 1) - 1);

constexpr auto kRegistersByDwarf =
    std::to_array<int>({REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8, REG_R9, REG_R10,
                        REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP});

constinit std::optional<spool::PythonLayout> python;
constinit std::atomic<Handler> glibcsHandler = nullptr;

void takeSnapshot(Desk& desk, const mcontext_t& context) {
    spool::SnapshotHead& head = desk.snapshot.head;
    // Odd even if one of the program's handlers has jumped out of an earlier snapshot.
    std::atomic_ref(head.sequence).store((head.sequence + 1) | 1U);
    head.timeNs = readClockNs(CLOCK_MONOTONIC);
    head.intervalNs = desk.pace.intervalNs();
    for (std::size_t number = 0; number < head.registers.size(); ++number) {
        head.registers[number] = static_cast<std::uint64_t>(context.gregs[kRegistersByDwarf[number]]);
    }
    head.stackBytes = spool::readMemory(desk.thread, head.registers[spool::kStackPointer], desk.snapshot.stack);
    desk.memory.begin(desk.thread);
    head.pythonFrames =
        python ? std::ssize(spool::readOwnPythonFrames(desk.memory, *python, desk.snapshot.python)) : -1;
    ++std::atomic_ref(head.sequence);
}

void onSignal(int signal, siginfo_t* info, void* context) {
    if (info->si_code == SI_TIMER) {
        Desk& desk = *static_cast<Desk*>(info->si_value.sival_ptr);
        if (desk.pace.update()) {
            const timespec interval{0, desk.pace.intervalNs()};
            const itimerspec times{.it_interval = interval, .it_value = interval};
            systemCall(SYS_timer_settime, {static_cast<std::uintptr_t>(info->si_timerid), 0, addressOf(&times)});
        }
        takeSnapshot(desk, static_cast<ucontext_t*>(context)->uc_mcontext);
    } else if (const Handler handler = glibcsHandler) {
        handler(signal, info, context);
    }
}

bool exchangeAction(const KernelAction* wanted, KernelAction* old) {
    return systemCall(SYS_rt_sigaction, {kSignal, addressOf(wanted), addressOf(old), sizeof(KernelAction::mask)}) == 0;
}

} // namespace

void prepareSnapshots(int thread) {
    spool::MemoryCache<64, 1> memory;
    memory.begin(thread);
    python = spool::pythonLayoutOf(memory, spool::ownPythonSymbols());
}

bool claimSignal() {
    KernelAction current;
    if (!exchangeAction(nullptr, &current) || current.handler == onSignal) {
        return current.handler == onSignal;
    }
    glibcsHandler = (current.flags & SA_SIGINFO) != 0 ? current.handler : nullptr;
    const KernelAction ours{.handler = onSignal,
                            .flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK | kHasRestorer,
                            .restorer = warpglassSignalReturn,
                            .mask = kHeldSignals};
    return exchangeAction(&ours, nullptr);
}

} // namespace wg::timers
