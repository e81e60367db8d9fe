// Behaves as the processes of real jobs do, and needs no GPU. Usage: job-program MODE [COUNT]; see `kModes`.
#include <fcntl.h>
#include <nvtx3/nvToolsExt.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <map>
#include <string>

namespace {

constexpr uid_t kNobody = 65534;

std::atomic<int> signalCount = 0;

void ranges(const char* name, int count, useconds_t pauseUs = 0) {
    for (; count > 0; --count) {
        nvtxRangePushA(name);
        nvtxRangePop();
        if (pauseUs > 0) {
            usleep(pauseUs);
        }
    }
}

template <typename Work>
void inChild(Work work) {
    if (fork() == 0) {
        work();
        _exit(0);
    }
}

void becomeNobody() {
    if (setgid(kNobody) != 0 || setuid(kNobody) != 0) {
        _exit(9);
    }
}

/// Its first range comes after its parent has gone. It ends early once a file "enough" exists.
int startDaemon(int count) {
    inChild([count] {
        setsid();
        inChild([count] {
            for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
                close(descriptor);
            }
            usleep(50'000);
            for (int number = 0; number < count && access("enough", F_OK) != 0; ++number) {
                ranges("daemon", 1, 10'000);
            }
        });
    });
    return 0;
}

/// A child does it before its first range, and the parent between two.
int dropPrivileges(int count) {
    ranges("as root", 1);
    inChild([count] {
        clearenv();
        becomeNobody();
        ranges("worker", count);
    });
    wait(nullptr);
    becomeNobody();
    ranges("as nobody", count);
    return 0;
}

/// As su and gosu do. This program need not be in a folder that is open to all.
int startAsNobody(int count) {
    const int self = open("/proc/self/exe", O_RDONLY);
    becomeNobody();
    return execl(("/proc/self/fd/" + std::to_string(self)).c_str(), "job-program", "ranges",
                 std::to_string(count).c_str(), nullptr);
}

/// Exits with 40 and the number of signals that came, once none has come for half a second.
int countSignals(int isInOwnGroup) {
    if (isInOwnGroup != 0) {
        setpgid(0, 0);
    }
    for (const int number : {SIGUSR1, SIGUSR2, SIGTERM, SIGINT, SIGHUP, SIGXCPU, SIGRTMIN + 1}) {
        std::signal(number, [](int) { ++signalCount; });
    }
    std::ofstream("ready.tmp") << getpid() << ' ' << getppid();
    std::rename("ready.tmp", "ready");
    for (int seen = 0, quietMs = 0; quietMs < (seen == 0 ? 60'000 : 500); ++quietMs) {
        usleep(1000);
        if (signalCount != seen) {
            seen = signalCount;
            quietMs = 0;
        }
    }
    return 40 + signalCount;
}

int startShortChildren(int count) {
    for (; count > 0; --count) {
        inChild([] { ranges("child", 1); });
        wait(nullptr);
    }
    return 0;
}

int startChildWithLimit(int resource) {
    ranges("parent", 1);
    inChild([resource] {
        const rlimit none{0, 0};
        setrlimit(resource, &none);
        ranges("child", 1);
    });
    std::printf("%d", wait(nullptr));
    return 0;
}

/// Maps a file as a CUDA context maps the driver's device.
int pretendToUseGpu(int seconds) {
    ranges("busy", 1);
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    const bool isMapped = mmap(nullptr, 1, PROT_READ, MAP_SHARED, open("dev/nvidia-uvm", O_RDONLY), 0) != MAP_FAILED;
    return static_cast<int>(sleep(static_cast<unsigned>(seconds))) + (isMapped ? 0 : 1);
}

const std::map<std::string, int (*)(int)> kModes{
    {"ranges", [](int count) { return ranges("range", count), 0; }},
    {"daemon", startDaemon},
    {"drop", dropPrivileges},
    {"su", startAsNobody},
    {"signals", countSignals},
    {"children", startShortChildren},
    {"no-files", [](int) { return startChildWithLimit(RLIMIT_NOFILE); }},
    {"no-room", [](int) { return startChildWithLimit(RLIMIT_FSIZE); }},
    {"gpu", pretendToUseGpu},
};

} // namespace

int main(int argc, char** argv) {
    return kModes.at(argv[1])(argc > 2 ? std::stoi(argv[2]) : 0);
}
