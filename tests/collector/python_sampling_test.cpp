// Python's frames, in each version that ./dev test could install and in the one on PATH.
#include "collector/spool/python_code.h"
#include "core/base/piped_process.h"
#include "core/base/text.h"
#include "core/base/tools.h"
#include "tests/support/hotspots.h"

#include <random>
#include <sstream>

namespace wg::test {
namespace {

const fs::path kPythonSession = "python.wgdb";

class PythonFrames : public testing::TestWithParam<std::string> {
protected:
    void SetUp() override {
        if (!fs::exists(python())) {
            GTEST_SKIP() << "this Python is absent; ./dev test installs it where there is micromamba";
        }
    }

    static fs::path python() {
        return GetParam() == "path" ? findCudaTool("python3")
                                    : sourceFolder() / (".toolkit/python" + GetParam()) / "bin/python";
    }

    static std::string run(std::string_view script, const fs::path& interpreter = python()) {
        writeFile("script.py", script);
        const Outcome outcome =
            warpglass({"record", "-qfo", kPythonSession, "--trace", "cpu", "--", interpreter, "script.py"});
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        return outcome.out;
    }

    /// The script's lines in the samples that have the most of them, outermost first, one stack for each state.
    static std::string deepestLines(std::string_view state) {
        return query(kPythonSession,
                     fmt::format("SELECT line FROM stacks WHERE file LIKE '%/script.py' AND stack = (SELECT stack FROM "
                                 "samples JOIN stacks "
                                 "USING (stack) WHERE state = '{}' AND file LIKE '%/script.py' GROUP BY stack ORDER BY "
                                 "count(DISTINCT depth) DESC LIMIT 1) ORDER BY depth DESC",
                                 state));
    }
};

INSTANTIATE_TEST_SUITE_P(, PythonFrames, testing::Values("path", "3.10", "3.11", "3.12", "3.13", "3.14"),
                         [](const auto& version) { return replaced(version.param, ".", "_"); });

/// Calls from odd places, so that the line tables have long jumps in both directions.
std::string randomScript(std::mt19937& random) {
    constexpr std::array kCalls{
        "    {}()\n",
        "    list(map(lambda _: {}(), [0]))\n",
        "    class Made:\n        def __init__(self): {}()\n    Made()\n",
        "    try:\n        1 / 0\n    except Exception:\n        {}()\n",
        "    def made():\n        yield {}()\n    next(made())\n",
        "    for turn in (0, 1):\n        if turn:\n            max(0,\n\n                {}() or 0)\n"};
    std::string script = "import time, traceback\n"
                         "def f0():\n"
                         "    print(*(each.lineno for each in traceback.extract_stack()), sep=';', end=''); "
                         "time.sleep(0.3); sum(range(3 * 10**7))\n";
    for (int number = 1; number <= 15; ++number) {
        script += fmt::format("def f{}():\n", number);
        for (std::size_t filler = random() % 4; filler > 0; --filler) {
            script += std::string(random() % 3 == 0 ? random() % 400 : 0, '\n') +
                      "    value = len('padding') + len('more')\n";
        }
        script += fmt::format(fmt::runtime(kCalls.at(random() % kCalls.size())), fmt::format("f{}", number - 1));
    }
    return script + "f15()\n";
}

TEST_P(PythonFrames, HaveTheLinesThatPythonItselfReports) {
    std::mt19937 random(3);
    for (int round = 0; round < 3; ++round) {
        const std::string lines = run(randomScript(random));
        EXPECT_EQ(deepestLines("waiting"), lines);
        // It may have been caught inside the generator on its last line.
        EXPECT_THAT(deepestLines("running"), testing::StartsWith(lines));
    }
}

TEST_P(PythonFrames, OfCodeThatHasBeenFreedAreLeftOut) {
    const std::string script = R"(
import ctypes, os
def address(name):
    return ctypes.cast(getattr(ctypes.pythonapi, name, None), ctypes.c_void_p).value or 0
codes = [compile('x = 1\n' * lines, 'made.py', 'exec') for lines in (1, 2, 3, 30, 3000, 3000)]
symbols = map(address, ('_PyRuntime', 'Py_Version', 'PyIter_Send', 'PyCode_Type'))
told = ' '.join(map(str, (os.getpid(), *symbols, *map(id, codes)))).encode()
del codes[1:5]
os.write(1, told)
os.read(0, 1))";
    const PipedProcess process({python(), {python(), "-c", script}, environmentWith({})});
    std::istringstream told(process.channel().read(std::chrono::minutes(1)).value_or(""));
    int pid = 0;
    spool::PythonSymbols symbols;
    std::uint64_t codeType = 0;
    told >> pid >> symbols.runtime >> symbols.version >> symbols.iterSend >> codeType;
    const auto memory = std::make_unique<spool::ProcessMemory>();
    memory->begin(pid);
    spool::PythonCode code(spool::pythonLayoutOf(*memory, symbols).value(), codeType);
    std::string files;
    for (std::uint64_t address = 0; told >> address;) {
        const auto function = code.functionAt(*memory, address);
        files += (function ? function->file : "none") + ';';
    }
    EXPECT_EQ(files, "made.py;none;none;none;none;made.py;");
}

TEST_P(PythonFrames, StandAmongTheNativeOnesInThreadsAndForkedWorkersOfAVirtualEnvironment) {
    ASSERT_EQ(runProgram({python(), "-m", "venv", "--without-pip", "env"}).status, 0);
    run("import ctypes, multiprocessing, threading, time\n"
        "def größe(a, b):\n"
        "    time.sleep(0.3)\n"
        "    return 0\n"
        "def worker():\n"
        "    order = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p)(größe)\n"
        "    ctypes.CDLL(None).qsort((ctypes.c_int * 2)(), 2, 4, order)\n"
        "def spin():\n"
        "    end = time.time() + 0.3\n"
        "    while time.time() < end: pass\n"
        "def both():\n"
        "    thread = threading.Thread(target=spin); thread.start(); thread.join(); worker()\n"
        "child = multiprocessing.get_context('fork').Process(target=both)\n"
        "child.start(); child.join()\n",
        "env/bin/python");
    EXPECT_THAT('\n' + warpglass({"hotspots", kPythonSession, "--format", "folded"}).out,
                testing::ContainsRegex("\n[A-Za-z.]*_bootstrap;[A-Za-z.]*run;both;worker;[^\n]*qsort[^\n]*;größe;"));
    const nlohmann::json hotspots = hotspotsOf(kPythonSession);
    EXPECT_EQ(functionIn(hotspots, "spin")["line"], 10);
    EXPECT_EQ(functionIn(hotspots, "spin")["language"], "python");
    EXPECT_EQ(functionIn(hotspots, "both")["waits"], "waits for a lock or another thread");
    EXPECT_EQ(functionIn(hotspots, "größe")["waits"], "sleeps");
}

TEST_P(PythonFrames, AreInTheStacksOfLaunches) {
    writeFile("script.py", "import ctypes, sys\n"
                           "def step():\n"
                           "    ctypes.CDLL(sys.argv[1]).main(2, (ctypes.c_char_p * 2)(b'', b'nested-launch'))\n"
                           "step()\n");
    const Outcome outcome =
        warpglass({"record", "-qo", kPythonSession, "--call-stacks", "--cupti", testPart("libstand-in-cupti.so"), "--",
                   python(), "script.py", testPart("libscripted-cuda-library.so")},
                  {"STAND_IN_REAL_CUPTI=" TOOLKIT_CUPTI});
    if (outcome.err.find("ASan runtime") != std::string::npos) {
        GTEST_SKIP() << "Python cannot load a library built with ASan";
    }
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(query(kPythonSession,
                    "SELECT function, iif(file LIKE '%.py', line, '') FROM kernels JOIN call_stacks USING (process, "
                    "correlation) "
                    "WHERE function IN ('main', 'step', '<module>', '__libc_start_main') ORDER BY depth"),
              "main|;step|3;<module>|4;__libc_start_main|");
}

TEST(UnknownPython, GetsNativeFramesAndANote) {
    const fs::path python = sourceFolder() / ".toolkit/python3.9/bin/python";
    if (!fs::exists(python)) {
        GTEST_SKIP() << "Python 3.9 is absent; ./dev test installs it where there is micromamba";
    }
    warpglass({"record", "-qo", kPythonSession, "--trace", "cpu", "--", python, "-c", "sum(range(3 * 10**7))"});
    EXPECT_THAT(query(kPythonSession, "SELECT message FROM diagnostics WHERE code = 'sampling'"),
                HasSubstr("CPython 3.10 to 3.14"));
    EXPECT_EQ(functionIn(hotspotsOf(kPythonSession), "_PyEval_EvalFrameDefault")["language"], "native");
}

} // namespace
} // namespace wg::test
