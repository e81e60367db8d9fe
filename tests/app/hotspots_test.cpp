// What samples and traced frames say, on made-up programs whose answers are known and on real traces.
#include "tests/support/hotspots.h"
#include "tests/support/pretend_cuda.h"
#include "tests/support/sample_events.h"
#include "tests/support/sample_traces.h"

namespace wg::test {
namespace {

using nlohmann::json;

const std::string kPackages = "/env/lib/python3.12/site-packages/";

/// `hidden` runs while the GPU works, and `load` and `log` while it waits.
Program training(double loadUs, double logUs = 3100) {
    return [=](PretendCuda& cuda) {
        repeat(100, [&] {
            cuda.function("train", "/me/train.py:20", [&] {
                cuda.function("load", "/me/data.py:41", [&] {
                    cuda.function("resize", kPackages + "PIL/Image.py:7", [&] { cuda.host(loadUs); });
                });
            });
            cuda.launch("gemm", 10'000);
            cuda.function("train", "/me/train.py:22",
                          [&] { cuda.function("hidden", "/me/train.py:5", [&] { cuda.host(8000); }); });
            cuda.syncDevice();
            cuda.function("train", "/me/train.py:24",
                          [&] { cuda.function("log", "/me/train.py:9", [&] { cuda.sleep(logUs); }); });
        });
    };
}

void expectMs(const json& ns, double ms) {
    EXPECT_NEAR(ns.get<double>() / 1e6, ms, ms * 0.04 + 1);
}

TEST(Hotspots, SplitEachFunctionsTimeByWhetherTheGpuWaits) {
    recordProgram("run", training(5300));
    const json all = hotspotsOf("run");
    expectMs(functionIn(all, "hidden")["self_ns"], 800);
    expectMs(functionIn(all, "hidden")["idle_ns"], 0);
    expectMs(functionIn(all, "load")["self_ns"], 0);
    expectMs(functionIn(all, "load")["own_ns"], 530);
    expectMs(functionIn(all, "load")["idle_ns"], 530);
    expectMs(functionIn(all, "log")["waiting_ns"], 310);
    expectMs(functionIn(all, "train")["total_ns"], 1640);
    EXPECT_EQ(functionIn(all, "train")["line"], 22);

    const json idle = hotspotsOf("run", {"--while-idle"});
    EXPECT_EQ(idle["functions"][0]["name"], "resize");
    EXPECT_EQ(functionIn(idle, "train")["line"], 20);
    expectMs(functionIn(idle, "train")["total_ns"], 840);
    expectMs(hotspotsOf("run", {"--to", "184ms"})["total_ns"], 164);
    EXPECT_EQ(hotspotsOf("run", {"--top", "2"})["functions"].size(), 2);
    EXPECT_THAT(warpglass({"hotspots", "run"}).out, HasSubstr("log (train.py:9), sleeps"));
    expectRefusal({"hotspots", "run", "--from", "1000s"}, "is outside");
}

TEST(Hotspots, TellApartWorkAndGapsThatAreShorterThanThePeriod) {
    recordProgram("run", [](PretendCuda& cuda) {
        repeat(5000, [&] {
            cuda.launch("small", 110);
            cuda.function("hidden", "/me/a.py:1", [&] { cuda.host(100); });
            cuda.syncDevice();
            cuda.function("exposed", "/me/a.py:2", [&] { cuda.host(130); });
        });
    });
    const json all = hotspotsOf("run");
    EXPECT_LT(functionIn(all, "hidden")["idle_ns"].get<double>(),
              0.1 * functionIn(all, "hidden")["total_ns"].get<double>());
    expectMs(functionIn(all, "exposed")["idle_ns"], 650);
}

TEST(Hotspots, SurviveAnExportAndAMerge) {
    recordProgram("run", training(5300));
    warpglass({"export", "run", "-o", "run.json"});
    warpglass({"import", "run", "-o", "copy.wgdb"});
    for (const char* file : {"run.json", "copy.wgdb"}) {
        EXPECT_EQ(hotspotsOf(file)["functions"], hotspotsOf("run")["functions"]) << file;
    }
}

TEST(Hotspots, FoldedStacksKeepOneStackALineWhateverTheNames) {
    recordProgram("run", [](PretendCuda& cuda) {
        cuda.function("outer", "/me/a.py:1", [&] { cuda.function("a;b\nc", "/me/a.py:2", [&] { cuda.host(9970); }); });
    });
    EXPECT_EQ(warpglass({"hotspots", "run", "--format", "folded"}).out, "outer;a,b\\x0ac 9970\n");
}

TEST(Hotspots, APythonThreadWithNoIdIsNoProcessOfItsOwn) {
    writeFile("trace.json", traceOf(callEvent(1, 210) + workEvent(1, 250, 400) +
                                    traceEvent("python_function", "tqdm/_monitor.py(60): run", {"0", 0}, 0, 1000)));
    warpglass({"import", "trace.json", "-o", "trace.wgdb"});
    EXPECT_EQ(std::stoi(query("trace.wgdb", "SELECT count(*) FROM processes")), 1);
    EXPECT_EQ(functionIn(hotspotsOf("trace.json", {"--thread", "0"}), "run")["total_ns"], 1'000'000);
}

TEST(Hotspots, TracedFramesCountOnceUnderRecursion) {
    const auto frame = [](std::string_view name, double startUs, double us) {
        return traceEvent("python_function", name, {}, startUs, us);
    };
    writeFile("trace.json", traceOf(frame("me.py(3): walk", 0, 1000) + frame("me.py(3): walk", 100, 500) +
                                    frame("<built-in method to of Tensor object at 0x10>", 200, 100) +
                                    frame("<built-in method to of Tensor object at 0x20>", 700, 100) +
                                    callEvent(1, 210) + workEvent(1, 250, 400)));
    const json all = hotspotsOf("trace.json");
    EXPECT_EQ(all["functions"].size(), 2);
    EXPECT_EQ(functionIn(all, "walk")["total_ns"], 1'000'000);
    EXPECT_EQ(functionIn(all, "walk")["self_ns"], 800'000);
    EXPECT_EQ(functionIn(all, "walk")["idle_ns"], 600'000);
}

/// Before Python is sampled the thread runs `start` for 20 ms. Then it packs, counts and naps for 100 ms each. The
/// states are wrong in the way that Nsight Systems' are.
std::string pythonSampledTwice() {
    return R"(
INSERT INTO StringIds VALUES (20, 'deflate'), (21, '/lib/libz.so.1'), (22, '_PyEval_EvalFrameDefault'),
    (23, '/lib/libpython3.12.so'), (24, 'start'), (25, '/lib/ld-linux.so');
CREATE TEMP TABLE ms AS WITH RECURSIVE t(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM t WHERE n < 319) SELECT n FROM t;
CREATE TABLE COMPOSITE_EVENTS(id INTEGER PRIMARY KEY, start, threadState, globalTid);
INSERT INTO COMPOSITE_EVENTS SELECT n, n * 1000000 + 300000, 1, 281475681353733 FROM ms WHERE n < 220 AND n % 2 = 0;
CREATE TABLE SAMPLING_CALLCHAINS(id, symbol, module, unresolved, stackDepth, PRIMARY KEY (id, stackDepth));
INSERT INTO SAMPLING_CALLCHAINS SELECT n, 24, 25, 0, 0 FROM ms WHERE n < 20;
INSERT INTO SAMPLING_CALLCHAINS SELECT n, 20, 21, 0, 0 FROM ms WHERE n BETWEEN 20 AND 119;
INSERT INTO SAMPLING_CALLCHAINS SELECT n, 22, 23, 0, n < 120 FROM ms WHERE n >= 20;
ALTER TABLE NVTX_EVENTS ADD COLUMN jsonText;
INSERT INTO NVTX_EVENTS VALUES (0, NULL, 75, 281475681353733, 2, 'Python Periodic Sampling', NULL, NULL);
INSERT INTO NVTX_EVENTS SELECT n * 1000000, NULL, 34, 281475681353733, 2, NULL, NULL, printf(
    '{"Python Periodic Sampling": {"Thread state": "%s", "Frames": [{"Function": "%s", "File": "/me/a.py", "Line": 4}]}}',
    iif(n BETWEEN 120 AND 219, 'Uninterruptible', 'Running'), iif(n < 120, 'pack', iif(n < 220, 'count', 'nap')))
    FROM ms WHERE n >= 20)";
}

TEST(Hotspots, AThreadThatNsightSystemsSamplesTwiceCountsOnce) {
    writeNsysFile("nsys", pythonSampledTwice());
    const json all = hotspotsOf("nsys");
    expectMs(all["total_ns"], 320);
    expectMs(functionIn(all, "start")["self_ns"], 20);
    expectMs(functionIn(all, "deflate")["self_ns"], 100);
    expectMs(functionIn(all, "pack")["own_ns"], 100);
    expectMs(functionIn(all, "count")["self_ns"], 100);
    expectMs(functionIn(all, "count")["waiting_ns"], 0);
    expectMs(functionIn(all, "nap")["waiting_ns"], 100);
    // The last native sample of `pack` comes just before the first Python sample of `count`.
    EXPECT_THAT(warpglass({"hotspots", "nsys", "--format", "folded"}).out, testing::Not(HasSubstr("count;deflate")));

    writeNsysFile("python-only", pythonSampledTwice() + "; DELETE FROM COMPOSITE_EVENTS");
    EXPECT_EQ(functionIn(hotspotsOf("python-only"), "count")["waiting_ns"], 0);
}

TEST(SampledFindings, NameTheUsersLineAndPredictWhatItsTwinGains) {
    const double wallNs = static_cast<double>(recordProgram("run", training(5300))->index.wallNs);
    EXPECT_THAT(reportOf({"analyze", "run"})["headline"], HasSubstr("mostly in load (data.py:41)"));
    const json findings = reportOf({"analyze", "run"})["findings"];
    EXPECT_EQ(findings[0]["title"], "The GPU waits for the host in load (data.py:41)");
    EXPECT_THAT(
        findings[0]["evidence"],
        HasSubstr("For 100% of its time, the function is calling resize. It is called from train (train.py:20)."));
    EXPECT_EQ(findings[0]["file"], "/me/data.py");
    expectMs(findings[0]["saving_ns"], 525);
    EXPECT_THAT(findings.dump(), HasSubstr("in log (train.py:9)"));
    EXPECT_THAT(findings.dump(), HasSubstr("the thread sleeps"));
    EXPECT_THAT(findings.dump(), testing::Not(HasSubstr("hidden")));

    const double twinNs = static_cast<double>(recordProgram("twin", training(5300 * 0.25))->index.wallNs);
    EXPECT_NEAR(reportOf({"analyze", "run", "--what-if", "load=0.25"})["predicted_wall_ns"].get<double>(), twinNs,
                twinNs * 0.01);
    // It runs while the GPU works.
    EXPECT_NEAR(reportOf({"analyze", "run", "--what-if", "hidden=0"})["predicted_wall_ns"].get<double>(), wallNs,
                wallNs * 0.01);
    expectRefusal({"analyze", "run", "--what-if", "lode=0"}, "The nearest: load");
}

TEST(SampledFindings, NameTheCallerOfManySmallHelpers) {
    recordProgram("run", [](PretendCuda& cuda) {
        repeat(50, [&] {
            for (int helper = 0; helper < 6; ++helper) {
                cuda.function("prepare", "/me/a.py:3", [&] {
                    cuda.function(fmt::format("helper{}", helper), "/me/a.py:9", [&] { cuda.host(1100); });
                });
            }
            cuda.launch("gemm", 1000);
            cuda.syncDevice();
        });
    });
    EXPECT_EQ(reportOf({"analyze", "run"})["findings"][0]["function"], "prepare");
}

TEST(SampledFindings, KnowADataLoaderWithoutWorkers) {
    recordProgram("run", [](PretendCuda& cuda) {
        repeat(20, [&] {
            cuda.function("fetch", kPackages + "torch/utils/data/_utils/fetch.py:52",
                          [&] { cuda.function("__getitem__", "/me/data.py:8", [&] { cuda.host(9000); }); });
            cuda.launch("gemm", 1000);
            cuda.syncDevice();
        });
    });
    EXPECT_THAT(reportOf({"analyze", "run"})["findings"][0]["change"], HasSubstr("Load the data in worker processes"));
}

TEST(SampledFindings, AboutCudaCallsNameTheLineThatMakesThem) {
    using Memory = PretendCuda::Memory;
    const auto at = [](PretendCuda& cuda, int line, const std::function<void()>& body) {
        cuda.function("step", fmt::format("/me/a.py:{}", line),
                      [&] { cuda.function("call", kPackages + "cupy/cuda.py:9", body); });
    };
    recordProgram("run", [&](PretendCuda& cuda) {
        repeat(40, [&] {
            at(cuda, 10, [&] { cuda.copy(PretendCuda::Towards::Device, 16 << 20, Memory::Pageable); });
            repeat(20, [&] {
                at(cuda, 12, [&] { cuda.launch("small", 30); });
                at(cuda, 13, [&] { cuda.syncDevice(); });
                at(cuda, 14, [&] { cuda.host(20); });
            });
            repeat(200, [&] { at(cuda, 16, [&] { cuda.launch("tiny", 1); }); });
            // The longest wait of all, but one that is needed.
            cuda.launch("long", 5000);
            at(cuda, 20, [&] { cuda.copy(PretendCuda::Towards::Host, 4, Memory::Pageable); });
        });
    });
    std::map<std::string, json> lines;
    const json report = reportOf({"analyze", "run"});
    for (const json& finding : report["findings"]) {
        lines[finding["rule"]] = finding["line"];
    }
    EXPECT_EQ(lines["pageable_copies"], 10);
    EXPECT_EQ(lines["needless_sync"], 13);
    EXPECT_EQ(lines["launch_bound"], 16);
}

TEST(SampledFindings, NameNoLineOnTheStrengthOfOneSample) {
    recordProgram("run", [](PretendCuda& cuda) {
        repeat(3, [&] {
            cuda.function("step", "/me/a.py:10",
                          [&] { cuda.copy(PretendCuda::Towards::Device, 3 << 20, PretendCuda::Memory::Pageable); });
            cuda.launch("small", 30);
        });
    });
    const json first = reportOf({"analyze", "run"})["findings"].at(0);
    EXPECT_EQ(first["rule"], "pageable_copies");
    EXPECT_EQ(first["line"], nullptr);
}

TEST(SampledComparison, ListsOnlyTheFunctionsThatChanged) {
    recordProgram("base", training(5300));
    recordProgram("new", training(9300));
    const json comparison = reportOf({"compare", "base", "new"});
    EXPECT_EQ(comparison["functions"].size(), 1);
    expectMs(functionIn(comparison, "load")["delta_ns"], 400);
    EXPECT_THAT(warpglass({"compare", "base", "new"}).out, HasSubstr("load (data.py:41)"));
}

TEST(SampledComparison, AFunctionIsTheSameWhetherOrNotItIsInlined) {
    const auto program = [](const std::string& name, double loadUs) {
        return [=](PretendCuda& cuda) {
            repeat(100, [&] {
                cuda.function(name, "/me/main.cpp:7", [&] { cuda.host(loadUs); });
                cuda.launch("gemm", 1000);
            });
        };
    };
    recordProgram("base", program("load", 5300));
    recordProgram("new", program("app::(anonymous namespace)::load(int)", 15'300));
    const json functions = reportOf({"compare", "base", "new"})["functions"];
    ASSERT_EQ(functions.size(), 1);
    expectMs(functions[0]["delta_ns"], 1000);
}

TEST(SampledComparison, SaysWhichChangeIsAWait) {
    recordProgram("base", training(5300));
    recordProgram("new", training(9300, 7100));
    const json comparison = reportOf({"compare", "base", "new"});
    EXPECT_EQ(functionIn(comparison, "log")["waits"], "sleeps");
    EXPECT_EQ(functionIn(comparison, "load")["waits"], nullptr);
    EXPECT_THAT(warpglass({"compare", "base", "new"}).out, HasSubstr("log (train.py:9), sleeps"));
}

TEST(SampledComparison, AStartUpThatOnlySamplesShowIsNoRegression) {
    const Program loop = [](PretendCuda& cuda) { repeat(20, [&] { cuda.launch("gemm", 1000); }); };
    recordProgram("unsampled", loop);
    recordProgram("sampled", [&](PretendCuda& cuda) {
        cuda.function("imports", "/me/a.py:1", [&] { cuda.host(500'000); });
        loop(cuda);
    });
    EXPECT_EQ(reportOf({"compare", "unsampled", "sampled"})["verdict"], "unchanged");
}

TEST(RealHotspots, AgreeWithTheFilesOwnRecords) {
    if (sharedTraces().empty()) {
        GTEST_SKIP() << "../shared/traces is absent";
    }
    const fs::path saxpy = sharedTraces() / "nsys/saxpy-mpi-a100.sqlite";
    EXPECT_EQ(functionIn(hotspotsOf(saxpy), "main")["self_samples"], 2980);
    EXPECT_EQ(reportOf({"analyze", saxpy})["findings"][0]["function"], "main");
    const fs::path video = sharedTraces() / "kineto/timesformer-h100.json.gz";
    expectMs(functionIn(hotspotsOf(video, {"--while-idle"}), "preprocess")["idle_ns"], 217.5);
    EXPECT_EQ(reportOf({"analyze", video})["findings"][0]["function"], "run_on_input");
    EXPECT_THAT(warpglass({"analyze", sharedTraces() / "kineto/bert-h100.json.gz"}).out,
                testing::Not(testing::ContainsRegex("yours is [a-z_]* .inspect")));
}

} // namespace
} // namespace wg::test
