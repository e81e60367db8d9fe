// A real NVTX program, which needs no GPU. Usage: nvtx-program all|count|fork|kill|wait [EXIT_STATUS]
#include <nvtx3/nvToolsExt.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <string>
#include <thread>

namespace {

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

} // namespace

int main(int argc, char** argv) {
    const std::string mode = argc > 1 ? argv[1] : "all";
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
    return mode == "kill" ? std::raise(SIGKILL) : pause();
}
