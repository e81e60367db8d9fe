// Built with AddressSanitizer. It exits with many threads alive, each of which has made a range. Given an argument,
// it leaks.
#include <nvtx3/nvToolsExt.h>

#include <unistd.h>

#include <cstdlib>
#include <latch>
#include <thread>

namespace {

/// Enough that one thread's thread-local data starts 16 bytes into a page, where LeakSanitizer misreads it.
constexpr int kThreads = 300;

void* volatile lastBlock = nullptr;

} // namespace

int main(int argc, char** /*argv*/) {
    static std::latch started(kThreads);
    for (int count = 0; count < kThreads; ++count) {
        std::thread([] {
            nvtxRangePushA("work");
            nvtxRangePop();
            started.count_down();
            pause();
        }).detach();
        lastBlock = argc > 1 ? std::malloc(1) : nullptr;
    }
    started.wait();
}
