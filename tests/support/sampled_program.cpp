// Programs to sample, built without frame pointers. Usage: sampled-program MODE [NUMBER...]; see `kModes`.
#include <alloca.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <pthread.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <cmath>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <functional>
#include <map>
#include <source_location>
#include <string>
#include <thread>
#include <vector>

namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

thread_local volatile double sink = 0;
std::vector<long> numbers;

void require(bool holds, std::source_location where = std::source_location::current()) {
    if (!holds) {
        std::fprintf(stderr, "line %u failed, with errno %d\n", where.line(), errno);
        _exit(1);
    }
}

[[gnu::always_inline]] inline void spin(long turns) {
    for (long turn = 0; turn < turns; ++turn) {
        sink = sink + 1;
    }
}

[[gnu::noinline]] void crunch(Clock::duration duration) {
    for (const auto end = Clock::now() + duration; Clock::now() < end;) {
        spin(20'000); // the hot line
    }
}

[[gnu::noinline]] void doze() {
    usleep(30'000); // the sleeping line
    sink = 0;
}

/// One call that spends its time in the kernel.
[[gnu::noinline]] void touchPages() {
    constexpr std::size_t kBytes = std::size_t{512} << 20U;
    munmap(mmap(nullptr, kBytes, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0), kBytes);
    sink = 0;
}

/// Shorter than the time between two samples.
[[gnu::noinline]] void readBriefly() {
    static const int file = open("/dev/urandom", O_RDONLY);
    static std::array<char, 1 << 18> bytes;
    for (const auto end = Clock::now() + 5ms; Clock::now() < end;) {
        require(read(file, bytes.data(), bytes.size()) > 0);
    }
}

/// Prints the nanoseconds of each, by the program's own clock.
template <void (*Second)(), int CrunchMs = 50>
void alternate() {
    std::array<Clock::duration, 2> totals{};
    for (long turn = 0; turn < numbers.at(0); ++turn) {
        const auto start = Clock::now();
        crunch(CrunchMs * 1ms);
        const auto middle = Clock::now();
        Second();
        totals[0] += middle - start;
        totals[1] += Clock::now() - middle;
    }
    std::printf("%ld %ld\n", totals[0].count(), totals[1].count());
}

// Each number on the command line picks one of these, which calls the next. The last waits, and then runs.
void descend(std::size_t level);

[[gnu::noinline]] void plainFrame(std::size_t level) {
    std::array<volatile char, 300> unused;
    unused[level] = 0;
    descend(level + 1);
    sink = unused[level];
}

/// Asking for its address gives a function a frame pointer.
[[gnu::noinline]] void pointerFrame(std::size_t level) {
    std::array<const void* volatile, 40> unused;
    unused[0] = __builtin_frame_address(0);
    descend(level + 1);
    sink = unused[0] == nullptr ? 1 : 0;
}

[[gnu::noinline]] void growingFrame(std::size_t level) {
    auto* room = static_cast<volatile char*>(alloca(200 + level * 70));
    room[0] = 0;
    descend(level + 1);
    sink = room[0];
}

[[gnu::noinline]] void alignedFrame(std::size_t level) {
    alignas(64) std::array<volatile char, 128> unused;
    unused[level] = 0;
    descend(level + 1);
    sink = unused[level];
}

/// Leaves return addresses where the next frames will lie.
[[gnu::noinline]] void litter(int depth) {
    if (depth > 0) {
        litter(depth - 1);
    }
    sink = 0;
}

[[gnu::noinline]] void descend(std::size_t level) {
    litter(100);
    if (level < numbers.size()) {
        std::array{plainFrame, pointerFrame, growingFrame, alignedFrame}.at(static_cast<std::size_t>(numbers[level]))(
            level);
    } else {
        for (int turn = 0; turn < 4; ++turn) {
            doze();
        }
        crunch(150ms);
    }
    sink = 0;
}

/// None of these calls is restarted after a handler, and the write would come back short.
void makeFragileCalls() {
    const int waiter = epoll_create1(0);
    std::array<int, 2> ends{};
    require(pipe(ends.data()) == 0);
    const std::jthread drain([&] {
        for (std::array<char, 4096> bytes{}; read(ends[0], bytes.data(), bytes.size()) > 0;) {
        }
    });
    const std::vector<char> bytes(std::size_t{1} << 20U);
    sigset_t all;
    sigset_t none;
    sigfillset(&all);
    sigemptyset(&none);
    const timespec moment{0, 20'000};
    for (const auto end = Clock::now() + 1500ms; Clock::now() < end;) {
        spin(20'000);
        epoll_event event{};
        require(usleep(20) == 0 && ppoll(nullptr, 0, &moment, &none) == 0 && epoll_wait(waiter, &event, 1, 0) == 0);
        require(sigtimedwait(&all, nullptr, &moment) == -1 && errno == EAGAIN);
        require(write(ends[1], bytes.data(), bytes.size()) == std::ssize(bytes));
    }
    close(ends[1]);
}

std::atomic<int> ownSignals = 0;

/// It resets and blocks every signal that it can, and then uses timers of its own.
void useOwnSignals() {
    for (int signal = 1; signal < NSIG; ++signal) {
        std::signal(signal, SIG_DFL);
    }
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, nullptr);
    crunch(200ms);
    sigset_t pending;
    sigpending(&pending);
    require(sigisemptyset(&pending) == 1);
    sigprocmask(SIG_UNBLOCK, &all, nullptr);

    struct sigaction counting {};
    counting.sa_handler = [](int) { ++ownSignals; };
    sigaction(SIGPROF, &counting, nullptr);
    sigaction(SIGALRM, &counting, nullptr);
    itimerval often{{0, 2000}, {0, 2000}};
    setitimer(ITIMER_PROF, &often, nullptr);
    while (ownSignals < 20) {
        crunch(10ms);
    }
    often = {};
    setitimer(ITIMER_PROF, &often, nullptr);
    // Its own alarm must still interrupt a read.
    std::array<int, 2> ends{};
    require(pipe(ends.data()) == 0);
    often = {{0, 500}, {0, 500}};
    setitimer(ITIMER_REAL, &often, nullptr);
    for (int turn = 0; turn < 500; ++turn) {
        char byte = 0;
        require(read(ends[0], &byte, 1) == -1 && errno == EINTR);
    }
}

/// Its profiling signal must find it in its own code, and must not go to a thread that waits.
void profileItself() {
    struct sigaction looking {};
    looking.sa_flags = SA_SIGINFO;
    looking.sa_sigaction = [](int, siginfo_t*, void* context) {
        Dl_info place{};
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        dladdr(reinterpret_cast<void*>(static_cast<ucontext_t*>(context)->uc_mcontext.gregs[REG_RIP]), &place);
        require(std::string_view(place.dli_fname).find("timers") == std::string_view::npos);
    };
    sigaction(SIGPROF, &looking, nullptr);
    const itimerval often{{0, 2000}, {0, 2000}};
    setitimer(ITIMER_PROF, &often, nullptr);
    crunch(200ms);
    std::thread sleeper([] { require(usleep(300'000) == 0); });
    crunch(400ms);
    sleeper.join();
}

/// A handler that asks for a signal stack but has none, and a signal stack that no signal would fit on.
void useOddSignalStacks() {
    struct sigaction greedy {};
    greedy.sa_flags = SA_ONSTACK;
    greedy.sa_handler = [](int) {
        std::array<volatile char, 1 << 21> room;
        for (std::size_t at = room.size(); at > 0; at -= 1024) {
            room.at(at - 1) = 0;
        }
    };
    sigaction(SIGUSR1, &greedy, nullptr);
    raise(SIGUSR1);
    static std::array<char, 2048> tiny;
    const stack_t stack{.ss_sp = tiny.data(), .ss_size = tiny.size()};
    sigaltstack(&stack, nullptr);
    crunch(200ms);
}

long virtualKib() {
    std::ifstream status("/proc/self/statm");
    long pages = 0;
    status >> pages;
    return pages * 4;
}

void useThreads() {
    std::thread([] {}).join();
    const long beforeKib = virtualKib();
    for (int count = 0; count < 3000; ++count) {
        std::thread([] {}).join();
    }
    require(virtualKib() - beforeKib < 100'000);
    std::thread worker([] {
        pthread_setname_np(pthread_self(), "worker");
        crunch(300ms);
    });
    // glibc tells every thread of this, with the signal that the timers use.
    require(setuid(getuid()) == 0);
    worker.join();
    pthread_t cancelled{};
    const auto runUntilCancelled = [](void*) -> void* {
        for (;; pthread_testcancel()) {
            crunch(1ms);
        }
    };
    require(pthread_create(&cancelled, nullptr, runUntilCancelled, nullptr) == 0);
    crunch(50ms);
    require(pthread_cancel(cancelled) == 0 && pthread_join(cancelled, nullptr) == 0);
}

/// A signal's frame alone is larger than what is left of this stack.
void runOnTinyStack() {
    constexpr std::size_t kPageBytes = 4096;
    auto* pages = static_cast<char*>(mmap(nullptr, 2 * kPageBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    mprotect(pages + kPageBytes, kPageBytes, PROT_READ | PROT_WRITE);
    static ucontext_t outer;
    static ucontext_t inner;
    getcontext(&inner);
    inner.uc_link = &outer;
    inner.uc_stack = {.ss_sp = pages + kPageBytes, .ss_size = 512};
    makecontext(
        &inner, [] { spin(200'000'000); }, 0);
    swapcontext(&outer, &inner);
}

void forkAndLoad() {
    const pid_t child = fork();
    if (child == 0) {
        crunch(300ms);
        execl("/proc/self/exe", "sampled-program", "planted", "4", nullptr);
    }
    void* library = dlopen("libz.so.1", RTLD_NOW);
    const auto checksum =
        reinterpret_cast<unsigned long (*)(unsigned long, const char*, std::size_t)>(dlsym(library, "adler32_z"));
    const std::vector<char> bytes(std::size_t{1} << 20U);
    for (const auto end = Clock::now() + 300ms; Clock::now() < end;) {
        checksum(0, bytes.data(), bytes.size());
    }
    int status = 0;
    require(waitpid(child, &status, 0) == child && status == 0);
}

/// Under a filter that kills it for reading memory, as our handler does.
void runInSandbox() {
    std::array<sock_filter, 4> rules{
        {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0), BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_process_vm_readv, 0, 1),
         BPF_STMT(BPF_RET, SECCOMP_RET_KILL_PROCESS), BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)}};
    const sock_fprog filter{rules.size(), rules.data()};
    require(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
            syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, &filter) == 0);
    crunch(200ms);
}

/// Prints the seconds that a fixed amount of work takes, beside so many sleeping threads.
void workBesideSleepers() {
    for (long count = 0; count < numbers.at(0); ++count) {
        std::thread(pause).detach();
    }
    const auto start = Clock::now();
    double value = 1;
    for (long step = 0; step < numbers.at(1) * 1'000'000; ++step) {
        value = std::sqrt(value + 2);
    }
    sink = value;
    std::printf("%f\n", std::chrono::duration<double>(Clock::now() - start).count());
}

/// Stays where the loader is for a moment: a library's code is mapped, and its data is not yet in place.
void stopHalfwayThroughLoading() {
    const int file = open(std::getenv("LIBRARY"), O_RDONLY);
    const std::size_t bytes = static_cast<std::size_t>(lseek(file, 0, SEEK_END)) + (1U << 20U);
    void* const start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    std::memset(start, 1, bytes);
    require(mmap(start, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_FIXED, file, 0) == start);
    crunch(200ms);
}

/// GCC describes a local class's code inside the function around it, as it does an OpenMP region's and some lambdas'.
void workInLocalClass() {
    struct Local {
        [[gnu::noinline]] static void work() {
            spin(200'000'000); // the local class's line
        }
    };
    Local::work();
    sink = 0;
}

const std::map<std::string, void (*)()> kModes{
    {"half-loaded", stopHalfwayThroughLoading},
    {"local-class", workInLocalClass},
    {"planted", alternate<doze>},
    {"kernel", alternate<touchPages>},
    {"frames", [] { descend(0); }},
    {"calls", makeFragileCalls},
    {"signals", useOwnSignals},
    {"threads", useThreads},
    {"tiny-stack", runOnTinyStack},
    {"fork", forkAndLoad},
    {"sandbox", runInSandbox},
    {"brief-kernel", alternate<readBriefly, 5>},
    {"own-profiler", profileItself},
    {"signal-stacks", useOddSignalStacks},
    {"sleepers",
     [] {
         for (int count = 0; count < 400; ++count) {
             std::thread(pause).detach();
         }
         sleep(2);
     }},
    {"work", workBesideSleepers},
};

} // namespace

int main(int argc, char** argv) {
    for (int word = 2; word < argc; ++word) {
        numbers.push_back(std::stol(argv[word]));
    }
    kModes.at(argv[1])();
    sink = 0;
    return 0;
}
