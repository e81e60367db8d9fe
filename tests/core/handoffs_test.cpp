// Which threads wait for which. `./dev bench --only predictions` tries the same on programs that really run.
#include "core/analysis/bottlenecks/graph_builder.h"
#include "core/analysis/bottlenecks/phases.h"
#include "core/analysis/bottlenecks/what_if.h"
#include "tests/support/harness.h"
#include "tests/support/paged_twin.h"
#include "tests/support/pretend_cuda.h"

namespace wg::test {
namespace {

using namespace bottlenecks;

constexpr int kMain = 100;
constexpr double kWakeMs = 0.05;

/// Threads with a clock each, in milliseconds.
class Threads {
public:
    Threads(SessionWriter& writer, std::string changed, double factor)
        : m_writer(writer), m_process(writer.addProcess({"host", kMain, "threads"})), m_changed(std::move(changed)),
          m_factor(factor) {}

    double& now(int thread) { return m_nowMs[thread]; }
    /// Gives its end.
    double spend(int thread, const std::string& name, double ms) {
        const double startMs = now(thread);
        now(thread) += ms * (name == m_changed ? m_factor : 1) + 0.002;
        m_writer.add({EventKind::Range,
                      {std::llround(startMs * 1e6), std::llround((now(thread) - 0.001) * 1e6)},
                      m_writer.track({m_process, thread}),
                      m_writer.name(EventKind::Range, name)});
        return now(thread);
    }
    void waitUntil(int thread, double ms) { now(thread) = ms > now(thread) ? ms + kWakeMs : now(thread); }

private:
    SessionWriter& m_writer;
    ProcessId m_process;
    std::string m_changed;
    double m_factor;
    std::map<int, double> m_nowMs;
};

/// The prediction is close to the changed program's time, and its range holds that. Gives the range's width as a share.
double checkThreads(const std::string& name, double factor, const std::function<void(Threads&)>& program) {
    const auto record = [&](const char* file, double itsFactor) {
        return recordSession(file, [&](SessionWriter& writer) {
            Threads threads(writer, name, itsFactor);
            program(threads);
        });
    };
    SessionReader reader(record("before", 1));
    const std::int64_t trueNs = record("after", factor)->index.wallNs;
    const WhatIf change = parseWhatIf(reader, fmt::format("{}={}", name, factor));
    const Estimate wall =
        predict(reader, buildGraph(reader, ignoreProgress), askedPartOf(reader, {}), {}, {change}, ignoreProgress).wall;
    EXPECT_EQ(predict(reader, buildGraph(reader, ignoreProgress, kTinyGraph), askedPartOf(reader, {}), {}, {change},
                      ignoreProgress)
                  .wall.ns,
              wall.ns);
    EXPECT_NEAR(shareOf(wall.ns, trueNs), 1, 0.05) << name;
    EXPECT_LE(wall.lowNs, trueNs) << name;
    EXPECT_GE(wall.highNs, trueNs) << name;
    return shareOf(wall.highNs - wall.lowNs, reader.session().index.wallNs);
}

TEST(Threads, ThatOnlyCoincideAreNotTied) {
    const auto program = [](Threads& threads) {
        threads.spend(kMain, "init", 100);
        repeat(20, [&] {
            threads.spend(kMain, "halo", 5);
            threads.spend(kMain, "stencil", 20);
        });
        threads.now(1) = 0.1;
        repeat(10, [&] { threads.spend(1, "write", 30); });
    };
    EXPECT_LT(checkThreads("init", 0, program), 0.05);
    checkThreads("write", 0, program);
    checkThreads("stencil", 0.1, program);
}

TEST(Threads, ThatKeepTheSamePaceAreNotTied) {
    checkThreads("first", 0.5, [](Threads& threads) {
        threads.now(1) = 0.04;
        repeat(20, [&] {
            threads.spend(kMain, "first", 10);
            threads.spend(1, "second", 10);
        });
    });
}

TEST(Threads, AConsumerFollowsItsProducerWhateverItsWaitIsCalled) {
    // A negative delay is a consumer that takes the processor from its producer.
    for (const double delayMs : {kWakeMs, -kWakeMs}) {
        for (const std::string wait : {"", "wait", "next batch"}) {
            SCOPED_TRACE(fmt::format("'{}' {}", wait, delayMs));
            checkThreads("decode", 0.5, [&](Threads& threads) {
                threads.spend(kMain, "open", 1);
                threads.now(1) = 0.1;
                repeat(20, [&] {
                    const double waitMs = std::max(threads.spend(1, "decode", 24) + delayMs - threads.now(kMain), 0.0);
                    wait.empty() ? threads.now(kMain) += waitMs : threads.spend(kMain, wait, waitMs);
                    threads.spend(kMain, "train", 10);
                });
            });
        }
    }
}

TEST(Threads, AJoinWaitsForTheQuickerWorkerToo) {
    for (const bool areKept : {false, true}) {
        const auto program = [areKept](Threads& threads) {
            for (int turn = 0; turn < 20; ++turn) {
                const double forkMs = threads.spend(kMain, "serial", 8);
                for (int worker = areKept ? 1 : 1000 + 2 * turn;
                     const auto& [name, ms] : {std::pair("left", 20), {"right", 14}}) {
                    threads.waitUntil(worker, forkMs);
                    threads.waitUntil(kMain, threads.spend(worker++, name, ms));
                }
            }
            threads.spend(kMain, "finish", 1);
        };
        EXPECT_LT(checkThreads("left", 0.5, program), 0.05);
    }
}

TEST(Threads, OneThatMayRunUntilItIsStoppedWidensTheRange) {
    const auto program = [](Threads& threads) {
        repeat(20, [&] { threads.spend(kMain, "solve", 27); });
        for (threads.now(1) = 0.1; threads.now(1) < threads.now(kMain); threads.now(1) += 6.3) {
            threads.spend(1, "log", 1);
        }
    };
    EXPECT_GT(checkThreads("solve", 0.5, program), 0.4);
}

} // namespace
} // namespace wg::test
