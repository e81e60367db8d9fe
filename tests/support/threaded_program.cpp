// Threaded programs with NVTX ranges, in each of which one range can really be made faster or slower.
// Usage: threaded-program PATTERN [RANGE FACTOR]
#include <nvtx3/nvToolsExt.h>

#include <barrier>
#include <chrono>
#include <functional>
#include <map>
#include <mutex>
#include <semaphore>
#include <string>
#include <thread>

namespace {

using Milliseconds = std::chrono::duration<double, std::milli>;
constexpr int kTurns = 20;

std::string changedRange;
double changeFactor = 1;

void within(const char* name, const std::function<void()>& body) {
    nvtxRangePushA(name);
    body();
    nvtxRangePop();
}

/// It sleeps, so that threads need no core each.
void spend(const char* name, double ms) {
    within(name, [&] { std::this_thread::sleep_for(Milliseconds(ms * (name == changedRange ? changeFactor : 1))); });
}

void repeat(int times, const std::function<void()>& body) {
    for (int turn = 0; turn < times; ++turn) {
        body();
    }
}

/// Of two items.
class Queue {
public:
    void put() {
        m_room.acquire();
        m_items.release();
    }
    void take() {
        m_items.acquire();
        m_room.release();
    }

private:
    std::counting_semaphore<> m_room{2};
    std::counting_semaphore<> m_items{0};
};

void independentWriter() {
    const std::jthread writer([] { repeat(10, [] { spend("write", 30); }); });
    spend("init", 100);
    repeat(kTurns, [] {
        within("step", [] {
            spend("halo", 5);
            spend("stencil", 20);
        });
    });
}

void producerAndConsumer() {
    Queue queue;
    const std::jthread producer([&] {
        repeat(kTurns, [&] {
            spend("decode", 24);
            queue.put();
        });
    });
    repeat(kTurns, [&] {
        within("next batch", [&] { queue.take(); });
        spend("train", 10);
    });
}

void pipeline() {
    Queue first;
    Queue second;
    const std::jthread reader([&] {
        repeat(kTurns, [&] {
            spend("read", 9);
            first.put();
        });
    });
    const std::jthread filter([&] {
        repeat(kTurns, [&] {
            first.take();
            spend("filter", 25);
            second.put();
        });
    });
    repeat(kTurns, [&] {
        second.take();
        spend("store", 14);
    });
}

void forkAndJoin() {
    repeat(kTurns, [] {
        spend("serial", 8);
        const std::jthread left([] { spend("left", 20); });
        const std::jthread right([] { spend("right", 14); });
    });
    spend("finish", 5);
}

void poolWithBarriers() {
    std::barrier barrier(3);
    const auto work = [&](const char* name, double ms) {
        repeat(kTurns, [&] {
            barrier.arrive_and_wait();
            spend(name, ms);
            barrier.arrive_and_wait();
        });
    };
    const std::jthread large(work, "large", 20);
    const std::jthread small(work, "small", 13);
    repeat(kTurns, [&] {
        spend("reduce", 7);
        within("wait", [&] { repeat(2, [&] { barrier.arrive_and_wait(); }); });
    });
}

void backgroundLogger() {
    const std::jthread logger([](const std::stop_token& stop) {
        while (!stop.stop_requested()) {
            spend("log", 1);
            std::this_thread::sleep_for(Milliseconds(6));
        }
    });
    repeat(kTurns, [] {
        spend("assemble", 8);
        spend("solve", 19);
    });
}

void sharedLock() {
    std::mutex mutex;
    const auto work = [&] {
        repeat(kTurns, [&] {
            spend("prepare", 4);
            const std::scoped_lock lock(mutex);
            spend("update", 12);
        });
    };
    const std::jthread other(work);
    work();
}

} // namespace

int main(int argc, char** argv) {
    const std::map<std::string, void (*)()> patterns{
        {"writer", independentWriter}, {"queue", producerAndConsumer}, {"pipeline", pipeline}, {"fork", forkAndJoin},
        {"pool", poolWithBarriers},    {"logger", backgroundLogger},   {"lock", sharedLock}};
    if ((argc != 2 && argc != 4) || !patterns.contains(argv[1])) {
        return 2;
    }
    if (argc == 4) {
        changedRange = argv[2];
        changeFactor = std::stod(argv[3]);
    }
    // The collector starts at the first call, which would otherwise be in the program's time.
    nvtxMarkA("start");
    patterns.at(argv[1])();
}
