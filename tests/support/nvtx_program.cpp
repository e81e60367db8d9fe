// A real NVTX program, which needs no GPU. Usage: nvtx-program all|count|fork|kill|wait|exit|exec|crash [EXIT_STATUS]
// or: nvtx-program tick|flood|cost COUNT
#include <nvtx3/nvToolsExt.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <fstream>
#include <string>
#include <thread>

namespace {

using Clock = std::chrono::steady_clock;

nvtxEventAttributes_t attributesOf(const char* text) {
    nvtxEventAttributes_t attributes{};
    attributes.version = NVTX_VERSION;
    attributes.size = NVTX_EVENT_ATTRIB_STRUCT_SIZE;
    attributes.messageType = NVTX_MESSAGE_TYPE_ASCII;
    attributes.message.ascii = text;
    return attributes;
}

void useEverything() {
    nvtxNameOsThreadA(static_cast<std::uint32_t>(gettid()), "main");
    nvtxRangePushA("outer");
    for (int step = 0; step < 3; ++step) {
        nvtxRangePushA("step");
        usleep(20'000);
        nvtxRangePop();
    }
    nvtxMarkA("halfway");
    nvtxRangePushW(L"größe");
    nvtxRangePop();

    nvtxDomainHandle_t domain = nvtxDomainCreateA("io");
    nvtxEventAttributes_t read = attributesOf(nullptr);
    read.messageType = NVTX_MESSAGE_TYPE_REGISTERED;
    read.message.registered = nvtxDomainRegisterStringA(domain, "read");
    read.colorType = NVTX_COLOR_ARGB;
    read.color = 0xFF00FF00;
    nvtxDomainRangePushEx(domain, &read);
    // Each domain has its own stack, so this closes "outer".
    nvtxRangePop();
    nvtxDomainRangePop(domain);

    const nvtxEventAttributes_t handOver = attributesOf("hand-over");
    std::thread([id = nvtxRangeStartEx(&handOver)] {
        nvtxNameOsThreadA(static_cast<std::uint32_t>(gettid()), "worker");
        nvtxRangePushA("work");
        nvtxRangePop();
        nvtxRangeEnd(id);
    }).join();
}

/// Says how far it is, and then waits to be killed.
int count() {
    constexpr int kRanges = 200;
    std::setvbuf(stdout, nullptr, _IONBF, 0);
    // Its spool exists from here on.
    nvtxMarkA("started");
    std::printf("pid %d;", getpid());
    for (int number = 0; number < kRanges; ++number) {
        nvtxRangePushA(std::to_string(number).c_str());
        usleep(50);
        nvtxRangePop();
        std::putchar('.');
    }
    std::puts("end");
    return static_cast<int>(sleep(60));
}

/// A numbered range every 10 ms, with every tenth inside one more. It ends early once a file "enough" exists.
int tick(int count) {
    for (int number = 0; number < count && access("enough", F_OK) != 0; ++number) {
        const nvtxRangeId_t tenth = number % 10 == 0 ? nvtxRangeStartA("tenth") : 0;
        nvtxRangePushA(std::to_string(number).c_str());
        usleep(10'000);
        nvtxRangePop();
        nvtxRangeEnd(tenth);
        std::printf("tick %d\n", number);
    }
    return 0;
}

long residentKibibytes() {
    long pages = 0;
    std::ifstream("/proc/self/statm") >> pages >> pages;
    return pages * sysconf(_SC_PAGESIZE) / 1024;
}

/// A million ranges a second. Prints the seconds that it took, and how much it grew after the first tenth of them.
int flood(int count) {
    const auto start = Clock::now();
    long earlyKibibytes = 0;
    for (int number = 0; number < count; ++number) {
        nvtxRangePushA("drop");
        nvtxRangePop();
        earlyKibibytes = number == count / 10 ? residentKibibytes() : earlyKibibytes;
        if (number % 1000 == 0) {
            std::this_thread::sleep_until(start + std::chrono::microseconds(number));
        }
    }
    std::printf("%f %ld\n", std::chrono::duration<double>(Clock::now() - start).count(),
                residentKibibytes() - earlyKibibytes);
    return 0;
}

/// Prints the nanoseconds of a push and a pop, and of two clock reads, in turns.
int cost(int count) {
    const auto nsEach = [count](auto work) {
        const auto start = Clock::now();
        for (int number = 0; number < count; ++number) {
            work();
        }
        return std::chrono::duration<double, std::nano>(Clock::now() - start).count() / count;
    };
    for (int turn = 0; turn < 15; ++turn) {
        const double rangeNs = nsEach([] {
            nvtxRangePushA("step");
            nvtxRangePop();
        });
        const double clockNs = nsEach([] {
            timespec time{};
            clock_gettime(CLOCK_MONOTONIC, &time);
            clock_gettime(CLOCK_MONOTONIC, &time);
        });
        std::printf("%f %f\n", rangeNs, clockNs);
    }
    return 0;
}

} // namespace

int main(int argc, char** argv) {
    const std::string mode = argc > 1 ? argv[1] : "all";
    if (mode == "tick" || mode == "flood" || mode == "cost") {
        return (mode == "tick" ? tick : mode == "flood" ? flood : cost)(std::stoi(argv[2]));
    }
    std::puts("to stdout");
    std::fflush(stdout);
    std::fputs("to stderr\n", stderr);
    if (mode == "count") {
        return count();
    }
    if (mode == "all") {
        useEverything();
        return argc > 2 ? std::stoi(argv[2]) : 0;
    }
    nvtxRangePushA("finished");
    nvtxRangePop();
    if (mode == "fork") {
        const bool isChild = fork() == 0;
        nvtxRangePushA(isChild ? "child" : "parent");
        nvtxRangePop();
        wait(nullptr);
        return 0;
    }
    nvtxRangePushA("unfinished");
    std::puts("waiting");
    std::fflush(stdout);
    if (mode == "exit") {
        _exit(0);
    } else if (mode == "exec") {
        execl(argv[0], argv[0], "all", nullptr);
    } else if (mode == "crash") {
        std::abort();
    }
    return mode == "kill" ? std::raise(SIGKILL) : pause();
}
