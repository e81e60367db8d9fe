// PyTorch's and other Chrome traces, whole and damaged.
#include "core/base/text.h"
#include "core/base/text_file.h"
#include "tests/support/harness.h"
#include "tests/support/sample_traces.h"

#include <nlohmann/json.hpp>

namespace wg::test {
namespace {

using nlohmann::json;

/// Imports the text, and gives the rows of a query.
std::string rowsOf(const std::string& trace, const std::string& sql) {
    writeFile("trace", trace);
    const Outcome outcome = warpglass({"import", "trace", "-o", "s.wgdb", "--force"});
    return outcome.status == 0 ? query("s.wgdb", sql) : outcome.err;
}

std::string kernelsOf(const std::string& trace) {
    return rowsOf(trace, "SELECT name, duration_ns FROM kernels ORDER BY start_ns");
}

TEST(PyTorch, TimesAreExactAndNamesGiveDirections) {
    EXPECT_EQ(rowsOf(pyTorchTrace(), "SELECT start_ns, duration_ns, process, device, stream, block_y FROM kernels"),
              "50001|200002|42|0|7|2");
    EXPECT_EQ(query("s.wgdb", "SELECT name, bytes, source_kind FROM memcpys"), "Memcpy HtoD|4096|pageable");
    EXPECT_EQ(query("s.wgdb", "SELECT name FROM python_frames UNION ALL SELECT name FROM devices UNION ALL "
                              "SELECT name FROM threads"),
              "train.py(3): main;Test GPU;main");
    EXPECT_EQ(warningsOf("s.wgdb"), "");
}

TEST(PyTorch, OperatorsHaveSelfTimeAndTheWorkThatTheyLaunched) {
    writeFile("a", pyTorchTrace());
    const json operators = summaryOf("a")["operators"];
    const auto figuresOf = [](const json& row) {
        return json{row["name"], row["self_ns"], row["gpu_ns"], row["kernels"]};
    };
    EXPECT_EQ(figuresOf(operators.at(0)), json({"aten::linear", 40000, 200002, 1}));
    EXPECT_EQ(figuresOf(operators.at(1)), json({"aten::mm", 45000, 200002, 1}));
}

TEST(PyTorch, TheOldSpellingGivesTheSameTotals) {
    std::string old = pyTorchTrace();
    for (const auto& [from, to] : {std::pair(R"("kernel")", R"("Kernel")"),
                                   {"gpu_memcpy", "Memcpy"},
                                   {"cpu_op", "Operator"},
                                   {"cuda_runtime", "Runtime"},
                                   {R"("tid": 7)", R"("tid": "stream 7")"},
                                   {R"("stream": 7,)", ""},
                                   {R"("pid": 42)", R"("pid": "42")"}}) {
        old = replaced(old, from, to);
    }
    EXPECT_EQ(rowsOf(old, "SELECT process, stream FROM kernels"), "42|7");
    writeFile("new", pyTorchTrace());
    EXPECT_EQ(summaryOf("s.wgdb")["totals"], summaryOf("new")["totals"]);
}

TEST(PyTorch, WhatLiesOnAStreamIsNotAlwaysWork) {
    writeFile("a",
              pyTorchTrace(replaced(kernelEvent("step"), "kernel", "gpu_user_annotation") +
                           replaced(kernelEvent("Stream Sync"), "kernel", "cuda_sync") +
                           kernelEvent("overlapping", "1700000000000240.003", "20") + kernelEvent("failed", "0", "0")));
    const json totals = summaryOf("a")["totals"];
    EXPECT_EQ(json({totals["kernels"], totals["ranges"], totals["untimed"], totals["gpu_busy_ns"], totals["wall_ns"]}),
              json({2, 1, 1, 215002, 1000000}));
}

TEST(PyTorch, AStartOfZeroIsJudgedByTheOtherEventsEvenIfItComesFirst) {
    const std::string first = "[" + kernelEvent("first", "0", "7");
    EXPECT_EQ(kernelsOf(first + kernelEvent("next", "20")), "first|7000;next|10000");
    EXPECT_EQ(kernelsOf(first + kernelEvent("next", "90000000000")), "next|10000");
    EXPECT_EQ(warningsOf("s.wgdb"), "untimed");
}

TEST(ChromeTrace, JoinedArraysAreAllRead) {
    EXPECT_EQ(kernelsOf("[" + kernelEvent("a", "1") + "]\n[" + kernelEvent("b", "2") + "]"), "a|10000;b|10000");
}

TEST(PyTorch, AllocationsBecomeACounter) {
    EXPECT_EQ(rowsOf(pyTorchTrace(R"({"ph": "i", "name": "[memory]", "pid": 42, "tid": 5, "ts": 1700000000000007,
        "args": {"Device Type": 1, "Device Id": 0, "Bytes": 512, "Total Allocated": 2048}},)"),
                     "SELECT name, start_ns, value FROM counters"),
              "Bytes allocated on GPU 0|7000|2048");
}

TEST(PyTorch, RanksAreAlignedByABaseTimeThatMayComeLast) {
    for (const auto& [name, base] : {std::pair("0", "1700000000000000000"), {"1", "1700000000000007000"}}) {
        writeFile(name, replaced(pyTorchTrace({}, fmt::format(R"(, "distributedInfo": {{"rank": {}}}, )"
                                                              R"("baseTimeNanoseconds": {})",
                                                              name, base)),
                                 "1700000000000", "1"));
    }
    EXPECT_THAT(warpglass({"import", "0", "1", "-o", "s.wgdb"}).err, HasSubstr("aligned by the time of day"));
    EXPECT_EQ(query("s.wgdb", "SELECT rank, start_ns FROM kernels JOIN processes USING (process)"), "0|50001;1|57001");
}

TEST(ChromeTrace, ABareArrayWithEveryPhase) {
    EXPECT_EQ(rowsOf(R"([{"ph":"B","name":"outer","pid":"app","tid":"ui","ts":0},
        {"ph":"B","name":"inner","pid":"app","tid":"ui","ts":1e0}, {"ph":"E","pid":"app","tid":"ui","ts":2.5},
        {"ph":"i","name":"now","pid":"app","tid":"ui","ts":3}, {"ph":"C","name":"heap","pid":"app","ts":3,"args":{"used":1.5}},
        {"ph":"b","cat":"net","name":"get","id":"0x1","pid":"app","tid":"ui","ts":4},
        {"ph":"e","cat":"net","name":"get","id":"0x1","pid":"app","tid":"io","ts":6}, {"ph":"E","pid":"app","tid":"ui","ts":9},)",
                     "SELECT name, start_ns, end_ns FROM ranges ORDER BY 2"),
              "outer|0|9000;inner|1000|2500;get|4000|6000");
    EXPECT_EQ(query("s.wgdb", "SELECT name, value FROM counters UNION ALL SELECT name, start_ns FROM marks"),
              "heap used|1.5;now|3000");
    EXPECT_EQ(warningsOf("s.wgdb"), "");
}

TEST(DamagedJson, AnEventThatCanBeReadIsKept) {
    const std::initializer_list<std::pair<std::string, std::string>> cases = {
        {kernelEvent(R"(C:\Users\x.py)"), R"(C:\Users\x.py|10000)"},
        {kernelEvent(R"(C:\temp\new)"), R"(C:\temp\new|10000)"},
        {kernelEvent(R"(ends\in\)"), R"(ends\in\|10000)"},
        {kernelEvent(R"(say "hi", twice)"), R"(say "hi", twice|10000)"},
        {kernelEvent("two\nlines\tand a tab"), "two\nlines\tand a tab|10000"},
        {kernelEvent("bad\xff"), "bad\uFFFD|10000"},
        {kernelEvent("k", "1700000000000500", "10", R"("rate": inf, "share": -nan, "none": , )"), "k|10000"},
        {kernelEvent("k", "1700000000000500,250", "10,5"), "k|10500"},
        {kernelEvent("k", "1,700,000,000,000,500", "1,000.5"), "k|1000500"},
    };
    for (const auto& [event, expected] : cases) {
        EXPECT_EQ(kernelsOf(pyTorchTrace(event)), "gemm|200002;" + expected) << event;
        EXPECT_NE(warningsOf("s.wgdb"), "") << event;
    }
}

TEST(DamagedJson, AnEventThatCannotIsCountedAndTheNextIsRead) {
    const std::string whole = kernelEvent("lost");
    for (const std::string& damage :
         {whole.substr(0, whole.find("lost") + 2), whole.substr(0, whole.find("\"ts\"") + 5), whole.substr(1),
          std::string(40, '\0') + whole.substr(30)}) {
        EXPECT_EQ(kernelsOf(pyTorchTrace(damage + kernelEvent("kept"))), "gemm|200002;kept|10000") << damage;
        EXPECT_EQ(query("s.wgdb", "SELECT code, count FROM diagnostics"), "damaged_json|1") << damage;
    }
}

TEST(DamagedJson, ACutFileKeepsEveryWholeEvent) {
    const std::string whole = pyTorchTrace();
    for (const std::size_t end :
         {whole.find("Memcpy"), whole.find(R"({"ph": "X", "cat": "gpu_memcpy")"), whole.find("4096")}) {
        EXPECT_EQ(kernelsOf(whole.substr(0, end)), "gemm|200002");
        const json summary = summaryOf("s.wgdb");
        EXPECT_EQ(summary["complete"], false);
        EXPECT_EQ(summary["totals"]["memcpys"], 0);
    }
    writeTextFile("a.gz", false, [&](std::ostream& out) { out << whole; });
    EXPECT_EQ(kernelsOf(readFile("a.gz").substr(0, fs::file_size("a.gz") - 20)), "gemm|200002");
    EXPECT_EQ(warningsOf("s.wgdb"), "cut_short");
    EXPECT_THAT(kernelsOf(whole.substr(0, 60)), HasSubstr("cut before its first event"));
}

TEST(ChromeTrace, ReadsAlikeHoweverItWasSaved) {
    const std::string clean = pyTorchTrace();
    writeFile("clean", clean);
    json expected = summaryOf("clean");
    for (const std::string& variant : {"\xEF\xBB\xBF" + clean, replaced(clean, "\n", "\r\n"), replaced(clean, "\n", ""),
                                       "[rank 0] saved {\"step\": 1}\n" + clean, clean + "done\n"}) {
        kernelsOf(variant);
        expected["title"] = "s.wgdb";
        EXPECT_EQ(summaryOf("s.wgdb"), expected) << variant;
    }
}

} // namespace
} // namespace wg::test
